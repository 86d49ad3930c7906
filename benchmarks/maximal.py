"""The search for maximal itemsets against pyfim's maximal mode, and against filtering the closed search."""

import statistics
import sys
from functools import partial, reduce

import fim
import pyarrow as pa

from benchmarks.cases import Case
from benchmarks.harness import Contender, expect, fastest, print_table, race
from sparkfcil.miner.maximal import MaximalSearcher
from sparkfcil.miner.search import Searcher
from sparkfcil.miner.whole import whole_search
from sparkfcil.thresholds import Threshold

TARGETS = [Case("chess", 959), Case("connect", 6756)]

# The kernel's constants were not fitted to these. It was tuned on other counts of the public data sets.
UNTUNED = [
    Case("c73d10k", 4500),
    Case("mushroom", 40),
    Case("retail", 5),
    Case("T10I4D100K", 20),
    Case("BMS-WebView-1", 30),
    Case("quest-T30I8D20K", 1000),
]

# The function, its `algo` and its `mode`. Mode l turns off the 16-items machine, which can slow this target.
SETTINGS = [
    *(("fpgrowth", algo, mode) for algo in "sct" for mode in ("l", "")),
    *(("eclat", algo, mode) for algo in "oirbd" for mode in ("l", "")),
    ("eclat", "o", "y"),
]


def run(repeats: int) -> None:
    for kind in (MaximalSearcher, Searcher):
        _count_maximal(kind, pa.array([[1, 2], [2, 3]]), 1)
    for title, cases in (("The targets", TARGETS), ("Cases not tuned to", UNTUNED)):
        results = {case: _measure(case, repeats) for case in cases}
        ratios = {case: t["pyfim"] / t["maximal"] for case, (_, _, t) in results.items()}
        rows = [
            (str(case), total, setting, t["pyfim"], t["closed"], t["maximal"], f"{ratios[case]:.1f}×")
            for case, (total, setting, t) in results.items()
        ]
        mean = f"{statistics.geometric_mean(ratios.values()):.1f}×"
        header = ["Case", "Itemsets", "pyfim's best", "pyfim, s", "Closed search, s", "Ours, s", "Speed-up"]
        print_table(f"{title}, on one thread", header, [*rows, ("geometric mean", *[""] * 5, mean)])


def _measure(case: Case, repeats: int) -> tuple[int, str, dict[str, float]]:
    """Every contender starts from baskets in memory. pyfim only counts its itemsets, and we list ours."""
    print(case, file=sys.stderr)
    baskets = case.baskets()
    lists = baskets.to_pylist()
    total = _count_maximal(Searcher, baskets, case.count)
    runs = {
        f"{name} {algo} {mode}".strip(): partial(
            getattr(fim, name), lists, "m", -case.count, report="#", algo=algo, mode=mode
        )
        for name, algo, mode in SETTINGS
    }

    def duel(best: str, other: str) -> str:
        return best if fastest({best: runs[best], other: runs[other]}) is runs[best] else other

    best = reduce(duel, runs)
    contenders = {"pyfim": Contender(runs[best], lambda sizes: expect(round(sum(sizes.values())), total))} | {
        name: Contender(partial(_count_maximal, kind, baskets, case.count), partial(expect, wanted=total))
        for name, kind in (("closed", Searcher), ("maximal", MaximalSearcher))
    }
    return total, best, race(contenders, repeats)


def _count_maximal(kind: type[Searcher], baskets: pa.Array, count: int) -> int:
    searcher = whole_search(baskets, Threshold.of(None, count), kind)
    return sum(found.closed["is_maximal"].true_count for found in searcher.found())
