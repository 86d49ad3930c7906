"""A look at the baskets before mining, so that nobody has to guess a threshold."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets
from sparkfcil.lattice import session_for
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.pipeline.census import ShownBasket
from sparkfcil.pipeline.encode import encoding
from sparkfcil.pipeline.estimates import estimates_at
from sparkfcil.pipeline.stages import Stages
from sparkfcil.results.store import AnyPath

# Dense data is mined at high supports and sparse data at low ones.
SUPPORTS = [Fraction(tenths, 10) for tenths in range(9, 0, -1)] + [
    Fraction(digit, 10**places) for places in range(2, 6) for digit in (5, 2, 1)
]
TOP_ITEMS = 5
SAMPLED_ENTRIES = 2_500_000  # of a larger input, for the estimates

_ESTIMATES = "support double, min_count long, items long, closed_itemsets double, edges double, rows double"


@dataclass(frozen=True)
class Profile:
    spark: SparkSession
    baskets: int
    items: int
    lengths: dict[int, int]  # how many baskets have each length
    first: ShownBasket | None
    longest: list[ShownBasket]
    top_items: dict[str | int, int]
    dropped: dict[str, int]
    estimate_rows: list[tuple[float, int, int, float, float, float]]

    @property
    def estimates(self) -> DataFrame:
        """For falling supports, the frequent items and the estimated size of the lattice."""
        return self.spark.createDataFrame(self.estimate_rows, _ESTIMATES)


def profile(
    source: DataFrame | AnyPath,
    *,
    max_rows: int = MAX_ROWS,
    spark: SparkSession | None = None,
    **reading: Any,
) -> Profile:
    """Count the baskets and items, and estimate the lattice down to the first support past `max_rows`."""
    spark, stages, limit = session_for(source, spark), Stages(), RowLimit(max_rows)
    baskets = read_baskets(spark, source, ReadOptions(**reading))
    with stages.stage("profile", "Profiling baskets"), encoding(baskets) as encoded:
        census = encoded.census
        supports: dict[int, Fraction] = {}
        for support in SUPPORTS:
            supports.setdefault(math.ceil(support * census.baskets), support)
        root = encoded.root(min(supports))
        estimates = estimates_at(encoded, root, list(supports), limit.max_rows, entries=SAMPLED_ENTRIES)
        item_count = encoded.item_count()
    vocabulary = root.vocabulary
    top = (-vocabulary.freq).argsort(kind="stable")[:TOP_ITEMS]
    labels = vocabulary.labels if vocabulary.names is None else vocabulary.names
    return Profile(
        spark=spark,
        baskets=census.baskets,
        items=item_count,
        lengths=dict(sorted(census.lengths.items())),
        first=census.first,
        longest=census.longest,
        top_items=dict(
            zip(labels.take(pa.array(top)).to_pylist(), vocabulary.freq[top].tolist(), strict=True)
        ),
        dropped=dict(census.dropped),
        estimate_rows=[
            (
                float(supports[count]),
                count,
                int((vocabulary.freq >= count).sum()),
                at.closed,
                at.edges,
                at.rows,
            )
            for count, at in estimates.items()
        ],
    )
