"""What the app is measured against: a baseline, a floor, and the released version."""

import io
import subprocess
import tarfile
from pathlib import Path

from support.pages import notebook
from support.servers import ROOT, Server

RELEASED = "fdf2ef7"


def start(kind, folder, *arguments):
    if kind == "app":
        return Server("contextmodel", "serve", *arguments)
    code = f"from benchmarks.baseline_app import build\nbuild(plots={kind == 'baseline'})"
    prompt = (
        "--Voila.kernel_websocket_connection_class=contextmodel.server.kernels.PromptConnection"
    )
    options = [prompt] if kind == "floor" else arguments
    return Server("voila", notebook(folder, kind, code), *options, env={"PYTHONPATH": str(ROOT)})


def released(folder):
    """The environment in which `python -m contextmodel` is the released version, from git."""
    archive = subprocess.check_output(["git", "archive", RELEASED], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(Path(folder, "released"), filter="data")
    return {"PYTHONPATH": str(Path(folder, "released"))}
