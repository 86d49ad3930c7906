"""Counting and listing the frequent itemsets that one partition of a lattice stands for."""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sparkfcil.kernels.questions import expansion
from sparkfcil.kernels.questions.expansion import Classes, Cubes, Decisions
from sparkfcil.miner.arrays import lists_from, read_only

BATCH_ROWS = 1 << 17
ITEMS_PER_ROW = 12

# Counts stop here, far above any limit.
COUNTLESS = 1 << 128


def subset_count(items: int, most: int) -> int:
    """How many subsets have at most `most` items, the empty one included."""
    count = 0
    for size in range(min(items, most) + 1):
        count += math.comb(items, size)
        if count >= COUNTLESS:
            return COUNTLESS
    return count


class Expansion:
    """Each row is a closed itemset or a generator, in any order. `ids` ties a generator to its closure."""

    def __init__(
        self,
        ids: np.ndarray,
        is_closed: np.ndarray,
        offsets: np.ndarray,
        codes: np.ndarray,
        *,
        max_length: int,
        batch_rows: int = BATCH_ROWS,
    ) -> None:
        closed, generators = np.flatnonzero(is_closed), np.flatnonzero(~is_closed)
        closed, generators = closed[np.argsort(ids[closed])], generators[np.argsort(ids[generators])]
        starts = np.append(np.searchsorted(ids[generators], ids[closed]), len(generators))
        lists = read_only(offsets, np.int64), read_only(codes, np.int32)
        self._classes = Classes(*lists, closed, starts, generators)
        self._longest = int(np.diff(offsets).max(initial=0))
        self._max_length, self._batch_rows = min(max_length, self._longest), batch_rows

    def counts(self) -> Iterator[int]:
        """Numbers that add up to the number of itemsets. They come one by one, so a limit can stop early."""
        for cubes in self._cubes():
            optional = np.diff(cubes.offsets) - cubes.required
            shapes, repeats = np.unique(optional << 32 | cubes.required, return_counts=True)
            for shape, repeat in zip(shapes.tolist(), repeats.tolist(), strict=True):
                items, required = divmod(shape, 1 << 32)
                yield repeat * (subset_count(items, self._max_length - required) - (not required))

    def itemsets(self) -> Iterator[tuple[pa.ListArray, np.ndarray]]:
        """Bounded batches of code lists, with the row of each one's closed itemset."""
        picked = np.empty(self._longest, np.int64)
        for cubes in self._cubes():
            position = np.zeros(2, np.int64)
            while position[0] < len(cubes.origin):
                offsets, codes = self._new_lists(np.int32)
                origin = np.empty(self._batch_rows, np.int64)
                if count := expansion.expand(
                    cubes, self._max_length, position, picked, offsets, codes, origin
                ):
                    yield lists_from(offsets, codes, count), self._classes.closed[origin[:count]]

    def _cubes(self) -> Iterator[Cubes]:
        """Each batch is valid until the next one."""
        path = Decisions(
            role=np.zeros(self._classes.codes.max(initial=0) + 1, np.int8),
            item=np.empty(self._longest, np.int64),
            possible=np.empty(self._longest, np.int64),
            position=np.zeros(2, np.int64),
        )
        required, origin = np.empty((2, self._batch_rows), np.int64)
        offsets, codes = self._new_lists(np.int64)
        cubes = Cubes(offsets, codes, required, origin)
        while count := expansion.cut_cubes(self._classes, path, self._max_length, cubes):
            yield Cubes(offsets[: count + 1], codes, required[:count], origin[:count])

    def _new_lists(self, offset_type: type) -> tuple[np.ndarray, np.ndarray]:
        codes = np.empty(self._batch_rows * ITEMS_PER_ROW + self._longest, np.int32)
        return np.zeros(self._batch_rows + 1, offset_type), codes
