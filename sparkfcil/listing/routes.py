"""`itemsets`: the frequent or maximal itemsets of baskets, by the quickest route."""

from contextlib import ExitStack, suppress
from functools import cache
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from sparkfcil.counting.levels import TooManyItemsets
from sparkfcil.counting.prediction import Prediction
from sparkfcil.errors import LimitError
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets
from sparkfcil.keeping import kept_rows
from sparkfcil.lattice import session_for
from sparkfcil.limits import MAX_ROWS
from sparkfcil.listing.from_lattice import by_lattice, lattice_plan
from sparkfcil.listing.level_wise import by_levels
from sparkfcil.listing.maximal import maximal_itemsets
from sparkfcil.miner.root import Root
from sparkfcil.pipeline.balance import Split
from sparkfcil.pipeline.encode import Encoded, encoding
from sparkfcil.pipeline.shards import fits_one_task
from sparkfcil.pipeline.stages import Stages
from sparkfcil.questions.itemset_rows import NAME, Listing
from sparkfcil.questions.options import ItemsetOptions
from sparkfcil.results.publish import publishing
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.thresholds import Share, Threshold

# Up to this length counting level by level is quickest, unless the input and its lattice are both small.
SHORT, FEW_ENTRIES, FEW_ROWS = 3, 8_000_000, 5_000_000


def itemsets(
    source: DataFrame | AnyPath,
    *,
    kind: str = "frequent",
    min_support: Share | None = None,
    min_count: int | None = None,
    max_length: int | None = None,
    max_rows: int = MAX_ROWS,
    output: AnyPath | None = None,
    overwrite: bool = False,
    spark: SparkSession | None = None,
    split: Split = Split(),  # noqa: B008 (it is frozen)
    **reading: Any,
) -> DataFrame:
    """The non-empty frequent or maximal itemsets of a DataFrame, a path or a table.

    With `output` they go straight to Parquet there. Without it, Spark keeps the rows until `unpersist`.
    """
    options = ItemsetOptions(
        kind=kind, min_support=min_support, min_count=min_count, max_length=max_length, max_rows=max_rows
    )
    threshold, spark, stages = Threshold.of(min_support, min_count), session_for(source, spark), Stages()
    baskets = read_baskets(spark, source, ReadOptions(**reading))
    with ExitStack() as held:
        staging = output and held.enter_context(
            publishing(spark, output, overwrite=overwrite, inputs=baskets.paths)
        )
        with stages.stage("encode", "Reading baskets"):
            encoded = held.enter_context(encoding(baskets))
            root = encoded.root(threshold.count_among(encoded.census.baskets))
        with stages.stage("itemsets", f"Listing the {kind} itemsets at count {root.min_count:,}"):
            listing = _listing(encoded, root, options, split)
            tables = listing.tables(root.vocabulary, root.baskets, options.limit())
            if not output or not staging:
                return kept_rows(tables.dataframe(NAME), options.limit())
            options.limit().add(staging.write(tables)[NAME])
        details = {
            "parameters": options.describe(),
            "input": baskets.description,
            "baskets": root.baskets,
            "min_count": root.min_count,
            "dropped": dict(encoded.census.dropped),
            "seconds": stages.seconds,
        }
        staging.publish(NAME, details | listing.details)
    return open_result(spark, output).table(NAME)


def _listing(encoded: Encoded, root: Root, options: ItemsetOptions, split: Split) -> Listing:
    """Each route to frequent itemsets takes over where the other finds too much on its way."""
    if options.kind == "maximal":
        return maximal_itemsets(encoded, root, options, split)

    @cache
    def counted() -> Listing | None:
        with suppress(TooManyItemsets):
            return by_levels(encoded, root, options, Prediction()) if options.max_length else None
        return None

    is_short = (options.max_length or SHORT + 1) <= SHORT
    if is_short and not fits_one_task(encoded, root, FEW_ENTRIES) and (listing := counted()):
        return listing
    try:
        planned = lattice_plan(encoded, root, options, split)
    except LimitError:
        if listing := counted():
            return listing
        raise
    if is_short and planned.estimate.rows > FEW_ROWS and (listing := counted()):
        return listing
    return by_lattice(encoded, root, options, planned)
