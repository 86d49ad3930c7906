"""Projecting a database that is too large for one task onto its shards."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa

from sparkfcil.kernels.counting import spreading
from sparkfcil.kernels.counting.baskets import Baskets, count_hashed_pairs
from sparkfcil.miner.arrays import lists_from, narrowed, split_by
from sparkfcil.miner.root import Interval, Root, Top

TABLE_ROWS = 1 << 20
ITEMS_PER_ROW = 12  # room in the table
LEAST_PAIR_BITS, MOST_PAIR_BITS = 12, 23

NO_ROWS = pa.record_batch([[], []], pa.schema({"items": pa.list_(pa.uint8()), "weight": pa.int32()}))


@dataclass(frozen=True)
class PairFilter:
    """Tells the pairs of ranks that cannot be frequent, by counters that pairs share (Park, Chen and Yu)."""

    keys: np.ndarray
    size: int  # counters
    bits: np.ndarray

    @classmethod
    def passing_all(cls, items: int) -> "PairFilter":
        return cls(np.zeros(items, np.int32), 1, np.ones(1, np.uint8))

    @classmethod
    def uncounted(cls, items: int, pairs: float, min_count: int) -> "PairFilter | None":
        """None if the `pairs` in all baskets would bring most counters up to the count."""
        needed = math.log2(max(pairs / min_count, 1))
        if needed > MOST_PAIR_BITS - 1:
            return None
        size = 1 << min(max(round(needed) + 5, LEAST_PAIR_BITS), MOST_PAIR_BITS)
        keys = np.random.default_rng(0).integers(size, size=items, dtype=np.int32)
        return cls(keys, size, np.zeros(0, np.uint8))

    def count(self, baskets: Baskets, counts: np.ndarray) -> None:
        count_hashed_pairs(baskets, self.keys, np.empty(len(self.keys), np.int32), counts)

    def passing(self, slots: np.ndarray) -> "PairFilter":
        passes = np.zeros(self.size, bool)
        passes[slots] = True
        return PairFilter(self.keys, self.size, np.packbits(passes, bitorder="little"))


def shards_of(tops: Sequence[Top], budget: int) -> list[Interval]:
    """Runs of classes with at most `budget` baskets. The root has one even if it has no classes."""
    shards = []
    for top in tops:
        filled, starts = np.append(0, np.cumsum(top.class_freq)), [0]
        while starts[-1] < top.light:
            starts.append(int(np.searchsorted(filled, filled[starts[-1]] + budget, "right")) - 1)
        shards += [Interval.of_classes(*run, None if top is tops[0] else top) for run in pairwise(starts)]
        shards = shards or [Interval.of_classes(0, 0)]
    return shards


def spread(
    blocks: Iterable[Baskets], root: Root, shards: Sequence[Interval], pairs: PairFilter
) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Shard numbers, each with some of its rows: `items`, as indexes of its top's extensions, and `weight`.

    The shards of one top must be neighbours.
    """
    tops = [(top, list(same)) for top, same in groupby(enumerate(shards), lambda each: root.top_of(each[1]))]
    table = _new_table(len(root.classes), ITEMS_PER_ROW * TABLE_ROWS)
    for baskets in blocks:
        holders = {-1: np.arange(len(baskets.weights))}
        for top, its_shards in tops:
            view = _view(root, top, its_shards, pairs)
            rarest = int(np.argmax(view.index_of == spreading.IN_TOP)) if view.required else -1
            if rarest not in holders:
                entries = np.flatnonzero(baskets.items == rarest)
                holders[rarest] = np.searchsorted(baskets.offsets, entries, "right") - 1
            members, position = holders[rarest], 0
            while (position := spreading.spread(baskets, members, position, view, table)) < len(members):
                if table.rows[0]:
                    yield from _emptied(table, len(shards))
                else:  # one basket alone did not fit
                    table = _new_table(len(root.classes), 2 * len(table.items))
    yield from _emptied(table, len(shards))


def _view(root: Root, top: Top, shards: list[tuple[int, Interval]], pairs: PairFilter) -> spreading.View:
    ranks, own = root.class_of_code[top.extensions], root.class_of_code[top.items]
    index_of, shard_of = np.full(len(root.classes), -1, np.int32), np.full(len(ranks), -1, np.int32)
    index_of[ranks], index_of[own[own >= 0]] = np.arange(len(ranks)), spreading.IN_TOP
    for number, shard in shards:
        shard_of[slice(*top.indexes(shard.classes))] = number
    return spreading.View(index_of, int((own >= 0).sum()), shard_of, pairs.keys[ranks], pairs.bits)


def _new_table(longest: int, items: int) -> spreading.Table:
    rows = items // ITEMS_PER_ROW
    bits = (2 * rows - 1).bit_length()
    return spreading.Table(
        rows=np.zeros(1, np.int64),
        offsets=np.zeros(rows + 1, np.int32),
        items=np.empty(items, np.int32),
        weights=np.empty(rows, np.int32),
        shards=np.empty(rows, np.int32),
        slots=np.zeros(1 << bits, np.int32),
        bits=bits,
        basket=np.empty(longest + 1, np.int32),
        partners=np.empty(64, np.int64),
    )


def _emptied(table: spreading.Table, shards: int) -> Iterator[tuple[int, pa.RecordBatch]]:
    rows = table.rows[0]
    items = narrowed(table.items[: table.offsets[rows]], len(table.basket))
    batch = pa.record_batch({"items": lists_from(table.offsets, items, rows), "weight": table.weights[:rows]})
    yield from split_by(batch, table.shards[:rows], shards)
    table.rows[0] = 0
    table.slots.fill(0)
