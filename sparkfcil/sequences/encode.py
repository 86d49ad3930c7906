"""Stage 1: scan the input once, and keep its customers in Spark as compact integer blocks.

To the lattice's encoder each customer is one basket, so it counts the customers of every item.
"""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.executors import Batches
from sparkfcil.inputs.sequences.source import SequenceSource
from sparkfcil.inputs.source import BasketSource
from sparkfcil.pipeline import encode
from sparkfcil.pipeline.encode import Encoded
from sparkfcil.sequences.customers import CountedBlock


@dataclass(frozen=True)
class EncodedCustomers:
    purchases: Encoded  # its blocks are parcels for `CountedBlock.from_batch`
    visits: int
    entries: int  # items in those visits


@contextmanager
def encoding(source: SequenceSource) -> Iterator[EncodedCustomers]:
    """Spark keeps the blocks until the end of the `with`."""
    decode, waiting = source.decode, deque[CountedBlock]()

    def purchases(batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
        for visits in filter(len, decode(batches, tally)):
            block, baskets = CountedBlock.of(visits, tally)
            waiting.append(block)
            yield baskets

    def store(totals: Counter[str]) -> pa.RecordBatch:
        block = waiting.popleft()
        totals.update(visits=len(block.times), entries=len(block.codes))
        return block.batch()

    baskets = BasketSource(source.frame, purchases, source.item_type, label=source.label, names=source.names)
    with encode.encoding(baskets, store=store, noun="customers") as encoded:
        yield EncodedCustomers(encoded, encoded.census.totals["visits"], encoded.census.totals["entries"])
