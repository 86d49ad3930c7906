"""Reporting a node: its closed itemset, and the edges that leave it.

The child through extension a is the node, a and a's subsumers. The node has an edge to it exactly when no
subsumer is more frequent than a. Equal extensions lead to the same child, so the last of them reports it.
"""

import numpy as np

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lattice.children import copy_items
from sparkfcil.kernels.lattice.dsbv import (
    equals_among_suspects,
    equals_by_sketch,
    list_suspects,
    list_uncovered,
    mark_duplicates,
    sketch_all,
)
from sparkfcil.kernels.lattice.rows import subsumers_in_rows
from sparkfcil.kernels.lattice.stack import INDEX_BITS, INDEX_MASK, OVERRUN, Record, Search, extension
from sparkfcil.kernels.sorting import sort_first

# The last bit of a word of single faces is left to the merge, which marks closed itemsets with it.
SINGLE_POSITIONS = 63


@step
def batch_has_room(s: Search, node: Record) -> bool:
    state, batch = s.state[0], s.batch
    items = batch.item_offsets[state.closed] + node.length + OVERRUN
    face_words = batch.wide_offsets[state.wide] + (node.count + 1) * (node.length // 64 + 2)
    fullest = max(items, face_words, state.singles + node.count + 1)
    return (state.closed < state.closed_size) & (fullest < state.batch_size)


@step
def emit_closed(s: Search, node: Record) -> None:
    state, batch = s.state[0], s.batch
    row = state.closed
    batch.id[row], batch.freq[row], batch.is_maximal[row] = node.id, node.freq, node.count == 0
    copy_items(s.ints, node.items, batch.items, batch.item_offsets[row], node.length)
    batch.item_offsets[row + 1] = batch.item_offsets[row] + node.length
    state.closed = row + 1


@step
def emit_wide_edge(s: Search, node: Record, size: int) -> None:
    """The edge that adds the first `size` extensions in `subsumers`."""
    state, batch, face = s.state[0], s.batch, s.subsumers
    for at in range(size):
        face[at] |= np.int64(extension(s, node, face[at]).item) << INDEX_BITS
    sort_first(face, size)
    start = batch.wide_offsets[state.wide]
    end = start + (node.length + size + 63) // 64
    for word in range(start, end):
        batch.wide_words[word] = 0
    target = node.id
    for at in range(size):
        added = extension(s, node, face[at] & INDEX_MASK)
        target ^= s.hashes[added.item]
        position = added.rank + at
        batch.wide_words[start + (position >> 6)] |= 1 << (position & 63)
    batch.wide_target[state.wide] = target
    batch.wide_offsets[state.wide + 1] = end
    state.wide += 1


@step
def emit_single_edge(s: Search, node: Record, index: int, singles: int) -> int:
    """Takes and returns the batch's number of single faces, which the caller keeps in a register."""
    added = extension(s, node, index)
    s.batch.single_target[singles] = node.id ^ s.hashes[added.item]
    s.batch.single_face[singles] = 1 << added.rank
    return singles + 1


@step
def emit_edge(s: Search, node: Record, index: int, equals: int, singles: int) -> int:
    """The edge through an extension and its equals in `subsumers`, unless `equals` is -1."""
    if equals == 0 and extension(s, node, index).rank < SINGLE_POSITIONS:
        return emit_single_edge(s, node, index, singles)
    if equals >= 0:
        s.subsumers[equals] = index
        emit_wide_edge(s, node, equals + 1)
    return singles


@step
def equals_in_list(s: Search, node: Record, index: int, subsumers: int) -> int:
    """From a whole subsume list: its size if this extension reports an edge, or else -1."""
    subsumed, has_edge = extension(s, node, index), True
    for at in range(subsumers):
        other = s.subsumers[at]
        subsumed.is_duplicate |= other < index
        has_edge &= (other < index) & (extension(s, node, other).freq == subsumed.freq)
    return subsumers if has_edge else -1


@step
def link_on_rows(s: Search, node: Record, singles: int) -> int:
    for index in range(node.count):
        equals = equals_in_list(s, node, index, subsumers_in_rows(s, node, index))
        singles = emit_edge(s, node, index, equals, singles)
    return singles


@step
def link_dense(s: Search, node: Record, uncovered: int, singles: int) -> int:
    suspects = list_suspects(s, node, uncovered) if uncovered > 1 else 0
    if not suspects and node.length < SINGLE_POSITIONS:
        for at in range(uncovered):
            singles = emit_single_edge(s, node, s.keys[at] & INDEX_MASK, singles)
        return singles
    for at in range(uncovered):
        equals = equals_among_suspects(s, node, s.keys[at], suspects)
        singles = emit_edge(s, node, s.keys[at] & INDEX_MASK, equals, singles)
    return singles


@step
def link_by_sketches(s: Search, node: Record, uncovered: int, singles: int) -> int:
    sketch_all(s, node)
    mark_duplicates(s, node)
    for at in range(uncovered):
        singles = emit_edge(s, node, s.keys[at] & INDEX_MASK, equals_by_sketch(s, node, s.keys[at]), singles)
    return singles


@step
def link(s: Search, node: Record) -> None:
    state = s.state[0]
    if not node.width:
        state.singles = link_on_rows(s, node, state.singles)
        return
    uncovered, is_dense = list_uncovered(s, node)
    if is_dense:
        state.singles = link_dense(s, node, uncovered, state.singles)
    else:
        state.singles = link_by_sketches(s, node, uncovered, state.singles)


@step
def link_to_root(s: Search, root: Record, child: Record) -> None:
    """A task has only its own classes' baskets, so each edge from the root is reported with its target.

    The items that closed the child are still in `subsumers`.
    """
    for at in range(child.closing):
        s.subsumers[at] &= INDEX_MASK
        if extension(s, root, s.subsumers[at]).freq != child.freq:
            return
    last = child.closing - 1
    s.state[0].singles = emit_edge(s, root, s.subsumers[last], last, s.state[0].singles)
