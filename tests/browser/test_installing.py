import subprocess
import sys
import venv

import pytest

from support.servers import ROOT, Server
from tests.browser.actions import shows


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_dashboard_with_its_data(
    visit, diseases, python, source, tmp_path
):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
        package = next(tmp_path.glob("*.whl"))
    pip = [python, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "uninstall", "--yes", "contextmodel"], check=True)
    subprocess.run([*pip, "install", "--no-compile", package], check=True)
    with Server("contextmodel", "serve", python=python) as server:
        shows(visit(server.url), diseases)
        assert server.kernels()[0].cmdline()[0] == str(python)
    copy = "from contextmodel.server.lab import *; copy_notebooks(Path())"
    subprocess.run([python, "-c", copy], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("lessons/*.ipynb"))) == 6
