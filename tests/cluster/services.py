"""What `.ci/cluster` starts, and how tests run programs against it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
BOOKS = [REPOSITORY / "examples" / "bookshop.csv", "out", "--layout", "baskets", "--min-count", "3"]
BOOK_ROWS = {"closed_itemsets": 9, "generators": 14, "edges": 12, "items": 7}
SUBMIT = Path(sys.executable).with_name("spark-submit")
COMMAND = [sys.executable, "-m", "sparkfcil"]


def needs(name):
    reason = "run .ci/cluster, which starts the services"
    return pytest.mark.skipif(f"SPARKFCIL_CLUSTER_{name}" not in os.environ, reason=reason)


def given(name):
    return os.environ[f"SPARKFCIL_CLUSTER_{name}"]


def start(arguments, folder, **variables):
    """The program inherits no Connect session from this process."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SPARK_CONNECT")}
    inherited.pop("SPARK_REMOTE", None)
    environment = inherited | {"PYSPARK_DRIVER_PYTHON": sys.executable} | variables
    with open(folder / "printed", "w") as printed:
        return subprocess.Popen(arguments, cwd=folder, env=environment, stdout=printed, stderr=printed)


def finish(program, folder):
    """Its exit status, and all that it printed."""
    try:
        return program.wait(900), (folder / "printed").read_text()
    finally:
        program.terminate()


def run(arguments, folder, **variables):
    return finish(start(arguments, folder, **variables), folder)
