"""Dividing a large database into shards: runs of classes whose baskets fit in one task."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from pyspark.sql import functions as F

from sparkfcil.counting.prediction import Prediction
from sparkfcil.counting.trunk import trunk_of
from sparkfcil.errors import LimitError
from sparkfcil.executors import own_errors, partition_keys
from sparkfcil.kernels.counting.baskets import Baskets
from sparkfcil.kernels.counting.spreading import LONGEST_SPLIT
from sparkfcil.limits import MAX_COPIES
from sparkfcil.miner.root import Interval, Root, Top
from sparkfcil.miner.spreading import NO_ROWS, PairFilter, shards_of, spread
from sparkfcil.parcels import Flow, Parcel, Parcels, collected
from sparkfcil.pipeline.encode import Encoded
from sparkfcil.pipeline.project import Sharded
from sparkfcil.pipeline.scans import Scanner, slots_in

FEW_ITEMS = 255  # over so few, most baskets may be copies of others
ROW_BYTES = 9  # the least that a row of a shard takes
HARMLESS_COPIES = 10**9
# Where the baskets fit one task, filtering their pairs pays only from here on.
LEAST_FILTERED_ENTRIES, LEAST_FILTERED_COUNT = 8_000_000, 50
MOST_COMMON = 4
MOST_PASSING = 0.6  # of the pairs in all baskets. No filter is made that would let more through


def sharded(encoded: Encoded, root: Root, entries_per_task: int) -> Sharded:
    """No shard has more baskets than make `entries_per_task` items, at their mean length."""
    census, whole = encoded.census, [Interval.of_classes(0, len(root.classes))]
    length = min(census.length_around_items, len(root.classes))
    fits = fits_one_task(encoded, root, entries_per_task)
    is_small = fits_one_task(encoded, root, LEAST_FILTERED_ENTRIES) or root.min_count < LEAST_FILTERED_COUNT
    pairs = None if fits and is_small else _pair_filter(encoded, root, length)
    if fits and not pairs:
        return Sharded(root, [root.top], whole, encoded.blocks)
    rows, scanner = max(1, int(entries_per_task / length)), Scanner(encoded, root, root.classes)
    partners = pairs or PairFilter.passing_all(len(root.classes))

    def spread_over(tops: list[Top], shards: list[Interval]) -> Sharded:
        flow, sizes = _spread(encoded, scanner, root, shards, partners)
        return Sharded(root, tops, shards, flow, sizes, min(ROW_BYTES * rows, entries_per_task))

    if len(root.classes) <= FEW_ITEMS and not fits:
        merged = spread_over([root.top], whole)
        if sum(merged.sizes) <= min(entries_per_task, (ROW_BYTES + length) * rows):
            return merged
        merged.baskets.frame.unpersist()
    budget = census.baskets if fits else rows * census.baskets // census.rows
    tops = trunk_of(root, min(budget, _common_freq(root)) if pairs else budget, Prediction(), scanner.scan)
    copies = sum(int(top.class_freq.sum()) for top in tops) * census.rows / census.baskets
    if copies > max(MAX_COPIES * census.entries, HARMLESS_COPIES):
        raise LimitError(
            f"The baskets are too many for one task, and so dense that each would be copied "
            f"{copies / census.rows:,.0f} times. Raise the threshold, or mine a sample."
        )
    return spread_over(tops, shards_of(tops, budget))


def fits_one_task(encoded: Encoded, root: Root, entries_per_task: int) -> bool:
    return min(encoded.census.entries, int(root.top.extension_freq.sum())) <= entries_per_task


def _common_freq(root: Root) -> int:
    """The few items above it are partners of most others, so their rows would not shrink."""
    return max(root.baskets // 8, int(root.top.extension_freq[-MOST_COMMON - 1 :][0]))


def _pair_filter(encoded: Encoded, root: Root, length: float) -> PairFilter | None:
    """None where most pairs are likely to pass."""
    shares = root.top.extension_freq / root.baskets
    # Were the items independent, an item would be frequent with those from this rank on.
    partners = np.searchsorted(shares, root.min_count / root.top.extension_freq)
    passing = shares @ np.append(np.cumsum(shares[::-1])[::-1], 0)[partners] / shares.sum() ** 2
    uncounted = PairFilter.uncounted(len(shares), shares.sum() * root.baskets * length / 2, root.min_count)
    if uncounted is None or passing > MOST_PASSING or length > LONGEST_SPLIT:
        return None
    counters = Scanner(encoded, root, root.classes).frequent_counters(uncounted.size, uncounted.count)
    return uncounted.passing(slots_in(collected(counters.pieces()))[0])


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
