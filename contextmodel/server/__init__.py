"""How voila and JupyterLab are started."""

import os
import warnings

# Older versions of jupyter-server and ipykernel print notices in each process that we start, which
# would bury the links in the terminal.
warnings.filterwarnings("ignore", module="jupyter_events")
os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
