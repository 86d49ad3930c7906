"""Baskets over the ranks of their frequent items, and the hashed count of their pairs."""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel, short_loop_kernel


class Baskets(NamedTuple):
    offsets: np.ndarray
    items: np.ndarray
    weights: np.ndarray


@kernel
def rank_items(offsets: np.ndarray, codes: np.ndarray, rank_of: np.ndarray, ranked: Baskets) -> None:
    """Codes whose rank is -1 are left out."""
    starts, given, ranks, into = bare(offsets), bare(codes), bare(rank_of), bare(ranked)
    kept = into.offsets[0] = 0
    for basket in range(len(offsets) - 1):
        for at in range(starts[basket], starts[basket + 1]):
            rank = ranks[given[at]]
            into.items[kept] = rank
            kept += rank >= 0
        into.offsets[basket + 1] = kept


@short_loop_kernel
def count_hashed_pairs(given: Baskets, item_keys: np.ndarray, scratch: np.ndarray, into: np.ndarray) -> None:
    """A pair's counter is the XOR of its items' keys. Pairs share counters, so a count is an upper bound."""
    baskets, keys, held, counts = bare(given), bare(item_keys), bare(scratch), bare(into)
    for basket in range(len(given.weights)):
        start, weight = baskets.offsets[basket], baskets.weights[basket]
        for length in range(baskets.offsets[basket + 1] - start):
            key = held[length] = keys[baskets.items[start + length]]
            for other in range(length):
                counts[key ^ held[other]] += weight
