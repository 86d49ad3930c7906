"""The job against MLlib's FPGrowth writing its frequent itemsets, at the best of several settings."""

from functools import partial
from itertools import product

import fim
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import functions as F

import sparkfcil
from benchmarks.cases import Case
from benchmarks.harness import Contender, expect, print_table, race, scratch, session

# Each case, with a far quicker one on which MLlib's settings are compared.
CASES = {
    Case("retail", 10, 438_042): Case("retail", 300),
    Case("T10I4D100K", 500, 1_800): Case("T10I4D100K", 3000),
    Case("chess", 959, 45_414_104): Case("chess", 1700),
    Case("mushroom", 110): Case("mushroom", 900),
}
PARTITIONS = [2, 8, 32]
SERIALIZERS = ["JavaSerializer", "KryoSerializer"]
HEAP = {"spark.driver.memory": "8g"}  # MLlib runs out of the default 1 GB


def run(repeats: int) -> None:
    trials: dict[Case, dict[tuple[str, int], float]] = {case: {} for case in CASES}
    rows = []
    with scratch() as new_output:
        for serializer in SERIALIZERS:
            with session(_settings(serializer)) as spark:
                _mllib(spark, new_output, Case("chess", 2000), 2).run()
                for (case, trial), partitions in product(CASES.items(), PARTITIONS):
                    name, contender = (
                        f"{trial} {serializer} {partitions}",
                        _mllib(spark, new_output, trial, partitions),
                    )
                    trials[case][serializer, partitions] = race({name: contender}, 1)[name]
        best = {case: min(times, key=times.get) for case, times in trials.items()}
        for serializer in {serializer for serializer, _ in best.values()}:
            with session(_settings(serializer)) as spark:
                for _ in range(3):
                    _ours(spark, new_output, Case("retail", 20)).run()
                for case in (case for case in CASES if best[case][0] == serializer):
                    peer = _mllib(spark, new_output, case, best[case][1])
                    times = race({"MLlib": peer, "job": _ours(spark, new_output, case)}, repeats)
                    setting = f"{serializer.removesuffix('Serializer')}, {best[case][1]} partitions"
                    rows.append(
                        (str(case), setting, *times.values(), f"{times['MLlib'] / times['job']:.0f}×")
                    )
    header = ["Case", "MLlib's best setting", "MLlib, s", "Job, s", "Speed-up"]
    print_table("The job against MLlib", header, rows)


def _settings(serializer: str) -> dict[str, str]:
    return HEAP | {"spark.serializer": f"org.apache.spark.serializer.{serializer}"}


def _mllib(spark, new_output, case: Case, partitions: int) -> Contender:
    lists = case.baskets().to_pylist()
    frequent = round(sum(fim.fpgrowth(lists, supp=-case.count, report="#").values()))
    frequent += 2 ** len(set(lists[0]).intersection(*lists)) - 1  # pyfim leaves out the root's subsets

    def mine() -> str:
        items = F.split(F.trim("value"), " ").cast("array<int>")
        baskets = spark.read.text(case.path).select(F.array_distinct(items).alias("items"))
        miner = FPGrowth(minSupport=(case.count - 0.5) / len(lists), numPartitions=partitions)
        miner.fit(baskets).freqItemsets.write.parquet(output := new_output())
        return output

    return Contender(mine, lambda output: expect(spark.read.parquet(output).count(), frequent), is_slow=True)


def _ours(spark, new_output, case: Case) -> Contender:
    edges = case.edges or len(sparkfcil.local.mine(case.baskets(), min_count=case.count).edges)
    mine = partial(sparkfcil.mine, case.path, min_count=case.count, spark=spark)
    return Contender(lambda: mine(output=new_output()), lambda lattice: expect(lattice.edges.count(), edges))
