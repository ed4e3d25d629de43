"""What happened in an experiment: the Study, and reading and writing it."""
