"""Set up an environment in .venv, then run contextmodel in it.

python run.py          opens the dashboard
python run.py test     runs the tests
python run.py ARGS     runs `contextmodel ARGS`
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 15)


def is_usable() -> bool:
    """Whether .venv is there, and was made by a Python that is new enough."""
    check = f"import sys; sys.exit(sys.version_info < {OLDEST_PYTHON})"
    return PYTHON.exists() and not subprocess.call([str(PYTHON), "-c", check])


def install(extras: str) -> None:
    """Install once, and again whenever the dependencies change."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    receipt = ENVIRONMENT / f"installed{extras}"
    if receipt.exists() and receipt.read_bytes() == wanted:
        return
    print("Installing into .venv. The first time, this takes a minute or two.", file=sys.stderr)
    if not is_usable():
        venv.create(ENVIRONMENT, clear=True, with_pip=True)
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip says why above.")
    receipt.write_bytes(wanted)


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("contextmodel needs Python {}.{} or newer.".format(*OLDEST_PYTHON))
    testing = sys.argv[1:2] == ["test"]
    install("[dev]" if testing else "")
    if testing:
        os.chdir(ROOT)
    arguments = ["pytest", *sys.argv[2:]] if testing else ["contextmodel", *sys.argv[1:]]
    command = [str(PYTHON), "-m", *arguments]
    if os.name == "nt":
        # Ctrl+C reaches both processes. This one waits while the other ends in its own way.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main()
