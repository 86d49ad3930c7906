"""Stage 3: search each task's interval, and address what it finds to the bucket of its id."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sparkfcil.limits import RowLimit
from sparkfcil.miner.arrays import split_by
from sparkfcil.miner.encoding import Rows
from sparkfcil.miner.folding import SingleFaces
from sparkfcil.miner.labelling import items_batch
from sparkfcil.miner.root import Interval, Root
from sparkfcil.miner.search import Searcher
from sparkfcil.miner.trunk import Trunk
from sparkfcil.parcels import Flow, Parcel, Parcels
from sparkfcil.pipeline.encode import Encoded
from sparkfcil.pipeline.plan import Plan

CLOSED, SINGLE_FACES, WIDE_FACES, ITEMS = range(4)

# Edges are folded by target before the shuffle. This many targets take 130 MB.
MOST_FOLDED = 4_000_000


def mined(encoded: Encoded, root: Root, plan: Plan, max_rows: int) -> Flow:
    """One partition for each bucket, holding its closed itemsets and every edge that enters them."""
    buckets = plan.buckets
    # A task's edges also lead to the itemsets of others.
    parts = sum(map(len, plan.tasks))
    targets = int(min(MOST_FOLDED, plan.estimate.closed, 2 * plan.estimate.closed / parts))
    trunk = Trunk(root, plan.database.tops) if len(plan.database.tops) > 1 else None

    def with_trunk_edges(closed: pa.RecordBatch) -> Parcels:
        yield from _by_bucket(CLOSED, closed, buckets)
        if trunk:
            yield from _by_bucket(WIDE_FACES, trunk.faces_into(closed), buckets)

    def search(interval: Interval, rows: list[Rows]) -> Parcels:
        searcher, singles, limit = Searcher(root, rows, interval), SingleFaces(targets), RowLimit(max_rows)
        rows.clear()
        if not interval.start:
            yield Parcel(ITEMS, items_batch(root))
            if trunk:
                yield from with_trunk_edges(trunk.closed)
        for found in searcher.found():
            limit.add(found.rows)
            yield from with_trunk_edges(found.closed)
            yield from _by_bucket(WIDE_FACES, found.wide, buckets)
            singles.add(found.single_targets, found.single_faces)
            if singles.targets > MOST_FOLDED:
                yield from _folded(singles, buckets)
                singles.clear()
        yield from _folded(singles, buckets)

    found = plan.database.run(plan.tasks, search)
    return found if len(plan.tasks) == buckets == 1 else found.dealt(buckets)


def _folded(singles: SingleFaces, buckets: int) -> Parcels:
    targets, words = singles.folded()
    folded, at_once = pa.record_batch({"id": targets, "word": words}), 4096 * max(buckets, 64)
    for start in range(0, len(folded), at_once):
        yield from _by_bucket(SINGLE_FACES, folded[start : start + at_once], buckets)


def _by_bucket(kind: int, batch: pa.RecordBatch, buckets: int) -> Iterator[Parcel]:
    if buckets == 1:
        yield Parcel(kind, batch)
        return
    low_halves = batch["id"].to_numpy().view(np.uint64) & 0xFFFFFFFF
    for to, part in split_by(batch, low_halves * buckets >> 32, buckets):
        yield Parcel(kind, part, to)
