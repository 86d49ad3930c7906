"""Scan the input once, keep it in Spark as blocks with their groups, and measure each group."""

import pickle
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparkfcil.baskets import BasketBlock
from sparkfcil.executors import Batches, deal
from sparkfcil.groups.blocks import GroupedBlock
from sparkfcil.groups.columns import result_columns
from sparkfcil.groups.keys import distinct_groups, key_texts, refuse_too_many
from sparkfcil.inputs.source import BasketSource, Decoder
from sparkfcil.miner.encoding import counted
from sparkfcil.miner.warmup import compile_in_background
from sparkfcil.parcels import Flow, Parcel, Parcels, collected
from sparkfcil.pipeline.census import Census
from sparkfcil.pipeline.encode import scanned

BLOCK, SIZES, CENSUS = range(3)

# N; the items and rows that a task would hold; and the sum of every basket's number of subsets.
_FIGURES = ("baskets", "entries", "subsets")


@dataclass(frozen=True)
class Scanned:
    """A group's number is its position in these arrays."""

    census: Census  # of all groups together
    keys: pa.Array
    values: pa.RecordBatch  # the group columns, as a result names them
    baskets: np.ndarray
    entries: np.ndarray
    subsets: np.ndarray
    _pieces: DataFrame

    def divided(self, part_of: np.ndarray) -> Flow:
        """Parcels of `GroupedBlock`s, each addressed to the part of its groups."""
        keys = self.keys

        def divide(blocks: Parcels) -> Parcels:
            for block in blocks:
                for part, baskets in GroupedBlock.of(block.batch).divided(keys, part_of):
                    yield Parcel(BLOCK, baskets.batch(), part)

        return Flow(self._pieces.where(F.col("kind") == BLOCK)).then(divide)


@contextmanager
def scanning(source: BasketSource) -> Iterator[Scanned]:
    """Spark keeps the blocks until the end of the `with`."""
    with ExitStack() as held:
        pieces = scanned(source.frame, partial(_scan, source.decode), held)
        # Every partition may hold every group, so their sizes are added up before they reach the driver.
        summed = Flow(deal(pieces.where(F.col("kind") != BLOCK), 1)).then(_add_up).pieces()
        found = {kind: batch for kind, batch, _ in collected(summed)}
        census = _census_of(found[CENSUS]) if found else Census()
        census.require_some("baskets", source.label)
        sizes = found[SIZES].sort_by("key")
        values = pa.record_batch(sizes["values"].flatten(), schema=result_columns(source.group_schema))
        baskets, entries, subsets = (sizes[name].to_numpy() for name in _FIGURES)
        yield Scanned(census, sizes["key"], values, baskets, entries, subsets, pieces)


def _scan(decode: Decoder, batches: Batches) -> Parcels:
    compile_in_background()
    census, sizes = Census(), _Sizes()
    for block in filter(len, decode(batches, census.dropped)):
        block, _ = counted(block, census.dropped)
        census.add(Census.of(block))
        groups, values = distinct_groups(block.groups)
        measured = _measured(block, groups, values)
        sizes.add(measured)
        yield Parcel(BLOCK, GroupedBlock(block, groups, measured["key"]).batch())
    yield from sizes.parcels(census)


def _measured(block: BasketBlock, groups: np.ndarray, values: pa.RecordBatch) -> pa.RecordBatch:
    lengths, weights = np.diff(block.offsets), np.ones(len(block), np.int64)
    weights = weights if block.weights is None else block.weights
    figures = (weights, lengths + 1, weights * np.exp2(np.minimum(lengths, 200)))
    named = pa.StructArray.from_arrays(values.columns, [str(at) for at in range(values.num_columns)])
    sums = {name: _sums(groups, each, len(values)) for name, each in zip(_FIGURES, figures, strict=True)}
    return pa.record_batch({"key": key_texts(values), "values": named} | sums)


def _add_up(parcels: Parcels) -> Parcels:
    census, sizes = Census(), _Sizes()
    for kind, batch, _ in parcels:
        if kind == SIZES:
            sizes.add(batch)
        else:
            census.add(_census_of(batch))
    return sizes.parcels(census)


def _census_of(batch: pa.RecordBatch) -> Census:
    return pickle.loads(batch["census"][0].as_py())


class _Sizes:
    """Batches of `_measured`, added up by group."""

    def __init__(self) -> None:
        self._held: list[pa.RecordBatch] = []
        self._rows = 0

    def add(self, measured: pa.RecordBatch) -> None:
        self._held.append(measured)
        self._rows += len(measured)
        if self._rows > 2 * len(self._held[0]) + 100_000:
            self._held = [self._summed()]
            self._rows = len(self._held[0])

    def parcels(self, census: Census) -> Parcels:
        if self._held:
            yield Parcel(SIZES, self._summed())
        yield Parcel(CENSUS, pa.record_batch({"census": [pickle.dumps(census)]}))

    def _summed(self) -> pa.RecordBatch:
        held = pa.Table.from_batches(self._held).combine_chunks().to_batches()[0]
        groups, keys = distinct_groups(held.select(["key"]))
        refuse_too_many(len(keys))
        values = held["values"].take(np.unique(groups, return_index=True)[1])
        sums = {name: _sums(groups, held[name].to_numpy(), len(keys)) for name in _FIGURES}
        return pa.record_batch({"key": keys["key"], "values": values} | sums)


def _sums(groups: np.ndarray, amounts: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros(count, amounts.dtype)
    np.add.at(sums, groups, amounts)
    return sums
