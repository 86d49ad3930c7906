"""Frequent itemsets: the ways of counting level by level, and the route through the lattice."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from benchmarks.harness import Contender, data_file, expect, print_table, race, scratch, session
from benchmarks.quest import lake_files
from sparkfcil.counting.prediction import Prediction
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets
from sparkfcil.listing.from_lattice import by_lattice, lattice_plan
from sparkfcil.listing.level_wise import by_levels
from sparkfcil.pipeline.balance import Split
from sparkfcil.pipeline.encode import encoding
from sparkfcil.questions.itemset_rows import NAME
from sparkfcil.questions.options import ItemsetOptions
from sparkfcil.results.publish import publishing

ROUTES = {
    "Apriori": partial(by_levels, prediction=Prediction(levels=1)),
    "One threshold": partial(by_levels, prediction=Prediction(per_level=False)),
    "Per level": partial(by_levels, prediction=Prediction()),
    "Lattice": lambda *asked: by_lattice(*asked, lattice_plan(*asked, Split())),
}

# Data, count and greatest length. A number is millions of generated baskets.
CASES = [
    ("retail", 88, 3),
    ("retail", 88, None),
    ("T10I4D100K", 100, None),
    ("chess", 1918, None),
    ("connect", 6756, 3),
    (10, 10_000, 3),
]


def run(repeats: int) -> None:
    with scratch() as new_output, session({"spark.driver.memory": "4g"}) as spark:
        _measure(spark, new_output, CASES[0], 1)
        rows = [_measure(spark, new_output, case, repeats) for case in CASES]
    header = ["Data", "Count", "Length", "Itemsets", *ROUTES]
    print_table("Seconds from encoded baskets to Parquet (scans, thousands of candidates)", header, rows)


def _measure(spark, new_output, case: tuple, repeats: int) -> list[object]:
    data, count, max_length = case
    source = spark.read.parquet(*lake_files(data)) if isinstance(data, int) else data_file(f"fimi/{data}.dat")
    options, details = ItemsetOptions(min_count=count, max_length=max_length), {}
    totals = []  # every route must agree with the first
    with encoding(read_baskets(spark, source, ReadOptions())) as encoded:
        root = encoded.root(count)

        def write(name: str) -> int:
            # What a route has Spark keep must be freed, or the next one would be served from it.
            with publishing(spark, new_output(), overwrite=False) as staging, ExitStack() as held:
                listing = ROUTES[name](replace(encoded, _held=held), root, options)
                details[name] = listing.details
                return staging.write(listing.tables(root.vocabulary, root.baskets, options.limit()))[NAME]

        def check(rows: int) -> None:
            totals.append(rows)
            expect(rows, totals[0])

        times = race({name: Contender(partial(write, name), check) for name in ROUTES}, repeats)
    cells = [
        f"{times[name]:.1f}"
        + (f" ({about['scans']}, {about['candidates'] / 1000:,.0f})" if "scans" in about else "")
        for name, about in details.items()
    ]
    return [
        f"{data} million" if isinstance(data, int) else data,
        count,
        max_length or "any",
        totals[0],
        *cells,
    ]
