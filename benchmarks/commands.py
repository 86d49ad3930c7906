"""Every command on generated till data: small, large, and ten times larger. No constant was fitted to it."""

import io
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.harness import expect, largest_worker, peak_memory, print_table, scratch, session
from benchmarks.quest import quest_baskets
from sparkfcil.cli.main import main

SIZES = [20_000, 200_000, 2_000_000]  # receipts
READING = "--basket receipt --item sku"
SUPPORT = "--min-support 0.2%"
COMMANDS = {
    "profile": f"profile SALES {READING}",
    "mine": f"mine SALES OUT/lattice {READING} {SUPPORT}",
    "mine, a day less": f"mine SALES OUT/before {READING} {SUPPORT} --where day<99",
    "mine --group-by": f"mine SALES OUT/stores {READING} --min-support 1% --count-floor 4 --group-by store",
    "rules": "rules OUT/lattice OUT/rules --min-confidence 0.6 --max-consequent 1",
    "recommend": f"recommend OUT/rules SALES OUT/offers {READING} --top 3",
    "support": "support OUT/lattice ITEM",
    "itemsets, from the lattice": "itemsets OUT/lattice OUT/frequent",
    "itemsets --max-length 3": f"itemsets SALES OUT/triples {READING} {SUPPORT} --max-length 3",
    "itemsets --kind maximal": f"itemsets SALES OUT/maximal {READING} {SUPPORT} --kind maximal",
    "sequences": "sequences SALES OUT/sequences --customer customer --time day --item sku --min-support 1%",
    "query": f"query QUERY {READING} --output OUT/answer",
    "diff": "diff OUT/before OUT/lattice OUT/changes --min-confidence 0.6",
    "report": "report OUT/lattice OUT/report.html",
}


def run(repeats: int) -> None:
    """Each command runs once for each size, through its entry point, in one warm session."""
    with scratch() as new_output, session({"spark.driver.memory": "4g"}):
        columns = [_seconds(Path(new_output()), size) for size in [10_000, *SIZES]][1:]
        memory = f"{largest_worker() >> 20:,} MB, and the Python driver at {peak_memory() >> 20:,} MB"
    rows = [[name, *(f"{column[name]:.1f}" for column in columns)] for name in COMMANDS]
    print_table("Seconds, by receipts", ["Command", *(f"{size:,}" for size in SIZES)], rows)
    print(f"\nThe largest worker peaked at {memory}, with the making of the data.")


def _seconds(folder: Path, receipts: int) -> dict[str, float]:
    sales = _sales(receipts)
    (folder / "in").mkdir(parents=True)
    pq.write_table(sales, folder / "in/sales.parquet", row_group_size=500_000)
    item = pc.value_counts(sales["sku"]).sort("descending", by="counts")[20]["values"].as_py()
    words = {"SALES": f"{folder}/in/sales.parquet", "ITEM": item}
    words["QUERY"] = (
        f"MINING ASSOCIATION RULES FROM '{words['SALES']}' WITH ({item}), * SUPPORT 0.2% CONFIDENCE 10%"
    )
    seconds = {}
    for name, command in COMMANDS.items():
        arguments = [words.get(word, word.replace("OUT", str(folder))) for word in command.split()]
        started = time.perf_counter()
        with redirect_stdout(io.StringIO()):
            expect(main([*arguments, "--quiet"]), 0)
        seconds[name] = time.perf_counter() - started
        print(f"  {receipts} {name}: {seconds[name]:.1f} s", file=sys.stderr, flush=True)
    return seconds


def _sales(receipts: int) -> pa.Table:
    """A row for each item sold. A customer has about four receipts, and there are 50 stores and 100 days."""
    baskets = quest_baskets(receipts, length=7, pattern_length=3.5, items=3000, patterns=500, seed=8)
    receipt, random = np.asarray(pc.list_parent_indices(baskets)), np.random.default_rng(8)
    ranges = {"customer": receipts // 4, "store": 50, "day": 100}
    columns = {name: random.integers(count, size=receipts)[receipt] for name, count in ranges.items()}
    return pa.table(
        {
            "receipt": receipt,
            **columns,
            "sku": pc.binary_join_element_wise("P", baskets.values.cast(pa.string()), ""),
        }
    )
