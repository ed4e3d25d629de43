"""The HTML report, and the tables and templates that it shares with the app."""
