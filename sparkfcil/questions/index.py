"""Finds closures in one partition of closed itemsets, by a superset bit vector (DSBV) for each item."""

import numpy as np

from sparkfcil.kernels.questions import supersets
from sparkfcil.kernels.questions.supersets import STRIDE, Vectors
from sparkfcil.miner.arrays import pooled, read_only

# What to aim at. Any number of rows works, but the vectors of dense data then outgrow the cache.
PARTITION_ROWS = 1_000_000

# A vector is dense when one word in this many is non-zero. So no item of any row costs over 128 bytes.
DENSE_FROM = 16


class ClosureIndex:
    """Row i holds the item codes `codes[offsets[i]:offsets[i + 1]]`, each below `item_count`.

    Memory follows the items in the rows, and not the rows times `item_count`.
    """

    def __init__(self, offsets: np.ndarray, codes: np.ndarray, freq: np.ndarray, item_count: int) -> None:
        offsets, codes = read_only(offsets, np.int64), read_only(codes, np.int32)
        order = np.argsort(-np.asarray(freq, np.int64), kind="stable")
        first, filled = np.full(item_count, -1, np.int64), np.zeros(item_count, np.int64)
        supersets.survey(offsets, codes, order, first, filled)
        width = -(-len(order) // (64 * STRIDE)) * STRIDE
        trimmed = first - first % STRIDE
        dense = (filled > 0) & (filled * DENSE_FROM >= width - trimmed)
        sparse_sizes, dense_sizes = np.where(dense, 0, filled), np.where(dense, width - trimmed, 0)
        sparse_words = -(-int(sparse_sizes.sum()) // STRIDE) * STRIDE
        sparse_start = np.cumsum(sparse_sizes) - sparse_sizes
        dense_start = sparse_words + np.cumsum(dense_sizes) - dense_sizes - trimmed
        words = pooled(sparse_words + int(dense_sizes.sum()), np.int64)
        words[:] = 0
        rows_with = np.bincount(codes[offsets[0] : offsets[-1]], minlength=item_count)
        rarity = np.where(dense, 1 << 30, 0) + np.minimum(rows_with, (1 << 30) - 1)
        self._vectors = Vectors(
            rarity=rarity << 32 | np.arange(item_count),
            first=first,
            start=np.where(dense, dense_start, sparse_start),
            end=np.where(dense, -1, sparse_start),
            places=np.zeros(sparse_words, np.int32),
            words=words,
            width=width,
        )
        supersets.set_bits(offsets, codes, order, self._vectors)
        self._row_of_bit = np.append(order, -1)

    def closure_rows(self, offsets: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """For each itemset the row of its most frequent superset, the first among equals, or -1.

        Its codes may come in any order, and may repeat. The code -1 is an item that no row holds.
        """
        offsets, codes = read_only(offsets, np.int64), read_only(codes, np.int32)
        bits = np.empty(len(offsets) - 1, np.int64)
        scratch = np.empty((2, np.diff(offsets).max(initial=0)), np.int64)
        supersets.first_common_bits(self._vectors, offsets, codes, scratch, bits)
        return self._row_of_bit[bits]
