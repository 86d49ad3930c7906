"""Run benchmark suites, each in a fresh process: python -m benchmarks [SUITE ...] [--repeats N]."""

import argparse
import subprocess
import sys
from importlib import import_module

# Each is a module with `run(repeats)`.
SUITES = [
    "pyfim",
    "mllib",
    "rules",
    "startup",
    "anatomy",
    "processors",
    "reading",
    "questions",
    "scale",
    "balance",
    "levels",
    "maximal",
    "groups",
    "sequences",
    "queries",
    "commands",
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)} (default: all)")
parser.add_argument("--repeats", type=int, default=3, help="runs of each contender (default: 3)")
args = parser.parse_args()
if unknown := set(args.suites) - set(SUITES):
    parser.error(f"there is no suite {unknown.pop()}")
if len(args.suites) == 1:
    import_module(f"benchmarks.{args.suites[0]}").run(args.repeats)
else:
    for suite in args.suites or SUITES:
        subprocess.run([sys.executable, "-m", "benchmarks", suite, f"--repeats={args.repeats}"], check=True)
