"""How voila and JupyterLab are started."""
