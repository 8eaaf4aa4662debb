"""`python -m benchmarks.clean [PART...]` prints the tables of each part; all by default."""

import importlib
import sys

PARTS = ("web", "copies", "scorecard", "speed")

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]).difference(PARTS):
        raise SystemExit(f"no part named {', '.join(unknown)}: choose from {', '.join(PARTS)}")
    for name in sys.argv[1:] or PARTS:
        importlib.import_module(f"benchmarks.clean.{name}").main()
