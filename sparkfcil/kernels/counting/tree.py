"""Counting candidate itemsets of several lengths in one pass over a block.

The candidates hang on a tree of prefixes, which is stored in preorder. A node's baskets are a list of rows
on sparse data, and a bit vector on dense data.
"""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.counting.baskets import Baskets
from sparkfcil.kernels.jit import kernel, short_loop_kernel, step
from sparkfcil.kernels.words import popcount, prefetch

TILE_WORDS = 128  # bit vectors cover this many words of baskets at a time, to stay in the cache
LOOK_AHEAD = 8


class Tree(NamedTuple):
    """Node 0 is the empty prefix. A node's candidates each add one item of `pool`, from `first` on."""

    item: np.ndarray
    depth: np.ndarray
    end: np.ndarray  # of its subtree
    first: np.ndarray
    candidates: np.ndarray
    slot: np.ndarray  # its first counter
    pool: np.ndarray


class Lists(NamedTuple):
    rows: np.ndarray  # an arena, with room for a block's entries at each depth
    used: np.ndarray  # by depth
    start: np.ndarray  # by node
    size: np.ndarray
    tally: np.ndarray  # by item, and all zero between steps


@step
def tally_rows(baskets: Baskets, lists: Lists, node: int, weighted: bool) -> int:
    """Count the items of a node's rows. Returns their entries."""
    entries, start = 0, lists.start[node]
    last = start + lists.size[node] - 1
    for at in range(start, last + 1):
        prefetch(baskets.offsets, lists.rows[min(at + 2 * LOOK_AHEAD, last)])
        prefetch(baskets.items, baskets.offsets[lists.rows[min(at + LOOK_AHEAD, last)]])
        row = lists.rows[at]
        weight = baskets.weights[row] if weighted else 1
        for entry in range(baskets.offsets[row], baskets.offsets[row + 1]):
            lists.tally[baskets.items[entry]] += weight
        entries += baskets.offsets[row + 1] - baskets.offsets[row]
    return entries


@step
def clear_tally(baskets: Baskets, lists: Lists, node: int, entries: int, items: int) -> None:
    if 16 * entries > items:
        for item in range(items):
            lists.tally[item] = 0
        return
    for at in range(lists.start[node], lists.start[node] + lists.size[node]):
        for entry in range(baskets.offsets[lists.rows[at]], baskets.offsets[lists.rows[at] + 1]):
            lists.tally[baskets.items[entry]] = 0


@step
def deliver_to_children(tree: Tree, baskets: Baskets, lists: Lists, node: int, items: int) -> None:
    entries = tally_rows(baskets, lists, node, False)
    used, child = lists.used[tree.depth[node]], node + 1
    while child < tree.end[node]:
        lists.start[child], lists.size[child] = used, lists.tally[tree.item[child]]
        used += lists.size[child]
        child = tree.end[child]
    lists.used[tree.depth[node] + 1] = used
    clear_tally(baskets, lists, node, entries, items)

    cursors, child = lists.tally, node + 1  # no child's list starts at 0, where the root's does
    while child < tree.end[node]:
        cursors[tree.item[child]] = lists.start[child]
        child = tree.end[child]
    for at in range(lists.start[node], lists.start[node] + lists.size[node]):
        row = lists.rows[at]
        for entry in range(baskets.offsets[row], baskets.offsets[row + 1]):
            cursor = cursors[baskets.items[entry]]
            if cursor:
                lists.rows[cursor] = row
                cursors[baskets.items[entry]] = cursor + 1
    child = node + 1
    while child < tree.end[node]:
        cursors[tree.item[child]] = 0
        child = tree.end[child]


@short_loop_kernel
def count_by_rows(nodes: Tree, given: Baskets, weighted: bool, scratch: Lists, into: np.ndarray) -> None:
    tree, baskets, lists, counts = bare(nodes), bare(given), bare(scratch), bare(into)
    for row in range(len(given.weights)):
        lists.rows[row] = row
    lists.start[0] = node = 0
    lists.size[0] = lists.used[0] = len(given.weights)
    while node < len(nodes.item):
        if not lists.size[node]:
            node = tree.end[node]
            continue
        if tree.candidates[node]:
            entries, first, slot = (
                tally_rows(baskets, lists, node, weighted),
                tree.first[node],
                tree.slot[node],
            )
            for candidate in range(tree.candidates[node]):
                counts[slot + candidate] += lists.tally[tree.pool[first + candidate]]
            clear_tally(baskets, lists, node, entries, len(scratch.tally))
        if tree.end[node] > node + 1:
            deliver_to_children(tree, baskets, lists, node, len(scratch.tally))
        node += 1


@kernel
def count_by_vectors(
    nodes: Tree, given: Baskets, item_vectors: np.ndarray, prefix_vectors: np.ndarray, into: np.ndarray
) -> None:
    """For baskets without weights. There is a vector of TILE_WORDS for each item, and one for each depth."""
    tree, baskets, counts = bare(nodes), bare(given), bare(into)
    vectors, prefixes = bare(item_vectors), bare(prefix_vectors)
    for word in range(TILE_WORDS):
        prefixes[word] = -1
    for tile in range(0, len(given.weights), 64 * TILE_WORDS):
        for word in range(len(item_vectors)):
            vectors[word] = 0
        for row in range(min(64 * TILE_WORDS, len(given.weights) - tile)):
            for entry in range(baskets.offsets[tile + row], baskets.offsets[tile + row + 1]):
                vectors[baskets.items[entry] * TILE_WORDS + (row >> 6)] |= 1 << (row & 63)
        node = 0
        while node < len(nodes.item):
            own, held = tree.depth[node] * TILE_WORDS, 1
            if node:
                added, held = tree.item[node] * TILE_WORDS, 0
                for word in range(TILE_WORDS):
                    both = prefixes[own - TILE_WORDS + word] & vectors[added + word]
                    prefixes[own + word] = both
                    held |= both
            for candidate in range(tree.candidates[node] if held else 0):
                added, freq = tree.pool[tree.first[node] + candidate] * TILE_WORDS, 0
                for word in range(TILE_WORDS):
                    freq += popcount(prefixes[own + word] & vectors[added + word])
                counts[tree.slot[node] + candidate] += freq
            node = node + 1 if held else tree.end[node]
