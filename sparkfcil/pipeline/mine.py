"""Stage 3: search each task's interval, and address what it finds to the bucket of its id."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa

from sparkfcil.limits import RowLimit
from sparkfcil.miner.arrays import narrowed, taken
from sparkfcil.miner.encoding import Rows
from sparkfcil.miner.folding import SingleFaces
from sparkfcil.miner.labelling import items_batch
from sparkfcil.miner.root import Interval, Root
from sparkfcil.miner.search import Searcher
from sparkfcil.parcels import Flow, Parcel, Parcels
from sparkfcil.pipeline.encode import Encoded
from sparkfcil.pipeline.plan import Plan
from sparkfcil.pipeline.project import run_on_classes

CLOSED, SINGLE_FACES, WIDE_FACES, ITEMS = range(4)

# Edges are folded by target before the shuffle. This many targets take 130 MB.
MOST_FOLDED = 4_000_000


def mined(encoded: Encoded, root: Root, plan: Plan, max_rows: int) -> Flow:
    """One partition for each bucket, holding its closed itemsets and every edge that enters them."""
    buckets = plan.buckets
    # A task's edges also lead to the itemsets of others.
    targets = int(min(MOST_FOLDED, plan.estimate.closed, 2 * plan.estimate.closed / len(plan.tasks)))

    def search(interval: Interval, rows: list[Rows]) -> Parcels:
        searcher, singles, limit = Searcher(root, rows, interval), SingleFaces(targets), RowLimit(max_rows)
        rows.clear()
        if not interval.start:
            yield Parcel(ITEMS, items_batch(root))
        for found in searcher.found():
            limit.add(found.rows)
            yield from _by_bucket(CLOSED, found.closed, buckets)
            yield from _by_bucket(WIDE_FACES, found.wide, buckets)
            singles.add(found.single_targets, found.single_faces)
            if singles.targets > MOST_FOLDED:
                yield from _folded(singles, buckets)
                singles.clear()
        yield from _folded(singles, buckets)

    found = run_on_classes(encoded, root, plan.tasks, search)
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
    bucket = narrowed(low_halves * buckets >> 32, buckets)
    order = np.argsort(bucket, kind="stable")
    ends = np.searchsorted(bucket[order], np.arange(buckets + 1))
    for to, (start, end) in enumerate(pairwise(ends)):
        if start < end:
            yield Parcel(kind, taken(batch, order[start:end]), to)
