"""The order of trials, and a class's shared ratings."""
