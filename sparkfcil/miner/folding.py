"""Folding single faces by target: all of a closed itemset's become one word."""

import numpy as np

from sparkfcil.kernels.lattice import faces
from sparkfcil.miner.arrays import pooled, read_only

FOLD_AT_ONCE = 1 << 18  # so that room is made for the targets that turn up, not for every face
FAST_GROWTH_UNTIL = 3_000_000


def empty_table(entries: int) -> faces.Table:
    """A table that is at most 60% full with this many entries."""
    bits = max(4, int(entries / 0.6).bit_length())
    pairs = pooled(2 << bits, np.int64)
    pairs.fill(0)
    return faces.Table(pairs, bits)


class SingleFaces:
    def __init__(self, expected: int = 0) -> None:
        self.table = empty_table(expected)
        self.targets = 0

    def add(self, targets: np.ndarray, words: np.ndarray) -> None:
        targets, words = read_only(targets, np.int64), read_only(words, np.int64)
        for start in range(0, len(targets), FOLD_AT_ONCE):
            part = slice(start, start + FOLD_AT_ONCE)
            self.reserve(self.targets + len(targets[part]))
            self.targets += faces.fold(self.table, targets[part], words[part])

    def clear(self) -> None:
        self.table.pairs.fill(0)
        self.targets = 0

    def reserve(self, entries: int) -> None:
        if entries > 0.6 * (1 << self.table.bits):
            folded = self.folded()
            # Growing costs as much as folding, so a small table grows fourfold.
            self.table = empty_table(2 * entries if entries < FAST_GROWTH_UNTIL else entries)
            faces.fold(self.table, *folded)

    def folded(self) -> tuple[np.ndarray, np.ndarray]:
        targets, words = pooled(self.targets + 1, np.int64), pooled(self.targets + 1, np.int64)
        count = faces.unload(self.table.pairs, targets, words)
        return read_only(targets[:count], np.int64), read_only(words[:count], np.int64)
