"""Imported once by the process that visitors' kernels are forked from, to load what they need."""

import gc
from importlib import import_module

from contextmodel.app.drawing import TEMPLATES
from contextmodel.server.visitor import do_without_extras

do_without_extras()
for module in (
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "joblib",
    "scipy.optimize",  # or each visitor would load it at their first Fit
    "contextmodel.reporting.report",
    "contextmodel.app.opening",
    "contextmodel.server.results",
):
    import_module(module)
for name in TEMPLATES.list_templates(["html"]):
    TEMPLATES.get_template(name)
# The collector would write to the shared objects, giving each visitor a copy of them.
gc.freeze()
