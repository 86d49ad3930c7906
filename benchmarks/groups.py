"""Thousands of uneven groups in one job, against pyfim in `applyInPandas`. Both go from Parquet to Parquet.

pyfim gives closed itemsets and generators, and no edges.
"""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import sparkfcil
from benchmarks.harness import Contender, expect, print_table, race, scratch, session
from benchmarks.quest import quest_baskets

SUPPORT, FLOOR = Fraction(1, 200), 3
# Groups, and the baskets in all of them.
CASES = [(5_000, 200_000), (2_000, 1_000_000)]


def run(repeats: int, cases: list[tuple[int, int]] = CASES) -> None:
    rows = []
    with session({"spark.driver.memory": "4g"}) as spark, scratch() as new_output:
        for groups, baskets in cases:
            path = f"{new_output()}.parquet"
            pq.write_table(_stores(groups, baskets), path, row_group_size=50_000)
            rows.append((groups, baskets, *_measure(spark, path, new_output, repeats)))
    header = ["Groups", "Baskets", "Closed itemsets", "pyfim in applyInPandas, s", "sparkfcil, s", "Speed-up"]
    print_table("One lattice for each store", header, rows)


def _stores(groups: int, baskets: int) -> pa.Table:
    """The n-th largest store has about 1/n of the largest one's baskets."""
    shares = 1 / np.arange(1, groups + 1)
    stores = np.random.default_rng(0).choice(groups, baskets, p=shares / shares.sum())
    stores[:groups] = np.arange(groups)
    return pa.table({"store": stores, "items": quest_baskets(baskets)})


def _measure(spark, path: str, new_output, repeats: int) -> tuple[int, float, float, str]:
    def ours() -> sparkfcil.Lattice:
        threshold = {"min_support": SUPPORT, "count_floor": FLOOR}
        return sparkfcil.mine(path, group_by="store", **threshold, output=new_output(), spark=spark)

    def theirs() -> str:
        output, schema = new_output(), "store long, target string, items array<int>, freq long"
        spark.read.parquet(path).groupBy("store").applyInPandas(_pyfim, schema).write.parquet(output)
        return output

    def totals(frame) -> tuple:
        """Of the non-empty sets, since pyfim leaves out the empty one."""
        sums = ("count(*)", "sum(freq * (store + 1))", "sum(size(items))")
        return tuple(frame.where("size(items) > 0").selectExpr(*sums).first())

    first = ours()
    wanted = totals(first.closed_itemsets)
    contenders = {
        "pyfim": Contender(
            theirs, lambda output: expect(totals(spark.read.parquet(output).where("target = 'c'")), wanted)
        ),
        "sparkfcil": Contender(ours, lambda lattice: expect(lattice.rows, first.rows)),
    }
    seconds = race(contenders, repeats)
    ratio = seconds["pyfim"] / seconds["sparkfcil"]
    return first.rows["closed_itemsets"], seconds["pyfim"], seconds["sparkfcil"], f"{ratio:.1f}×"


def _pyfim(store: pd.DataFrame) -> pd.DataFrame:
    import fim

    # One empty basket more, since pyfim would leave out the items that are in every basket.
    baskets = [basket.tolist() for basket in store["items"]] + [[]]
    count = max(FLOOR, math.ceil(SUPPORT * len(store)))
    found = [
        (target, list(items), freq)
        for target in "cg"
        for items, freq in fim.fpgrowth(baskets, target=target, supp=-count, report="a")
    ]
    return pd.DataFrame(found, columns=["target", "items", "freq"]).assign(store=store["store"].iloc[0])
