"""The memory of a search: a stack of nodes over three arenas, and the batch that it is filling.

A node is a closed itemset with its *extensions*: the items outside it that are frequent among its baskets.
The *earlier* ones come first. They belong to other branches, and stay only because edges lead there.
The rest follow by rising freq, and each is a branch. An extension's *index* is its place in that list.

All state is held as positions in these arrays, so the kernel can return at any node and be called again,
also with larger arenas.
"""

from typing import Any, NamedTuple

import numpy as np

from sparkfcil.kernels.jit import step

Record = Any

# A key packs a number above an extension's index, so that keys sort by that number.
INDEX_BITS = 24
INDEX_MASK = (1 << INDEX_BITS) - 1

# A row is its length, its weight, and the indexes of the extensions that it holds.
ROW_HEADER = 2

# Whole lanes are copied, so a copy may run this many elements past its end.
OVERRUN = 16

# A node's phases.
UNINDEXED, UNMERGED, UNLINKED, BRANCHING = range(4)

# Why the kernel returned.
FINISHED, BATCH_FULL, ARENA_FULL = range(3)

MAX_PREFIX_DEPTH = 16


def record(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


EXTENSION = record(
    item="i4",
    rank="i4",  # how many of the node's items sort before this one
    row_count="i4",  # the length of its occurrence list, in a node on rows
    is_duplicate="i4",
    freq="i8",
    tids="i8",  # where its DBV starts in `words`, or its occurrence list in `ints`
    dsbv="i8",  # the bits of extensions that are known to subsume it
    bit="i8",  # its own bit in a DSBV, or 0: a word has room for the 64 most frequent
)

NODE = record(
    id="i8",
    freq="i8",
    items="i8",  # where its sorted items start in `ints`
    length="i8",
    closing="i8",  # how many of them its parent lacks
    extensions="i8",  # where they start in `extensions`
    count="i8",
    earlier="i8",
    phase="i8",
    cursor="i8",  # the next branch
    stop="i8",
    on_start="?",  # a proper prefix of the path where the task starts: another task reports this node
    on_stop="?",  # a proper prefix of the path where it stops
    # On rows:
    rows="i8",  # where they start in `ints`
    row_count="i8",
    entries="i8",
    # On DBVs:
    width="i8",  # words in each; 0 on rows
    shifts="i8",  # where the words' weights start in `words`, as powers of two
    count_at_merge="i8",
    # Its share of the arenas ends here:
    ints_end="i8",
    words_end="i8",
    # In a survey:
    weight="f8",  # the nodes that it stands for
    probes="f8",
    promise="f8",
    carry="f8",
)

SAMPLE = record(weight="f8", work="f8", length="i8", edges="i8", path=("i4", MAX_PREFIX_DEPTH))

STATE = record(
    min_count="i8",
    depth="i8",
    start_depth="i8",
    stop_depth="i8",
    is_survey="?",
    random="i8",
    # The sizes of the arenas, and what the next step needs:
    extensions_size="i8",
    ints_size="i8",
    words_size="i8",
    extensions_needed="i8",
    ints_needed="i8",
    words_needed="i8",
    # How full the batch is:
    closed_size="i8",
    batch_size="i8",
    closed="i8",
    singles="i8",
    wide="i8",
    # For the benchmark of DBV memory:
    dbv_words="i8",
    dbv_count="i8",
)


class Batch(NamedTuple):
    """Closed itemsets, and edges as their target and *face*: the positions of the items that they add."""

    id: np.ndarray
    freq: np.ndarray
    is_maximal: np.ndarray
    item_offsets: np.ndarray
    items: np.ndarray
    single_target: np.ndarray  # a face of one item among the first 63
    single_face: np.ndarray
    wide_target: np.ndarray  # any other face, in as many words as the target's length needs
    wide_offsets: np.ndarray
    wide_words: np.ndarray
    samples: np.ndarray


class Search(NamedTuple):
    state: np.ndarray
    nodes: np.ndarray
    start: np.ndarray  # the task is the depth-first interval between these two paths
    stop: np.ndarray
    hashes: np.ndarray
    batch: Batch
    # Arenas
    extensions: np.ndarray
    ints: np.ndarray
    words: np.ndarray
    # Scratch, an element for each extension
    counts: np.ndarray  # all zero between steps
    keys: np.ndarray
    subsumers: np.ndarray
    suspects: np.ndarray  # or sketches
    telling_lane: np.ndarray
    child_index: np.ndarray
    # Scratch, an element for each bit of a word
    powers: np.ndarray
    freq_of_bit: np.ndarray


@step
def has_room(s: Search, extensions: int, ints: int, words: int) -> bool:
    """Whether the arenas reach these ends. If not, the caller must return, so that they can be enlarged."""
    state = s.state[0]
    if (
        (extensions < state.extensions_size)
        & (ints + OVERRUN < state.ints_size)
        & (words + OVERRUN < state.words_size)
    ):
        return True
    state.extensions_needed, state.ints_needed, state.words_needed = (
        extensions,
        ints + OVERRUN,
        words + OVERRUN,
    )
    return False


@step
def extension(s: Search, node: Record, index: int) -> Record:
    return s.extensions[node.extensions + index]
