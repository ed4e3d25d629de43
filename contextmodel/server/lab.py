"""`contextmodel lab`: JupyterLab, in a folder with the app and the lessons."""

import shutil
from pathlib import Path

lazy from jupyterlab.labapp import LabApp

from contextmodel.resources import LESSONS, NOTEBOOK


def copy_notebooks(folder: Path) -> None:
    """Copy what is not there yet, so that nobody's work is overwritten."""
    (folder / "lessons").mkdir(parents=True, exist_ok=True)
    copies = {NOTEBOOK: folder / NOTEBOOK.name}
    copies |= {file: folder / "lessons" / file.name for file in LESSONS.iterdir() if file.is_file()}
    for source, target in copies.items():
        if not target.exists():
            shutil.copyfile(source, target)


def lab(folder: Path, port: int | None, browser: bool) -> None:
    copy_notebooks(folder)
    ours = "contextmodel.server.kernels"
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            f"--ServerApp.kernel_websocket_connection_class={ours}.PromptConnection",
            f"--ServerApp.kernel_spec_manager_class={ours}.OwnKernel",
            "--ServerApp.allow_root=True",
            f"--LabApp.default_url=/lab/tree/{NOTEBOOK.name}",
            # Both would make requests to other hosts.
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
            *([] if port is None else [f"--port={port}"]),
            *([] if browser else ["--no-browser"]),
        ]
    )
