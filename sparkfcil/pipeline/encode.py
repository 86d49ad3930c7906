"""Stage 1: scan the input once, keep it in Spark as compact integer blocks, and count its items."""

import pickle
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparkfcil.baskets import BasketBlock
from sparkfcil.executors import Batches, collected_table, map_batches
from sparkfcil.inputs.source import BasketSource, Decoder
from sparkfcil.items import Vocabulary
from sparkfcil.keeping import kept_until
from sparkfcil.miner.arrays import narrowed
from sparkfcil.miner.encoding import counted, summed_counts
from sparkfcil.miner.root import Root
from sparkfcil.miner.warmup import compile_in_background
from sparkfcil.parcels import PIECES, Flow, Parcel, Parcels, collected, packed, unpacked
from sparkfcil.pipeline.census import Census

BLOCK, COUNTS, CENSUS, FEW_COUNTS = range(4)

# Gives the batch to keep for the block that was decoded last, and may add to `Census.totals`.
Store = Callable[[Counter[str]], pa.RecordBatch]

# Up to here the driver adds up the item counts itself, which saves a job.
FEW_PARTITIONS, FEW_ITEMS = 8, 200_000


@dataclass(frozen=True)
class Encoded:
    source: BasketSource
    census: Census
    _pieces: DataFrame
    _few_counts: pa.Table | None
    _held: ExitStack

    def keep(self, frame: DataFrame) -> DataFrame:
        """Have Spark keep a frame for as long as the blocks."""
        return kept_until(self._held, frame)

    @property
    def blocks(self) -> Flow:
        """Parcels for `block_of`."""
        return Flow(self._pieces.where(F.col("kind") == BLOCK))

    def item_counts(self) -> DataFrame:
        """`item` and `freq` of every item."""
        schema = pa.schema([("item", self.source.item_type), ("freq", pa.int64())])
        parcels = self._pieces.where(F.col("kind").isin(COUNTS, FEW_COUNTS))
        counts = map_batches(parcels, lambda batches: (parcel.batch for parcel in unpacked(batches)), schema)
        return counts.groupBy("item").agg(F.sum("freq").alias("freq"))

    def root(self, min_count: int) -> Root:
        if self._few_counts is not None and self.source.names is None:
            frequent = self._few_counts.filter(pc.field("freq") >= min(min_count, 2**62))
        else:
            frame = self.item_counts().where(F.col("freq") >= min(min_count, 2**62))
            if self.source.names is not None:
                frame = frame.join(self.source.names, "item", "left")
            frequent = collected_table(frame)
        labels = frequent["item"].cast(self.source.item_type).combine_chunks()
        names = None
        if self.source.names is not None:
            names = pc.coalesce(frequent["name"].cast(pa.string()).combine_chunks(), labels.cast(pa.string()))
        vocabulary = Vocabulary.sorted(labels, frequent["freq"].to_numpy().astype(np.int64), names)
        return Root(vocabulary, self.census.baskets, min_count)

    def item_count(self) -> int:
        return self.item_counts().count() if self._few_counts is None else len(self._few_counts)

    def best_freq(self) -> int:
        """The freq of the most frequent item."""
        if self._few_counts is not None:
            return pc.max(self._few_counts["freq"]).as_py() or 0
        return self.item_counts().agg(F.max("freq")).collect()[0][0] or 0


def scanned(frame: DataFrame, scan: Callable[[Batches], Parcels], held: ExitStack) -> DataFrame:
    """The parcels of a scan of the input, which Spark keeps until `held` closes."""

    def run(this_run: uuid.UUID, batches: Batches) -> Batches:
        return packed(scan(batches))

    # Spark would serve an equal plan from its cache, even if the files have changed since.
    return kept_until(held, map_batches(frame, partial(run, uuid.uuid4()), PIECES))


@contextmanager
def encoding(source: BasketSource, *, store: Store | None = None, noun: str = "baskets") -> Iterator[Encoded]:
    """Spark keeps the blocks until the end of the `with`. `store` may keep something else in their place."""
    with ExitStack() as held:
        pieces = scanned(source.frame, partial(_scan, source.decode, store), held)
        census, counts, all_counted = Census(), [], True
        for kind, batch, _ in collected(pieces.where(F.col("kind") >= CENSUS)):
            if kind == CENSUS:
                census.add(pickle.loads(batch["census"][0].as_py()))
                all_counted &= batch["has_few_counts"][0].as_py()
            else:
                counts.append(pa.table(batch))
        census.require_some(noun, source.label)
        yield Encoded(source, census, pieces, summed_counts(counts) if all_counted else None, held)


def _scan(decode: Decoder, store: Store | None, batches: Batches) -> Parcels:
    if store is None:
        compile_in_background()
    census, counts, held = Census(), [], 0
    for block in filter(len, decode(batches, census.dropped)):
        block, freq = counted(block, census.dropped)
        census.add(Census.of(block))
        yield Parcel(BLOCK, store(census.totals) if store else _block_batch(block, freq))
        counts.append(pa.table({"item": block.labels, "freq": freq}))
        held += len(freq)
        if held > 10 * FEW_ITEMS:
            yield from (Parcel(COUNTS, batch) for batch in summed_counts(counts).to_batches(FEW_ITEMS))
            counts, held = counts[:0], FEW_ITEMS + 1
    context = TaskContext.get()
    summed = summed_counts(counts) if counts else None
    few = not census.rows or (
        context is not None and context.partitionId() < FEW_PARTITIONS and held <= FEW_ITEMS
    )
    if summed is not None:
        for batch in summed.to_batches(FEW_ITEMS) or [pa.RecordBatch.from_pylist([], summed.schema)]:
            yield Parcel(FEW_COUNTS if few else COUNTS, batch)
    yield Parcel(CENSUS, pa.record_batch({"census": [pickle.dumps(census)], "has_few_counts": [few]}))


def _block_batch(block: BasketBlock, freq: np.ndarray) -> pa.RecordBatch:
    lengths = np.diff(block.offsets)
    arrays = {
        "lengths": narrowed(lengths, lengths.max()),
        "codes": narrowed(block.codes, len(block.labels)),
        "labels": block.labels,
        "freq": freq,
    } | ({} if block.weights is None else {"weights": block.weights})
    return pa.record_batch({name: pa.ListArray.from_arrays([0, len(a)], a) for name, a in arrays.items()})


def block_of(parcel: Parcel) -> tuple[BasketBlock, np.ndarray]:
    """A block, and the freq of each of its labels."""
    arrays = {name: parcel.batch[name].values for name in parcel.batch.schema.names}
    offsets = np.append(0, np.cumsum(arrays["lengths"].to_numpy(), dtype=np.int64))
    weights = arrays["weights"].to_numpy() if "weights" in arrays else None
    block = BasketBlock(offsets, arrays["codes"].to_numpy(), arrays["labels"], weights)
    return block, arrays["freq"].to_numpy()
