"""Importing this loads what a visitor's kernel needs. Forked kernels share all of it."""

import gc
import os
import sys
from importlib import import_module

# Thirty visitors share the cores, and the arrays are small: a thread pool each would only wait.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A dashboard has no use for the debugger or for completion, which the kernel would load.
sys.modules.update(debugpy=None, jedi=None)  # type: ignore[call-overload]


def _preload() -> None:
    from contextmodel.app.widget import TEMPLATES

    for module in ("ipykernel.kernelapp", "ipykernel.debugger", "contextmodel.app.opening"):
        import_module(module)
    for name in TEMPLATES.list_templates(["html"]):
        TEMPLATES.get_template(name)
    if sys.platform == "linux":  # where it is paid for once, and not by each visitor
        import_module("contextmodel.analysis.comparison")
    # The collector would write to the shared objects, giving each visitor a copy of them.
    gc.freeze()


_preload()
