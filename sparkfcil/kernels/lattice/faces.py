"""Gathering the faces that enter each closed itemset, in hash tables keyed by its id.

A table is a power of two of (id, value) pairs, where the value 0 marks a free slot. It is never full.
One instruction compares a key with the four pairs of a lane, which is also a cache line.
"""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel, step
from sparkfcil.kernels.lanes import LANE, load, repeated, zero_words
from sparkfcil.kernels.words import lowest_bit, popcount, prefetch, scrambled, top_bits

CLAIMED = -(1 << 63)
LOOK_AHEAD = 32  # ids, to hide the wait for memory


class Table(NamedTuple):
    pairs: np.ndarray
    bits: int


class Faces(NamedTuple):
    """A batch of closed itemsets with all that enters them."""

    id: np.ndarray
    item_offsets: np.ndarray
    items: np.ndarray
    singles: np.ndarray  # for each one, its single faces as one word
    first_wide: np.ndarray  # and the number, from 1, of the first of its wide faces, or 0
    next_wide: np.ndarray
    wide_offsets: np.ndarray
    wide_words: np.ndarray


@step
def home(table: Table, key: int) -> int:
    return LANE * top_bits(scrambled(key), table.bits - 2)


@step
def find(table: Table, keys: np.ndarray, at: int, count: int) -> int:
    """Where the pair of `keys[at]` is, or where it would go."""
    prefetch(table.pairs, home(table, keys[min(at + LOOK_AHEAD, count - 1)]))
    pairs, key, last = table.pairs, keys[at], (2 << table.bits) - 1
    lane = home(table, key)
    while True:
        held = load(pairs, lane)
        usable = (zero_words(held ^ repeated(key)) | zero_words(held) >> 1) & 0b01010101
        if usable:
            return lane + lowest_bit(usable)
        lane = (lane + LANE) & last


@kernel
def fold(into: Table, targets: np.ndarray, faces: np.ndarray) -> int:
    """OR each face into its target's value. Returns how many targets were new."""
    table, keys, values, added = bare(into), bare(targets), bare(faces), 0
    for at in range(len(targets)):
        slot = find(table, keys, at, len(targets))
        added += table.pairs[slot + 1] == 0
        table.pairs[slot] = keys[at]
        table.pairs[slot + 1] |= values[at]
    return added


@kernel
def unload(pairs: np.ndarray, targets: np.ndarray, faces: np.ndarray) -> int:
    """Copy out the pairs in use, and return how many. The outputs need one element to spare."""
    source, keys, values, count = bare(pairs), bare(targets), bare(faces), 0
    for slot in range(0, len(pairs), 2):
        keys[count], values[count] = source[slot], source[slot + 1]
        count += source[slot + 1] != 0
    return count


@kernel
def chain(into: Table, targets: np.ndarray, next_wide: np.ndarray) -> int:
    """Link the wide faces of each target into a list. Returns how many targets there are."""
    table, keys, following, added = bare(into), bare(targets), bare(next_wide), 0
    for at in range(len(targets)):
        slot = find(table, keys, at, len(targets))
        following[at] = table.pairs[slot + 1]
        added += following[at] == 0
        table.pairs[slot], table.pairs[slot + 1] = keys[at], at + 1
    return added


@kernel
def claim(single_table: Table, wide_table: Table, batch: Faces) -> tuple[int, int, bool]:
    """Fill in each closed itemset's faces, and mark its id as taken.

    Returns the number of edges, the most wide faces that one itemset has, and whether an id was taken before.
    """
    singles, wide, f, count = bare(single_table), bare(wide_table), bare(batch), len(batch.id)
    edges, most, is_repeated = 0, 0, False
    for row in range(count):
        slot = find(singles, f.id, row, count)
        faces = singles.pairs[slot + 1]
        is_repeated |= faces < 0
        singles.pairs[slot], singles.pairs[slot + 1] = f.id[row], faces | CLAIMED
        f.singles[row] = faces
        f.first_wide[row] = wide.pairs[find(wide, f.id, row, count) + 1]
        edges += popcount(faces)
    for row in range(count):
        face, wide_faces = f.first_wide[row], 0
        while face:
            face, wide_faces = f.next_wide[face - 1], wide_faces + 1
        edges += wide_faces
        most = max(most, wide_faces)
    return edges, most, is_repeated


@kernel
def list_edges(batch: Faces, item_hashes: np.ndarray, src: np.ndarray, dst: np.ndarray) -> None:
    """An edge's source is its target without the face, so its id needs no look-up."""
    f, hashes, sources, targets, edge = bare(batch), bare(item_hashes), bare(src), bare(dst), 0
    for row in range(len(batch.id)):
        target, items, faces = f.id[row], f.item_offsets[row], f.singles[row]
        while faces:
            sources[edge], targets[edge] = target ^ hashes[f.items[items + lowest_bit(faces)]], target
            edge += 1
            faces &= faces - 1
        face = f.first_wide[row]
        while face:
            source, start = target, f.wide_offsets[face - 1]
            for word in range(f.wide_offsets[face] - start):
                positions = f.wide_words[start + word]
                while positions:
                    source ^= hashes[f.items[items + 64 * word + lowest_bit(positions)]]
                    positions &= positions - 1
            sources[edge], targets[edge] = source, target
            edge += 1
            face = f.next_wide[face - 1]
