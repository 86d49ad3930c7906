"""Baskets to rules against MLlib's FPGrowth, and a large basis against the mining of its lattice."""

from pyspark.ml.fpm import FPGrowth
from pyspark.sql import functions as F

import sparkfcil
from benchmarks.cases import Case
from benchmarks.harness import Contender, expect, print_table, race, scratch, session

RETAIL, CHESS = Case("retail", 10), Case("chess", 1279, 10_652_617)
CONFIDENCE = 0.5  # exact as a double, so that MLlib agrees on the boundary
PARTITIONS = 2  # of MLlib: one for each core. Trying several would take minutes
SETTINGS = {"spark.driver.memory": "8g", "spark.sql.shuffle.partitions": "4"}  # MLlib runs out of 1 GB


def run(repeats: int) -> None:
    with scratch() as new_output, session(SETTINGS) as spark:
        _against_mllib(spark, new_output, repeats)
        _against_mining(spark, new_output, repeats)


def _against_mllib(spark, new_output, repeats: int) -> None:
    total = len(RETAIL.baskets())

    def mllib(count: int = RETAIL.count):
        items = F.split(F.trim("value"), " ").cast("array<int>")
        baskets = spark.read.text(RETAIL.path).select(F.array_distinct(items).alias("items"))
        miner = FPGrowth(minSupport=(count - 0.5) / total, minConfidence=CONFIDENCE, numPartitions=PARTITIONS)
        miner.fit(baskets).associationRules.write.parquet(output := new_output())
        return output

    def ours():
        options = {"min_count": RETAIL.count, "min_confidence": CONFIDENCE, "max_consequent": 1}
        return sparkfcil.mine(RETAIL.path, spark=spark, output=new_output(), **options)

    mllib(count=200)
    for _ in range(3):
        wanted = _fingerprint(ours().rules())

    peer = Contender(
        mllib, lambda output: expect(_fingerprint(spark.read.parquet(output)), wanted), is_slow=True
    )
    job = Contender(ours, lambda lattice: expect(_fingerprint(lattice.rules()), wanted))
    times = race({"MLlib": peer, "job": job}, repeats)
    print_table(
        "Baskets to one-consequent rules, against MLlib",
        ["Case", "Rules", "MLlib, s", "Job, s", "Speed-up"],
        [(str(RETAIL), wanted[0], *times.values(), f"{times['MLlib'] / times['job']:.1f}×")],
    )


def _fingerprint(rules) -> tuple[int, int]:
    """The number of rules, and a hash of their sides and confidences."""
    sides = [F.array_sort(F.col(side).cast("array<int>")) for side in ("antecedent", "consequent")]
    return tuple(rules.agg(F.count("*"), F.bit_xor(F.xxhash64(*sides, "confidence"))).first())


def _against_mining(spark, new_output, repeats: int) -> None:
    def mine():
        return sparkfcil.mine(CHESS.path, min_count=CHESS.count, spark=spark, output=new_output())

    lattice = mine()
    wanted = _reduced_by_joins(lattice)

    def derive():
        return lattice.rules(min_confidence=CONFIDENCE, basis="reduced", output=new_output())

    derive()
    contenders = {
        "mining": Contender(mine, lambda mined: expect(mined.edges.count(), CHESS.edges)),
        "rules": Contender(derive, lambda rules: expect(_totals(rules), wanted)),
    }
    times = race(contenders, repeats)
    print_table(
        "The reduced basis, against mining its lattice",
        ["Case", "Rules", "Mining, s", "Rules, s", "Ratio"],
        [(str(CHESS), wanted[0], *times.values(), f"{times['rules'] / times['mining']:.1f}×")],
    )


def _totals(rules) -> tuple[int, int, int]:
    return tuple(rules.agg(F.count("*"), F.sum("freq"), F.sum("antecedent_freq")).first())


def _reduced_by_joins(lattice) -> tuple[int, int, int]:
    """`_totals` of the basis by its definition, in plain Spark."""
    closed = lattice.closed_itemsets.select(F.col("id").alias("dst"), "freq", F.size("items").alias("whole"))
    generators = lattice.generators.select(
        F.col("closed_id").alias("src"), F.col("freq").alias("antecedent_freq"), F.size("items").alias("part")
    )
    spans = lattice.edges.union(closed.select("dst", "dst"))
    rules = spans.join(F.broadcast(closed), "dst").join(F.broadcast(generators), "src")
    is_confident = F.col("freq") >= CONFIDENCE * F.col("antecedent_freq")
    return _totals(rules.where(is_confident & (F.col("part") < F.col("whole"))))
