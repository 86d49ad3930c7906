"""Inside the miner: the memory that DBVs save, and what generators add to the time."""

from benchmarks.cases import HARD
from benchmarks.harness import Contender, expect, print_table, race
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.miner.labelling import table_batches
from sparkfcil.miner.whole import whole_bucket, whole_search
from sparkfcil.thresholds import Threshold


def run(repeats: int) -> None:
    rows = []
    for case in HARD:
        baskets = case.baskets()

        def mine(tables: list[str], baskets=baskets, case=case) -> tuple[int, float]:
            searcher = whole_search(baskets, Threshold.of(None, case.count))
            root, bucket = searcher.root, whole_bucket(searcher, MAX_ROWS)
            batches = list(
                table_batches(bucket, root.vocabulary, tables, RowLimit(MAX_ROWS), keep_coded=False)
            )
            edges = sum(len(batch) for name, batch in batches if name == "edges")
            return edges, searcher.state["dbv_words"] / searcher.state["dbv_count"]

        def check(result, case=case) -> None:
            expect(result[0], case.edges)

        without = ["closed_itemsets", "edges"]
        dbv_words, fixed_words = mine(without)[1], -(-len(baskets) // 64)
        contenders = {
            "without": Contender(lambda: mine(without), check),
            "with": Contender(lambda: mine([*without, "generators"]), check),
        }  # noqa: B023
        times = race(contenders, repeats)
        saved, added = 1 - dbv_words / fixed_words, times["with"] / times["without"] - 1
        rows.append((str(case), fixed_words, f"{dbv_words:.1f}", f"{saved:.1%}", f"{added:+.0%}"))
    header = ["Case", "Words in a fixed vector", "Mean words in a DBV", "Saved", "Time added by generators"]
    print_table("DBV memory and generators", header, rows)
