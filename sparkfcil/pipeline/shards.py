"""Dividing a large database into shards: runs of classes whose baskets fit in one task."""

from collections.abc import Iterator
from itertools import chain

from pyspark.sql import functions as F

from sparkfcil.counting.prediction import Prediction
from sparkfcil.counting.trunk import trunk_of
from sparkfcil.errors import LimitError
from sparkfcil.executors import own_errors, partition_keys
from sparkfcil.kernels.counting.baskets import Baskets
from sparkfcil.limits import MAX_COPIES
from sparkfcil.miner.root import Interval, Root, Top
from sparkfcil.miner.spreading import NO_ROWS, PairFilter, shards_of, spread
from sparkfcil.parcels import Flow, Parcel, Parcels, collected
from sparkfcil.pipeline.encode import Encoded
from sparkfcil.pipeline.project import Sharded
from sparkfcil.pipeline.scans import Scanner, slots_in

FEW_ITEMS = 255  # over so few, most baskets may be copies of others
LONGEST_FILTERED = 200  # longer baskets have too many pairs to count
ROW_BYTES = 9  # the least that a row of a shard takes
HARMLESS_COPIES = 10**9


def sharded(encoded: Encoded, root: Root, entries_per_task: int) -> Sharded:
    """No shard has more baskets than make `entries_per_task` items, at their mean length."""
    census, whole = encoded.census, [Interval.of_classes(0, len(root.classes))]
    if fits_one_task(encoded, root, entries_per_task):
        return Sharded(root, [root.top], whole, encoded.blocks)
    # Long baskets lie in more classes, so a class's mean basket is longer than the database's.
    entries = sum(length * count for length, count in census.lengths.items())
    length = min(
        sum(length**2 * count for length, count in census.lengths.items()) / entries, len(root.classes)
    )
    rows = max(1, int(entries_per_task / length))
    scanner, pairs = Scanner(encoded, root, root.classes), PairFilter.passing_all(len(root.classes))

    def spread_over(tops: list[Top], shards: list[Interval]) -> Sharded:
        flow, sizes = _spread(encoded, scanner, root, shards, pairs)
        return Sharded(root, tops, shards, flow, sizes, min(ROW_BYTES * rows, entries_per_task))

    if len(root.classes) <= FEW_ITEMS:
        merged = spread_over([root.top], whole)
        if sum(merged.sizes) <= min(entries_per_task, (ROW_BYTES + length) * rows):
            return merged
        merged.baskets.frame.unpersist()
    budget = rows * census.baskets // census.rows
    tops = trunk_of(root, budget, Prediction(), scanner.scan)
    copies = sum(int(top.class_freq.sum()) for top in tops) * census.rows / census.baskets
    if copies > max(MAX_COPIES * census.entries, HARMLESS_COPIES):
        raise LimitError(
            f"The baskets are too many for one task, and so dense that each would be copied "
            f"{copies / census.rows:,.0f} times. Raise the threshold, or mine a sample."
        )
    shards = shards_of(tops, budget)
    uncounted = PairFilter.uncounted(len(root.classes), entries * length / 2, root.min_count)
    if uncounted and copies and length <= LONGEST_FILTERED:
        counters = scanner.frequent_counters(uncounted.size, uncounted.count)
        pairs = uncounted.passing(slots_in(collected(counters.pieces()))[0])
    return spread_over(tops, shards)


def fits_one_task(encoded: Encoded, root: Root, entries_per_task: int) -> bool:
    return min(encoded.census.entries, int(root.top.extension_freq.sum())) <= entries_per_task


def _spread(
    encoded: Encoded, scanner: Scanner, root: Root, shards: list[Interval], pairs: PairFilter
) -> tuple[Flow, list[int]]:
    """The shards' rows, which Spark keeps for the survey and the search, and the bytes of each shard."""

    def step(blocks: Iterator[Baskets], checksums: list[int]) -> Parcels:
        # Spark runs nothing on an empty frame, and the root is to be reported even if it has no classes.
        for number, rows in chain([(0, NO_ROWS)], spread(blocks, root, shards, pairs)):
            yield Parcel(0, rows.replace_schema_metadata({"shard": str(number)}), number)

    pieces = encoded.keep(scanner.through(step).pieces(len(shards)))
    with own_errors():
        summed = pieces.where(F.col("offset") == 0).groupBy("key").agg(F.sum("size").alias("size")).collect()
    sizes = {row.key: row.size for row in summed}
    return Flow(pieces), [sizes.get(key, 0) for key in partition_keys(len(shards)).tolist()]
