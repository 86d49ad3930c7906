"""Recommendations against MLlib's `transform`, and one `support` look-up as a whole process."""

import json
import subprocess
import sys

from pyspark.ml import fpm
from pyspark.sql import functions as F

import sparkfcil
from benchmarks.cases import Case
from benchmarks.harness import Contender, expect, print_table, race, scratch, session
from sparkfcil import ml

RETAIL = Case("retail", 10)
# The fewest rules, because MLlib tests each of them against each basket.
CONFIDENCE = 1.0
TOP = 5
# Each lattice has over a million closed itemsets.
LOOK_UPS = {Case("chess", 1279): [3, 7, 9, 40, 58], Case("retail", 2): [39, 48]}


def run(repeats: int) -> None:
    with scratch() as new_output:
        with session({"spark.driver.memory": "8g"}) as spark:
            _recommendations(spark, new_output, repeats)
            stored = {case: new_output() for case in LOOK_UPS}
            for case, output in stored.items():
                sparkfcil.mine(case.path, min_count=case.count, output=output, spark=spark)
        times = race({str(case): _look_up(case, output) for case, output in stored.items()}, repeats)
    print_table("One look-up, whole process", ["Lattice", "Seconds"], times.items())


def _recommendations(spark, new_output, repeats: int) -> None:
    """Each contender starts from rules and baskets that are ready, and writes Parquet."""
    items = F.array_distinct(F.split(F.trim("value"), " ").cast("array<int>"))
    lines = spark.read.text(RETAIL.path).repartition(2)
    lines.select(F.monotonically_increasing_id().alias("id"), items.alias("items")).write.parquet(
        path := new_output()
    )
    baskets = spark.read.parquet(path)
    params = {"minSupport": (RETAIL.count - 0.5) / baskets.count(), "minConfidence": CONFIDENCE}
    theirs, ours = fpm.FPGrowth(**params).fit(baskets), ml.FPGrowth(**params).fit(baskets)
    rule_count = theirs.associationRules.cache().count()
    rules = ours.lattice.rules(
        min_confidence=CONFIDENCE, max_consequent=1, output=(rules_path := new_output())
    )
    expect(rules.count(), rule_count)

    def transform(model) -> str:
        model.transform(baskets).write.parquet(output := new_output())
        return output

    def predictions(output: str) -> dict[int, set[int]]:
        return {row.id: set(row.prediction) for row in spark.read.parquet(output).collect()}

    def check_top(found) -> None:
        chosen = dict(found.groupBy("id").agg(F.collect_list("item")).collect())
        for key, offered in expected.items():
            best = chosen.get(key, [])
            expect((len(best), len(offered.intersection(best))), (min(TOP, len(offered)),) * 2)

    def check_all(output: str) -> None:
        expect([key for key, found in predictions(output).items() if found != expected[key]][:5], [])
        expect(spark.read.parquet(output).count(), len(expected))

    expected = predictions(transform(ours))  # MLlib's run must agree with it
    contenders = {
        f"`recommend`, top {TOP}": Contender(
            lambda: sparkfcil.recommend(rules_path, baskets, top=TOP, output=new_output()), check_top
        ),
        # A fresh model each time, so this includes deriving and indexing the rules.
        "`sparkfcil.ml` transform": Contender(
            lambda: transform(ml.FPGrowthModel(ours.lattice).setMinConfidence(CONFIDENCE)), check_all
        ),
    }
    race(contenders, 2)  # warms the Python workers
    peer = Contender(lambda: transform(theirs), check_all, is_slow=True)
    times = race({"MLlib transform": peer} | contenders, repeats)
    print_table(
        f"Recommendations for {len(expected):,} baskets from {rule_count:,} rules: {RETAIL}, {CONFIDENCE}",
        ["Contender", "Seconds", "Speed-up"],
        [(name, seconds, f"{times['MLlib transform'] / seconds:.1f}×") for name, seconds in times.items()],
    )


def _look_up(case: Case, lattice: str) -> Contender:
    items = LOOK_UPS[case]
    holding = [set(basket) for basket in case.baskets().to_pylist() if set(items) <= set(basket)]
    command = [sys.executable, "-m", "sparkfcil", "support", lattice, *map(str, items), "--json"]

    def check(printed: bytes) -> None:
        closure = json.loads(printed)["closure"]
        expect((closure["freq"], set(map(int, closure["items"]))), (len(holding), set.intersection(*holding)))

    return Contender(lambda: subprocess.check_output(command), check)
