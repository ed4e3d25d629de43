"""python -m benchmarks [SUITE ...] prints the tables of docs/performance.md. It needs Linux."""

import sys
from importlib import import_module

SUITES = [
    "dashboard",
    "classroom",
    "hall",
    "fitting",
    "corners",
    "learning",
    "reading",
    "library",
    "interface",
    "verdicts",
    "intervals",
]

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(SUITES):
        sys.exit(f"The suites are {', '.join(SUITES)}.")
    for suite in sys.argv[1:] or SUITES:
        import_module(f"benchmarks.{suite}").main()
