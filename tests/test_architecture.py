import ast
import inspect
import re
import subprocess
import sys

import pytest

import contextmodel as cm
from support.servers import ROOT

CHAIN = ["studies", "reading", "models", "analysis", "plots", "reporting"]
MAY_IMPORT = {layer: CHAIN[:place] for place, layer in enumerate(CHAIN)} | {
    "classroom": ["studies", "reading"],
    "plots": [*CHAIN[:4], "classroom"],
    "reporting": [*CHAIN[:5], "classroom"],
    "app": [*CHAIN, "classroom"],
    "server": [*CHAIN, "classroom", "app"],
}


def imports(folder):
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield node.module
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    names = set(imports(ROOT / "contextmodel" / layer))
    ours = {f"{name}.".split(".")[1] for name in names if name.startswith("contextmodel")}
    assert layer in ours and ours <= {layer, "resources", *MAY_IMPORT[layer]}
    assert layer in ("app", "server") or not names & {"ipywidgets", "anywidget"}


@pytest.mark.parametrize(
    ("code", "unloaded"),
    [
        ("cm.load_model('diseases').score()", {"ipywidgets", "scipy"}),
        ("cm.explore().act('tab', 'robustness')", {"scipy", "nbformat"}),
        ("import contextmodel.cli", {"pandas", "numpy"}),
    ],
)
def test_nothing_heavy_loads_before_it_is_needed(code, unloaded):
    script = f"import sys, contextmodel as cm; {code}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "contextmodel" in loaded and not unloaded & set(loaded)


def test_every_public_name_is_in_the_reference():
    reference = (ROOT / "docs/reference.md").read_text()
    for name in cm.__all__:
        assert getattr(cm, name).__doc__ and f"cm.{name}" in reference


def test_every_public_function_describes_its_parameters():
    public = [getattr(cm, name) for name in cm.__all__ if name != "StudyError"]
    for owner in (cm.Study, cm.FrequencyModel, cm.GCM):
        members = inspect.getmembers(owner, inspect.isfunction)
        public += [member for name, member in members if not name.startswith("_")]
    for one in public:
        names = set(inspect.signature(one).parameters) - {"self"}
        assert names <= set(re.findall(r"\w+", inspect.getdoc(one))), one


@pytest.mark.parametrize(("one", "other"), [("tests", "benchmarks"), ("benchmarks", "tests")])
def test_tests_and_benchmarks_share_only_what_is_in_support(one, other):
    for folder in (one, "support"):
        assert other not in {name.partition(".")[0] for name in imports(ROOT / folder)}
