"""Millions of generated baskets under a 4 GB heap: time, memory, and MLlib for as long as it finishes."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

from py4j.protocol import Py4JError
from pyspark.ml.fpm import FPGrowth

import sparkfcil
from benchmarks.harness import (
    Contender,
    expect,
    largest_worker,
    peak_memory,
    print_table,
    race,
    scratch,
    session,
)
from benchmarks.quest import lake_files

MILLIONS = [5, 50]
SUPPORT = 0.001
SETTINGS = {"spark.driver.memory": "4g", "spark.serializer": "org.apache.spark.serializer.KryoSerializer"}
PARTITIONS_PER_MILLION = [2, 8]  # MLlib's choices, which are compared on one million


def run(repeats: int) -> None:
    _alone(lake_files, max(MILLIONS))
    ours = {millions: _alone(_ours, millions, repeats) for millions in MILLIONS}
    frequent = _alone(_ours, 1, 1)["frequent"]
    per_million = min(PARTITIONS_PER_MILLION, key=lambda each: _alone(_mllib, 1, each, frequent))
    rows = []
    for millions, own in ours.items():
        peer = _alone(_mllib, millions, per_million * millions, own["frequent"])
        against = [peer, f"{peer / own['seconds']:.1f}×"] if peer else ["fails", ""]
        rows.append(
            [f"{millions} million", own["closed"], own["seconds"], own["worker"], own["driver"], *against]
        )
    header = [
        "Baskets",
        "Closed itemsets",
        "Job, s",
        "Worker, MB",
        "Python driver, MB",
        "MLlib, s",
        "Speed-up",
    ]
    print_table(f"Scale (MLlib with {per_million} partitions a million)", header, rows)


def _alone(function, *arguments):
    """In a fresh process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        result = pool.submit(function, *arguments).result()
    print(f"  {function.__name__}{arguments}: {str(result)[:150]}", file=sys.stderr, flush=True)
    return result


def _ours(millions: int, repeats: int) -> dict[str, float]:
    with scratch() as new_output, session(SETTINGS) as spark:

        def mine(millions: int):
            return sparkfcil.mine(
                spark.read.parquet(*lake_files(millions)), min_support=SUPPORT, output=new_output()
            )

        lattice = mine(min(millions, 5))
        lattices = []
        seconds = race({"job": Contender(lambda: mine(millions), lattices.append)}, repeats)["job"]
        memory = {"worker": largest_worker() >> 20, "driver": peak_memory() >> 20}
        for lattice in lattices:
            expect((lattice.baskets, lattice.rows), (millions * 10**6, lattices[0].rows))
        return memory | {
            "seconds": seconds,
            "closed": lattice.rows["closed_itemsets"],
            "frequent": lattice.itemsets().count(),
        }


def _mllib(millions: int, partitions: int, frequent: int) -> float | None:
    """None if it fails. It must find as many itemsets as our lattice stands for."""
    with scratch() as new_output, session(SETTINGS) as spark:

        def mine(baskets, support: float) -> str:
            miner = FPGrowth(minSupport=support, numPartitions=partitions)
            miner.fit(baskets).freqItemsets.write.parquet(output := new_output())
            return output

        mine(spark.read.parquet(*lake_files(1)).limit(100_000), 0.005)
        baskets, support = spark.read.parquet(*lake_files(millions)), SUPPORT - 0.5 / (millions * 10**6)
        contender = Contender(
            lambda: mine(baskets, support),
            lambda output: expect(spark.read.parquet(output).count(), frequent),
        )
        try:
            return race({"MLlib": contender}, 1)["MLlib"]
        except Py4JError as error:
            print(f"  MLlib: {str(error)[:400]}", file=sys.stderr)
            return None
