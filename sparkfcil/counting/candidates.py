"""The candidates of one scan, and their count in a block of baskets."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.counting import tree
from sparkfcil.kernels.counting.baskets import Baskets

MOST_COUNTERS = 32_000_000  # in one scan: 256 MB in each task
DENSE = 1 / 48  # of the cells filled. Above it, bit vectors are quicker than rows


class Layer(NamedTuple):
    """Candidates of one length: row i of `prefixes` with each of `pool[first[i]:first[i] + sizes[i]]`.

    Items are ranks, and rise within a prefix.
    """

    prefixes: np.ndarray
    first: np.ndarray
    sizes: np.ndarray
    pool: np.ndarray

    @property
    def size(self) -> int:
        return int(self.sizes.sum())

    @property
    def length(self) -> int:
        return self.prefixes.shape[1] + 1

    def locate(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The prefix's row and the added item of some candidates."""
        starts = np.cumsum(self.sizes) - self.sizes
        rows = np.searchsorted(starts, positions, "right") - 1
        return rows, self.pool[self.first[rows] + positions - starts[rows]]

    def itemsets(self, positions: np.ndarray) -> np.ndarray:
        rows, items = self.locate(positions)
        return np.column_stack([self.prefixes[rows], items])

    def where(self, rows: np.ndarray | slice) -> "Layer":
        return Layer(self.prefixes[rows], self.first[rows], self.sizes[rows], self.pool)


class Counted(NamedTuple):
    """The frequent candidates of a layer."""

    positions: np.ndarray  # rising
    freq: np.ndarray


# One pass over all baskets.
Scan = Callable[["Candidates"], list[Counted]]


def sort_keys(itemsets: np.ndarray, width: int, padding: int = 0) -> np.ndarray:
    """Byte strings in the order of the rows. With the least padding, a prefix comes before what it begins."""
    words = np.full((len(itemsets), max(width, 1)), padding, ">u4")
    words[:, : itemsets.shape[1]] = itemsets + 1
    return words.view(f"S{4 * words.shape[1]}").ravel()


def run_of(keys: np.ndarray, prefixes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the sorted `keys` that begin with each prefix start and stop."""
    width = keys.itemsize // 4
    starts = np.searchsorted(keys, sort_keys(prefixes, width))
    return starts, np.searchsorted(keys, sort_keys(prefixes, width, padding=2**32 - 1), "right")


class Candidates:
    """Layers of different lengths over `items` ranks. Each candidate has a counter, in the layers' order."""

    def __init__(self, layers: Sequence[Layer], items: int) -> None:
        self.layers, self.items = list(layers), items
        self._ends = np.cumsum([layer.size for layer in layers])
        self.size = int(self._ends[-1])

    def by_layer(self, slots: np.ndarray, freq: np.ndarray) -> list[Counted]:
        """`slots` are rising counter numbers."""
        cuts = np.searchsorted(slots, self._ends[:-1])
        parts = zip(np.split(slots, cuts), np.split(freq, cuts), [0, *self._ends[:-1]], strict=True)
        return [Counted(part - start, its_freq) for part, its_freq, start in parts]

    def count(self, baskets: Baskets, counts: np.ndarray) -> None:
        """Add a block to the counters."""
        nodes, rows, entries = self._tree, len(baskets.weights), int(baskets.offsets[-1])
        depths, weighted = int(nodes.depth.max()) + 2, bool(baskets.weights.max() > 1)
        if entries > DENSE * rows * self.items and not weighted:
            by_item, by_depth = (
                np.empty(count * tree.TILE_WORDS, np.int64) for count in (self.items, depths)
            )
            tree.count_by_vectors(nodes, baskets, by_item, by_depth, counts)
            return
        arena = np.empty(rows + (depths - 2) * entries, np.int32)
        start, size = np.zeros((2, len(nodes.item)), np.int64)
        lists = tree.Lists(arena, np.zeros(depths, np.int64), start, size, np.zeros(self.items, np.int64))
        tree.count_by_rows(nodes, baskets, weighted, lists, counts)

    @cached_property
    def _tree(self) -> tree.Tree:
        width = max(layer.length for layer in self.layers)
        wanted = [layer.prefixes[layer.sizes > 0] for layer in self.layers]
        beginnings = [prefixes[:, :depth] for prefixes in wanted for depth in range(prefixes.shape[1] + 1)]
        keys = np.unique(np.concatenate([sort_keys(prefixes, width) for prefixes in beginnings]))
        words = keys.view(">u4").reshape(len(keys), width)
        depth = np.count_nonzero(words, axis=1)
        end = np.searchsorted(keys, np.where(words, words, 2**32 - 1).astype(">u4").view(keys.dtype).ravel())
        first, count, slot = np.zeros((3, len(keys)), np.int64)
        pooled = 0
        for layer, prefixes, layer_end in zip(self.layers, wanted, self._ends, strict=True):
            nodes, used = np.searchsorted(keys, sort_keys(prefixes, width)), layer.sizes > 0
            first[nodes], count[nodes] = pooled + layer.first[used], layer.sizes[used]
            slot[nodes] = layer_end - layer.size + np.cumsum(count[nodes]) - count[nodes]
            pooled += len(layer.pool)
        item = words[np.arange(len(keys)), depth - 1].astype(np.int64) - 1
        pool = np.concatenate([layer.pool for layer in self.layers], dtype=np.int32)
        return tree.Tree(item, depth, end, first, count, slot, pool)
