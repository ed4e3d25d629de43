"""Where the studies, the app's notebook, the lessons and plotly.js are."""

from pathlib import Path

import plotly

_PACKAGE = Path(__file__).parent

# A checkout keeps them at its top level; the wheel carries them inside the package.
_IN_WHEEL = _PACKAGE / "bundled"
ROOT = _IN_WHEEL if (_IN_WHEEL / "data").exists() else _PACKAGE.parent
DATA = ROOT / "data"
DEFAULT_STUDY = "diseases"
NOTEBOOK = ROOT / "app.ipynb"
LESSONS = ROOT / "docs" / "lessons"
PLOTLY_JS = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
