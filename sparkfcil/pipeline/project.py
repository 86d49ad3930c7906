"""Splitting the database by prefix class: each task gets only the baskets that its classes lie in."""

from collections.abc import Callable, Sequence

import pyarrow as pa

from sparkfcil.miner.arrays import narrowed
from sparkfcil.miner.encoding import Rows, project
from sparkfcil.miner.root import Interval, Root
from sparkfcil.parcels import Flow, Parcel, Parcels
from sparkfcil.pipeline.encode import Encoded, block_of

Task = Callable[[Interval, list[Rows]], Parcels]


def run_on_classes(encoded: Encoded, root: Root, intervals: Sequence[Interval], task: Task) -> Flow:
    """Run `task` once for each interval, in a partition of its own."""

    def deal_rows(blocks: Parcels) -> Parcels:
        for block in blocks:
            for to, rows in enumerate(project(*block_of(block), root, [each.classes for each in intervals])):
                if rows.count:
                    ints = rows.ints if len(intervals) == 1 else narrowed(rows.ints, rows.ints.max())
                    about = {"task": str(to), "count": str(rows.count), "checksum": str(rows.checksum)}
                    yield Parcel(0, pa.record_batch({"ints": ints}, metadata=about), to)

    def run(parcels: Parcels) -> Parcels:
        # Not the partition's own number, which would change inside a caller's union.
        rows, number = [], 0
        for _, batch, _ in parcels:
            about = batch.schema.metadata
            number = int(about[b"task"])
            rows.append(Rows(int(about[b"count"]), batch["ints"].to_numpy(), int(about[b"checksum"])))
        return task(intervals[number], rows)

    rows = encoded.blocks.then(deal_rows)
    return (rows.gathered() if len(intervals) == 1 else rows.dealt(len(intervals))).then(run)
