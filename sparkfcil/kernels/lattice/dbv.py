"""Dense nodes, which keep each extension's baskets as a dynamic bit vector (DBV).

A DBV holds only the lanes from the first non-zero one to the last. The extensions of a node share the
span of the node's own DBV, so all its loops are equally long. A word's rows all weigh the same power of
two, which makes a freq a sum of shifted popcounts. A node of up to 64 rows has vectors of one word.
"""

import numpy as np

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lanes import (
    LANE,
    LANE_BITS,
    any_bit,
    load,
    popcounts,
    repeated,
    store,
    total,
)
from sparkfcil.kernels.lattice.stack import INDEX_BITS, ROW_HEADER, Record, Search, extension
from sparkfcil.kernels.words import lowest_bit, popcount


@step
def are_cheaper_than_rows(node: Record) -> bool:
    """Vectors cost a lane for each pair of extensions, and rows a step for each pair within a row.

    Wide vectors count extra, since all descendants keep the width however few rows they have.
    """
    lanes = (node.row_count + LANE_BITS - 1) // LANE_BITS
    mean_length = node.entries / max(node.row_count, 1)
    cost = 0.25 if node.row_count <= 64 else lanes * min(lanes, 8)
    return cost * node.count * node.count <= 5 * node.entries * (mean_length + 4)


@step
def count_powers(s: Search, weight: int) -> None:
    while weight:
        s.powers[lowest_bit(weight)] += 1
        weight &= weight - 1


@step
def width_for_powers(s: Search, used: int) -> int:
    """Turn the row count of each power in `used` into its first bit. Returns the words of a vector."""
    words = 0
    while used:
        power = lowest_bit(used)
        row_count = s.powers[power]
        s.powers[power] = 64 * words
        words += (row_count + 63) >> 6
        used &= used - 1
    width = 1 if words <= 1 else (words + LANE - 1) & -LANE
    # Vectors that lie a multiple of 512 bytes apart would share few sets of the cache.
    return width + LANE * (width >= 128 and width % 64 == 0)


@step
def place_row(s: Search, node: Record, power: int) -> int:
    """The next free bit among the words of this weight."""
    position = s.powers[power]
    s.powers[power] = position + 1
    s.words[node.shifts + (position >> 6)] = power
    return position


@step
def forget_powers(s: Search, used: int) -> None:
    while used:
        s.powers[lowest_bit(used)] = 0
        used &= used - 1


@step
def clear(words: np.ndarray, start: int, count: int) -> None:
    for at in range(start, start + count, LANE):
        store(words, at, repeated(0))


@step
def weigh_rows(s: Search, node: Record) -> int:
    """Count the rows under each power of two. Returns the powers in use, as bits."""
    used, row = 0, node.rows
    for _ in range(node.row_count):
        used |= s.ints[row + 1]
        count_powers(s, s.ints[row + 1])
        row += ROW_HEADER + s.ints[row]
    return used


@step
def vectors_from_rows(s: Search, node: Record, width: int) -> None:
    ints, words = s.ints, s.words
    node.width, node.shifts, node.count_at_merge = width, node.words_end, 1 << INDEX_BITS
    first = node.shifts + width
    node.words_end = first + node.count * width
    clear(words, node.shifts, node.words_end - node.shifts)
    for index in range(node.count):
        converted, from_last = extension(s, node, index), node.count - 1 - index
        converted.tids = first + index * width
        converted.bit = 1 << from_last if from_last < 64 else 0
    row = node.rows
    for _ in range(node.row_count):
        end, weight = row + ROW_HEADER + ints[row], np.int64(ints[row + 1])
        while weight:
            position = place_row(s, node, lowest_bit(weight))
            word, bit = first + (position >> 6), 1 << (position & 63)
            for at in range(row + ROW_HEADER, end):
                words[word + ints[at] * width] |= bit
            weight &= weight - 1
        row = end
    node.ints_end = node.rows


@step
def trim(words: np.ndarray, tids: int, width: int) -> tuple[int, int]:
    """The offset and the width of a vector without the zero lanes at its ends."""
    offset = 0
    while offset + LANE < width and not any_bit(load(words, tids + offset)):
        offset += LANE
    while offset + LANE < width and not any_bit(load(words, tids + width - LANE)):
        width -= LANE
    return offset, width - offset


@step
def intersect(words: np.ndarray, left: int, right: int, into: int, shifts: int, width: int) -> int:
    """Store the intersection of two vectors and return its freq."""
    if width == 1:
        word = words[into] = words[left] & words[right]
        return popcount(word) << words[shifts]
    freq, at = repeated(0), 0
    while True:
        both = load(words, left + at) & load(words, right + at)
        store(words, into + at, both)
        freq = freq + (popcounts(both) << load(words, shifts + at))
        at += LANE
        if at >= width:
            return total(freq)


@step
def count_in_vectors(s: Search, node: Record, branch: int, child: Record) -> int:
    """Intersect each extension with the branch. List the frequent ones in `keys`, and return how many.

    Returns 0 as soon as an earlier extension turns out to subsume the branch.
    """
    words, keys, first, branch_freq = s.words, s.keys, node.extensions, child.freq
    offset, width = trim(words, s.extensions[first + branch].tids, node.width)
    own, shifts, into = s.extensions[first + branch].tids + offset, node.shifts + offset, node.words_end
    min_count, frequent = s.state[0].min_count, 0
    for index in range(node.count):
        freq = intersect(words, own, s.extensions[first + index].tids + offset, into, shifts, width)
        if freq + (index < branch) > branch_freq:
            return 0
        keys[frequent] = freq << INDEX_BITS | index
        frequent += freq >= min_count
        into += width
    child.width, child.shifts, child.words_end = width, shifts, into
    child.count_at_merge = node.count_at_merge
    return frequent


@step
def first_outside(words: np.ndarray, inner: int, outer: int, width: int) -> int:
    """The offset of the first lane in which `inner` has a row that `outer` lacks, or else `width`."""
    at = 0
    while at < width and not any_bit(load(words, inner + at) & ~load(words, outer + at)):
        at += LANE
    return at
