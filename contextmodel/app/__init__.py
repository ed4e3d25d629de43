"""The widget: one state, and one file for each panel."""
