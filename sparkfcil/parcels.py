"""Arrow batches that travel between tasks as opaque bytes, so that Spark never handles their rows."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from sparkfcil.executors import Batches, deal, map_batches, own_errors, partition_keys

# Spark sends Python 10,000 rows at a time, whatever their size, so a parcel is cut into small pieces.
PIECE_BYTES = 8192

PIECES = pa.schema(
    [
        ("key", pa.int32()),
        ("kind", pa.int8()),
        ("parcel", pa.int64()),
        ("size", pa.int64()),
        ("offset", pa.int64()),
        ("bytes", pa.binary()),
    ]
)


class Parcel(NamedTuple):
    kind: int
    batch: pa.RecordBatch
    to: int = 0  # the partition that it is dealt to


Parcels = Iterator[Parcel]


def packed(parcels: Parcels, partitions: int = 1) -> Batches:
    keys = partition_keys(partitions)
    for kind, batch, to in parcels:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        content, number = sink.getvalue(), secrets.randbits(63)
        for start in range(0, content.size, 512 * PIECE_BYTES):
            part = content[start : start + 512 * PIECE_BYTES]
            cuts = np.append(np.arange(0, part.size, PIECE_BYTES), part.size).astype(np.int32)
            count = len(cuts) - 1
            pieces = pa.Array.from_buffers(pa.binary(), count, [None, pa.py_buffer(cuts), part])
            same = [np.full(count, value) for value in (keys[to], kind, number, content.size)]
            yield pa.record_batch([*same, start + cuts[:-1].astype(np.int64), pieces], schema=PIECES)


def unpacked(batches: Batches) -> Parcels:
    """Pieces may come in any order."""
    contents: dict[int, np.ndarray] = {}
    missing: dict[int, int] = {}
    for batch in filter(len, batches):
        number, offset = batch["parcel"].to_numpy(), batch["offset"].to_numpy()
        pieces = batch["bytes"].cast(pa.binary())
        _, cuts, data = pieces.buffers()
        cuts = np.frombuffer(cuts, np.int32)[pieces.offset :]
        breaks = np.flatnonzero((np.diff(number) != 0) | (np.diff(offset) != PIECE_BYTES)) + 1
        for first, last in pairwise([0, *breaks, len(batch)]):
            parcel, run = number[first], np.frombuffer(data, np.uint8)[cuts[first] : cuts[last]]
            if parcel not in contents:
                missing[parcel] = batch["size"][first].as_py()
                contents[parcel] = np.empty(missing[parcel], np.uint8)
            contents[parcel][offset[first] : offset[first] + len(run)] = run
            missing[parcel] -= len(run)
            if not missing[parcel]:
                content = pa.ipc.open_stream(pa.py_buffer(contents.pop(parcel))).read_next_batch()
                yield Parcel(batch["kind"][first].as_py(), content)


def collected(frame: DataFrame) -> list[Parcel]:
    """For the few small parcels that the driver needs."""
    with own_errors():
        rows = frame.collect()
    return list(unpacked(iter([pa.RecordBatch.from_pylist([row.asDict() for row in rows], PIECES)])))


@dataclass(frozen=True)
class Flow:
    """Parcels in Spark, and the steps that each partition's are yet to go through.

    Steps with no shuffle between them run as one Python function, because every Python stage has a price.
    """

    frame: DataFrame
    steps: tuple[Callable[[Parcels], Parcels], ...] = ()

    def then(self, step: Callable[[Parcels], Parcels]) -> "Flow":
        return Flow(self.frame, (*self.steps, step))

    def runner(self) -> Callable[[Batches], Parcels]:
        """The function that takes a partition of `frame` through the steps."""
        steps = self.steps

        def run(batches: Batches) -> Parcels:
            parcels = unpacked(batches)
            for step in steps:
                parcels = step(parcels)
            return parcels

        return run

    def pieces(self, partitions: int = 1) -> DataFrame:
        run = self.runner()
        return map_batches(self.frame, lambda batches: packed(run(batches), partitions), PIECES)

    def settled(self) -> "Flow":
        """With no steps left, so that keeping its frame keeps their results."""
        return Flow(self.pieces()) if self.steps else self

    def dealt(self, partitions: int) -> "Flow":
        """Each parcel in the partition that it is addressed to."""
        return Flow(deal(self.pieces(partitions), partitions))

    def gathered(self) -> "Flow":
        """All parcels in one partition, without a shuffle. The steps so far then run there too."""
        return Flow(self.frame.coalesce(1), self.steps)
