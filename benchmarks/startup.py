"""Whole processes: the command against a bare PySpark script, and compiling and loading the kernels."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import sparkfcil
from benchmarks.harness import Contender, expect, print_table, race, scratch

REPOSITORY = Path(__file__).resolve().parent.parent

BARE = """
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
print(len(spark.range(9).mapInArrow(lambda batches: batches, "id long").collect()))
spark.stop()
"""
FIRST_CALL = """
import time, sparkfcil.local
started = time.perf_counter()
assert len(sparkfcil.local.mine([["a", "b"], ["a"], ["c", "d"]], min_count=1).edges) == 3
print(time.perf_counter() - started)
"""


def run(repeats: int) -> None:
    with scratch() as new_path:

        def python(*arguments: str, **settings: str) -> str:
            settings = (
                os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable} | settings
            )
            command, folder = [sys.executable, *arguments], Path(new_path()).parent
            return subprocess.run(
                command, env=settings, cwd=folder, capture_output=True, text=True, check=True
            ).stdout

        def book_shop(**settings: str) -> str:
            files = [str(REPOSITORY / "examples" / "bookshop.csv"), new_path()]
            options = ["--layout", "baskets", "--min-count", "3", "--master", "local[2]"]
            return python("-m", "sparkfcil", "mine", *files, *options, **settings)

        def check(printed: str) -> None:
            expect("Edges            12" in printed, True)

        book_shop()
        contenders = {
            "A bare script that runs one mapInArrow": Contender(
                lambda: python("-c", BARE), lambda out: expect(out, "9\n")
            ),
            "`sparkfcil mine` on the book shop": Contender(book_shop, check),
        }
        times = race(contenders, repeats)
        times |= race(
            {"The same, first on a host": Contender(lambda: book_shop(SPARKFCIL_CACHE=new_path()), check)}, 1
        )
        bare = next(iter(times.values()))
        print_table(
            "Whole processes",
            ["Process", "s", "Ratio"],
            [(n, t, f"{t / bare:.2f}×") for n, t in times.items()],
        )

        cache = {"SPARKFCIL_CACHE": new_path()}
        archive = shutil.make_archive(new_path(), "zip", Path(sparkfcil.__file__).parent.parent, "sparkfcil")
        rows = [
            ("Compiling, once for each host", float(python("-c", FIRST_CALL, **cache))),
            ("Loading in a later process", float(python("-c", FIRST_CALL, **cache))),
            (
                "Loading from a zip at a new path",
                float(python("-c", FIRST_CALL, PYTHONPATH=archive, **cache)),
            ),
        ]
        print_table("The first call of `local.mine` in a process", ["", "s"], rows)
