"""Opening the child of a node through one of its extensions."""

import numpy as np

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lanes import load, store
from sparkfcil.kernels.lattice.dbv import count_in_vectors
from sparkfcil.kernels.lattice.rows import count_in_rows, project_rows
from sparkfcil.kernels.lattice.stack import (
    INDEX_BITS,
    INDEX_MASK,
    OVERRUN,
    ROW_HEADER,
    UNINDEXED,
    UNLINKED,
    UNMERGED,
    Record,
    Search,
    extension,
    has_room,
)
from sparkfcil.kernels.sorting import sort_first


@step
def copy_items(source: np.ndarray, start: int, target: np.ndarray, into: int, count: int) -> None:
    copied = 0
    while True:
        store(target, into + copied, load(source, start + copied))
        copied += OVERRUN
        if copied >= count:
            return


@step
def has_room_for_child(s: Search, node: Record) -> bool:
    items = node.length + node.count + OVERRUN
    rows = 0 if node.width else node.entries + ROW_HEADER * (node.row_count + 1)
    vectors = node.count * node.width
    return has_room(
        s, node.extensions + 2 * node.count, node.ints_end + items + rows, node.words_end + vectors
    )


@step
def hand_down(s: Search, node: Record, key: int, child: Record, count: int, branch_item: int) -> None:
    """Make the extension of this key the child's extension number `count`."""
    index = key & INDEX_MASK
    old, new = extension(s, node, index), extension(s, child, count)
    new.item, new.rank, new.is_duplicate = old.item, old.rank + (old.item > branch_item), old.is_duplicate
    new.freq, new.tids = key >> INDEX_BITS, node.words_end + index * child.width
    new.dsbv, new.bit = old.dsbv, old.bit
    s.child_index[index] = count


@step
def choose_extensions(s: Search, node: Record, branch: int, child: Record, frequent: int) -> int:
    """Sort the frequent extensions in `keys` into the child's own and those that close it.

    Lists the latter in `subsumers` and returns how many, or 0 if an earlier branch owns the child.
    """
    keys, branch_item = s.keys, extension(s, node, branch).item
    closing = count = later = 0
    for at in range(frequent):
        key = keys[at]
        index = key & INDEX_MASK
        if key >> INDEX_BITS == child.freq:
            if index < branch:
                return 0
            s.subsumers[closing] = np.int64(extension(s, node, index).item) << INDEX_BITS | index
            closing += 1
        elif index < branch:
            hand_down(s, node, key, child, count, branch_item)
            count += 1
        else:
            keys[later] = key
            later += 1
    child.earlier, child.count = count, count + later
    sort_first(keys, later)
    for at in range(later):
        hand_down(s, node, keys[at], child, count + at, branch_item)
    return closing


@step
def close(s: Search, node: Record, branch: int, child: Record, closing: int) -> None:
    """Give the child its parent's items and those in `subsumers`, in order."""
    sort_first(s.subsumers, closing)
    child.id, child.items, child.length = node.id, node.ints_end, node.length + closing
    child.closing, child.ints_end = closing, child.items + child.length
    copied = 0
    for at in range(closing):
        index = s.subsumers[at] & INDEX_MASK
        added = extension(s, node, index)
        copy_items(s.ints, node.items + copied, s.ints, child.items + copied + at, added.rank - copied)
        copied = added.rank
        s.ints[child.items + copied + at] = added.item
        child.id ^= s.hashes[added.item]
        if index != branch:
            for other in range(child.count):
                extension(s, child, other).rank += extension(s, child, other).item > added.item
    copy_items(s.ints, node.items + copied, s.ints, child.items + copied + closing, node.length - copied)


@step
def open_child(s: Search, node: Record, branch: int, child: Record) -> bool:
    """Fill in the child through a branch. False if an earlier branch has found that closed itemset."""
    through = extension(s, node, branch)
    child.freq, child.extensions = through.freq, node.extensions + node.count
    if node.width:
        frequent = count_in_vectors(s, node, branch, child)
    else:
        frequent = count_in_rows(s, node, through)
        child.words_end = node.words_end
    closing = choose_extensions(s, node, branch, child, frequent)
    if not closing:
        return False
    close(s, node, branch, child, closing)
    if not child.count:
        child.phase = UNLINKED
    elif node.width:
        child.phase = UNMERGED
    else:
        project_rows(s, node, through, child)
        child.phase = UNINDEXED
    return True
