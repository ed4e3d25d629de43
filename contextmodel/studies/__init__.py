"""What an experiment is: its design and its responses. Nothing here knows of files."""
