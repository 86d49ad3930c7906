"""Stage 1: scan the input once, and keep its customers in Spark as compact integer blocks.

To the lattice's encoder each customer is one basket, so it counts the customers of every item.
"""

import pickle
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import cast

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import functions as F

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches, map_batches
from sparkfcil.inputs.sequences.source import SequenceSource
from sparkfcil.inputs.source import BasketSource, Decoder
from sparkfcil.miner.encoding import summed_counts
from sparkfcil.parcels import PIECES, Parcel, Parcels, collected, packed
from sparkfcil.pipeline.census import Census
from sparkfcil.pipeline.encode import BLOCK, CENSUS, FEW_COUNTS, Encoded, _scan
from sparkfcil.sequences.customers import CountedBlock

SIZES = FEW_COUNTS + 1


@dataclass(frozen=True)
class EncodedCustomers:
    purchases: Encoded  # its blocks are parcels for `CountedBlock.from_batch`
    visits: int
    entries: int  # items in those visits


@contextmanager
def encoding(source: SequenceSource) -> Iterator[EncodedCustomers]:
    """Spark keeps the blocks until the end of the `with`."""
    decode, run = source.decode, uuid.uuid4()

    def scan(batches: Batches) -> Parcels:
        waiting: deque[CountedBlock] = deque()
        sizes = {"visits": 0, "entries": 0}

        def purchases(batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
            for visits in filter(len, decode(batches, tally)):
                block, baskets = CountedBlock.of(visits, tally)
                waiting.append(block)
                sizes["visits"] += len(block.times)
                sizes["entries"] += len(block.codes)
                yield baskets

        for parcel in _scan(purchases, run, batches):
            yield Parcel(BLOCK, waiting.popleft().batch()) if parcel.kind == BLOCK else parcel
        yield Parcel(SIZES, pa.RecordBatch.from_pylist([sizes]))

    pieces = map_batches(source.frame, lambda batches: packed(scan(batches)), PIECES)
    with ExitStack() as held:
        held.callback(pieces.persist(StorageLevel.MEMORY_AND_DISK).unpersist)
        parcels = collected(pieces.where(F.col("kind") >= CENSUS))
        reports, sizes = (
            [batch.to_pylist()[0] for kind, batch, _ in parcels if kind == wanted]
            for wanted in (CENSUS, SIZES)
        )
        census = Census()
        for report in reports:
            census.add(pickle.loads(report["census"]))
        if not census.baskets:
            dropped = ", ".join(f"{count:,} {reason}" for reason, count in census.dropped.items())
            remedy = f"Dropped: {dropped}. Check the reading options." if dropped else "It holds no rows."
            raise InputError(f"There are no customers in {source.label}. {remedy}")
        counts = None
        if all(report["has_few_counts"] for report in reports):
            counts = summed_counts(pa.table(batch) for kind, batch, _ in parcels if kind == FEW_COUNTS)
        baskets = BasketSource(source.frame, cast(Decoder, decode), source.item_type, names=source.names)
        visits, entries = (sum(part[name] for part in sizes) for name in ("visits", "entries"))
        yield EncodedCustomers(Encoded(baskets, census, pieces, counts, held), visits, entries)
