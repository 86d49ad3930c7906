"""Inside the miner: the memory that DBVs save, and what generators add to the time."""

from functools import partial

import pyarrow as pa

from benchmarks.cases import HARD, Case
from benchmarks.harness import Contender, expect, print_table, race
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.miner.labelling import table_batches
from sparkfcil.miner.whole import whole_bucket, whole_search
from sparkfcil.thresholds import Threshold

WITHOUT_GENERATORS = ["closed_itemsets", "edges"]


def run(repeats: int) -> None:
    header = ["Case", "Words in a fixed vector", "Mean words in a DBV", "Saved", "Time added by generators"]
    print_table("DBV memory and generators", header, [_measure(case, repeats) for case in HARD])


def _measure(case: Case, repeats: int) -> list[object]:
    baskets = case.baskets()
    dbv_words, fixed_words = _mine(baskets, case, WITHOUT_GENERATORS)[1], -(-len(baskets) // 64)
    choices = {"without": WITHOUT_GENERATORS, "with": [*WITHOUT_GENERATORS, "generators"]}
    contenders = {
        name: Contender(partial(_mine, baskets, case, tables), lambda result: expect(result[0], case.edges))
        for name, tables in choices.items()
    }
    times = race(contenders, repeats)
    saved, added = 1 - dbv_words / fixed_words, times["with"] / times["without"] - 1
    return [str(case), fixed_words, f"{dbv_words:.1f}", f"{saved:.1%}", f"{added:+.0%}"]


def _mine(baskets: pa.Array, case: Case, tables: list[str]) -> tuple[int, float]:
    """The number of edges, and the mean words of the DBVs that the search made."""
    searcher = whole_search(baskets, Threshold.of(None, case.count))
    bucket = whole_bucket(searcher, MAX_ROWS)
    batches = list(
        table_batches(bucket, searcher.root.vocabulary, tables, RowLimit(MAX_ROWS), keep_coded=False)
    )
    edges = sum(len(batch) for name, batch in batches if name == "edges")
    return edges, searcher.state["dbv_words"] / searcher.state["dbv_count"]
