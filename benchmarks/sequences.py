"""Sequences against MLlib's PrefixSpan, from the SPMF file to Parquet.

SPARKFCIL_SEQUENCE_COUNTS chooses the files and their counts, as in SIGN=73,BMS1_spmf=38.
"""

import os
import shutil
from functools import partial
from pathlib import Path

from pyspark.ml.fpm import PrefixSpan
from pyspark.sql import functions as F

import sparkfcil
from benchmarks.harness import (
    Contender,
    data_file,
    expect,
    largest_worker,
    print_table,
    race,
    scratch,
    session,
)
from benchmarks.mllib import HEAP
from sparkfcil.sequences.options import KINDS

COUNTS = "SIGN=32,BMS1_spmf=35,OnlineRetail_II_best=400"
WARMING_COUNT = 700  # quick on every file
# PrefixSpan's tasks are its first prefixes, so more partitions than cores even out their sizes.
PARTITIONS = 8


def run(repeats: int) -> None:
    pairs = os.environ.get("SPARKFCIL_SEQUENCE_COUNTS", COUNTS).split(",")
    rows = []
    with session(HEAP) as spark, scratch() as new_output:
        for name, count in (pair.split("=") for pair in pairs):
            path = data_file(f"sequences/{name}.txt")
            _mllib(spark, new_output, path, WARMING_COUNT)
            _ours(spark, new_output, path, WARMING_COUNT, "closed")
            times, frequent = _race(spark, new_output, path, int(count), repeats)
            ours = [f"{times[kind]:.2f} ({times['MLlib'] / times[kind]:.0f}×)" for kind in KINDS]
            rows.append((f"{name} {count}", frequent, times["MLlib"], *ours))
        worker_memory = largest_worker()
    header = ["Case", "Frequent", "PrefixSpan, s", *(f"{kind.capitalize()}, s" for kind in KINDS)]
    print_table("Sequences against MLlib", header, rows)
    print(f"\nThe largest Python worker peaked at {worker_memory / 1e6:,.0f} MB.")


def _race(spark, new_output, path: Path, count: int, repeats: int) -> tuple[dict[str, float], int]:
    """PrefixSpan runs first, and each of our results is checked against its own."""
    peer = []

    def check(kind: str, output: str) -> None:
        ours = spark.read.parquet(f"{output}/sequences").select("sequence", "freq")
        expect(ours.join(peer[0], ["sequence", "freq"], "left_anti").count(), 0)
        if kind == "frequent":
            expect(ours.distinct().count(), peer[0].count())
        shutil.rmtree(output)

    def keep(output: str) -> None:
        as_ours = F.transform("sequence", lambda itemset: F.array_sort(itemset.cast("array<string>")))
        peer.append(spark.read.parquet(output).select(as_ours.alias("sequence"), "freq"))

    contenders = {"MLlib": Contender(partial(_mllib, spark, new_output, path, count), keep, is_slow=True)}
    for kind in KINDS:
        contenders[kind] = Contender(
            partial(_ours, spark, new_output, path, count, kind), partial(check, kind)
        )
    return race(contenders, repeats), peer[0].count()


def _mllib(spark, new_output, path: Path, count: int) -> str:
    visits = F.split(F.regexp_replace("value", r" -1 -2\s*$", ""), " -1 ")
    sequence = F.transform(visits, lambda visit: F.split(F.trim(visit), " ").cast("array<int>"))
    customers = spark.read.text(str(path)).select(sequence.alias("sequence")).repartition(PARTITIONS)
    support = (count - 0.5) / len(path.read_text().splitlines())
    # By default it would stop at 10 items.
    miner = PrefixSpan(minSupport=support, maxPatternLength=10_000)
    miner.findFrequentSequentialPatterns(customers).write.parquet(output := new_output())
    return output


def _ours(spark, new_output, path: Path, count: int, kind: str) -> str:
    sparkfcil.mine_sequences(path, min_count=count, kind=kind, output=(output := new_output()), spark=spark)
    return output
