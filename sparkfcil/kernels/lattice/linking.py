"""Reporting a node: its closed itemset, and the edges that leave it.

The child through extension a is the node, a and a's subsumers. The node has an edge to it exactly when no
subsumer is more frequent than a. Equal extensions lead to the same child, so the first of them reports it.
"""

import numpy as np

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lattice.children import copy_items
from sparkfcil.kernels.lattice.dsbv import list_suspects, subsumers_in_vectors
from sparkfcil.kernels.lattice.rows import subsumers_in_rows
from sparkfcil.kernels.lattice.stack import INDEX_BITS, INDEX_MASK, OVERRUN, Record, Search, extension
from sparkfcil.kernels.sorting import sort_first

# The last bit of a word of single faces is left to the merge, which marks closed itemsets with it.
SINGLE_POSITIONS = 63


@step
def batch_has_room(s: Search, node: Record) -> bool:
    state, batch = s.state[0], s.batch
    items = batch.item_offsets[state.closed] + node.length + OVERRUN
    face_words = batch.wide_offsets[state.wide] + node.count * (node.length // 64 + 2)
    fullest = max(items, face_words, state.singles + node.count)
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
def settle(s: Search, node: Record, index: int, subsumers: int) -> None:
    """From an extension's subsume list: whether an earlier branch owns its child, and its edge."""
    subsumed, has_edge = extension(s, node, index), True
    for at in range(subsumers):
        other = s.subsumers[at]
        subsumed.is_duplicate |= other < index
        has_edge &= extension(s, node, other).freq == subsumed.freq
    if has_edge and not subsumed.is_duplicate:
        s.subsumers[subsumers] = index
        emit_wide_edge(s, node, subsumers + 1)


@step
def link(s: Search, node: Record, first: int, last: int) -> None:
    """Report the edges through the extensions from `first` up to `last`."""
    state, batch = s.state[0], s.batch
    suspects = list_suspects(s, node) if node.width and node.count > 1 else 0
    on_rows, singles = not node.width and node.count > 1, state.singles
    for index in range(first, last):
        subsumers = 0
        if suspects:
            subsumers = subsumers_in_vectors(s, node, index, suspects)
        elif on_rows:
            subsumers = subsumers_in_rows(s, node, index)
        added = extension(s, node, index)
        if subsumers or added.rank >= SINGLE_POSITIONS:
            settle(s, node, index, subsumers)
        else:
            batch.single_target[singles] = node.id ^ s.hashes[added.item]
            batch.single_face[singles] = 1 << added.rank
            singles += 1
    state.singles = singles
