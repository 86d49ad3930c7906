"""Millions of generated baskets under a 4 GB heap: time, memory, and MLlib for as long as it finishes."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial, reduce
from operator import and_
from threading import Timer

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import functions as F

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

SIZES = [250_000, 1_000_000, 5_000_000, 50_000_000]
SUPPORT = 0.001
SETTINGS = {"spark.driver.memory": "4g", "spark.serializer": "org.apache.spark.serializer.KryoSerializer"}
PARTITIONS, TRIAL_SIZE = [2, 32, 512], 40_000  # MLlib's choices, and where they are compared
PATIENCE = 300  # seconds. MLlib has not finished a size that takes it longer


def run(repeats: int) -> None:
    _alone(lake_files, max(SIZES) // 10**6)
    ours = _alone(_ours, SIZES[:-1], repeats) | _alone(_ours, SIZES[-1:], 1)
    partitions, peer = _alone(_mllib, {size: own["frequent"] for size, own in ours.items()})
    rows = []
    for size, own in ours.items():
        against = [peer[size], f"{peer[size] / own['seconds']:.0f}×"] if size in peer else ["", ""]
        rows.append([size, own["closed"], own["seconds"], own["worker"], own["driver"], *against])
    header = ["Baskets", "Closed itemsets", "Job, s", "Worker, MB", "Driver, MB", "MLlib, s", "Speed-up"]
    print_table(f"Scale (MLlib with {partitions} partitions)", header, rows)


def _alone(function, *arguments):
    """In a fresh process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _baskets(spark, size: int):
    """Spark's `limit` would leave one partition."""
    files = lake_files(-(-size // 10**6))
    return (
        spark.read.parquet(*files)
        if size >= 10**6
        else spark.read.parquet(*files).where(f"_metadata.row_index < {size}")
    )


def _ours(sizes: list[int], repeats: int) -> dict[int, dict[str, float]]:
    found = {}
    with scratch() as new_output, session(SETTINGS) as spark:

        def mine(size: int) -> sparkfcil.Lattice:
            return sparkfcil.mine(_baskets(spark, size), min_support=SUPPORT, output=new_output())

        mine(2 * 10**6)
        for size in sizes:
            lattices = []
            seconds = race({size: Contender(partial(mine, size), lattices.append)}, repeats)[size]
            found[size] = {
                "seconds": seconds,
                "worker": largest_worker() >> 20,
                "driver": peak_memory() >> 20,
            }
            found[size] |= {
                "closed": lattices[0].rows["closed_itemsets"],
                "frequent": lattices[0].itemsets().count(),
            }
            _check(spark, size, lattices)
    return found


def _check(spark, size: int, lattices: list[sparkfcil.Lattice]) -> None:
    """Spark SQL counts some of the closed itemsets again."""
    some = lattices[0].closed_itemsets.orderBy("id").limit(5).collect()
    holds = (
        F.count_if(reduce(and_, (F.array_contains("items", item) for item in row["items"]), F.lit(True)))
        for row in some
    )
    expect(list(_baskets(spark, size).agg(*holds).first()), [row.freq for row in some])
    for lattice in lattices:
        expect((lattice.baskets, lattice.rows), (size, lattices[0].rows))


def _mllib(frequent: dict[int, int]) -> tuple[int, dict[int, float]]:
    """Its partitions, and the seconds for each size up to the first that it does not finish."""
    with scratch() as new_output, session(SETTINGS) as spark:

        def seconds(size: int, partitions: int) -> float:
            def mine() -> str:
                miner = FPGrowth(minSupport=SUPPORT - 0.5 / size, numPartitions=partitions)
                miner.fit(_baskets(spark, size)).freqItemsets.write.parquet(output := new_output())
                return output

            def check(output: str) -> None:
                if size in frequent:
                    expect(spark.read.parquet(output).count(), frequent[size])

            name, timer = f"MLlib {size} {partitions}", Timer(PATIENCE, spark.sparkContext.cancelAllJobs)
            timer.start()
            try:
                return race({name: Contender(mine, check)}, 1)[name]
            finally:
                timer.cancel()

        seconds(TRIAL_SIZE // 4, 2)
        best, times = min(PARTITIONS, key=partial(seconds, TRIAL_SIZE)), {}
        try:
            for size in frequent:
                times[size] = seconds(size, best)
                if times[size] > PATIENCE / 2:  # and the next size is at least four times as large
                    break
        except (Py4JError, PySparkException) as error:
            print(f"  MLlib did not finish {size:,}: {str(error)[:300]}", file=sys.stderr)
        return best, times
