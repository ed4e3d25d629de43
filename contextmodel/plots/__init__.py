"""Results in, plotly figures out. Figures are plain dicts, which are quick to build and send."""
