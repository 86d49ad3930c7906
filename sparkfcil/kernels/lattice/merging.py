"""Shortening a node's DBVs: rows that agree on all its extensions become one row with a weight."""

import numpy as np

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lanes import LANE, LANE_BITS, load, repeated, store
from sparkfcil.kernels.lattice.dbv import clear, count_powers, forget_powers, place_row, width_for_powers
from sparkfcil.kernels.lattice.stack import Record, Search, extension
from sparkfcil.kernels.words import lowest_bit, scrambled, top_bits


@step
def merging_gains(node: Record) -> bool:
    """A merge gains only on long vectors, and once some extensions have gone. A row must fit in a word."""
    return (node.width > 3 * LANE) & (node.count <= 64) & (node.count <= node.count_at_merge - 3)


@step
def merging_pays(node: Record) -> bool:
    """A merge costs as much as a thousand nodes do."""
    return (node.count - node.earlier >= 12) & merging_gains(node)


@step
def room_to_merge(node: Record) -> tuple[int, int]:
    """The ints and the words that a merge needs."""
    return 4 * 64 * node.width + 2 * LANE, 3 * 64 * node.width + node.width


@step
def transpose(words: np.ndarray, block: int) -> None:
    """Transpose eight 64 × 64 bit matrices at once. Lane i of the block holds word i of each."""
    distance, low = 32, 0xFFFFFFFF
    while distance:
        shift, mask = repeated(distance), repeated(low)
        for pair in range(32):
            upper = block + LANE * (pair + (pair & -distance))
            lower = upper + LANE * distance
            above, below = load(words, upper), load(words, lower)
            swapped = ((above >> shift) ^ below) & mask
            store(words, upper, above ^ (swapped << shift))
            store(words, lower, below ^ swapped)
        distance >>= 1
        low ^= low << distance


@step
def collect_distinct_rows(s: Search, node: Record, block: int, distinct: int) -> int:
    """Store each distinct row at `distinct`, as a word of extensions and a weight. Returns how many."""
    ints, words, table, count = s.ints, s.words, node.ints_end, 0
    bits = 7
    while 1 << bits < 128 * node.width:
        bits += 1
    for slot in range(table, table + (1 << bits), 2 * LANE):
        store(ints, slot, repeated(-1))
    for offset in range(0, node.width, LANE):
        clear(words, block, LANE_BITS)
        for index in range(node.count):
            store(words, block + LANE * index, load(words, extension(s, node, index).tids + offset))
        transpose(words, block)
        shifts, present = node.shifts + offset, 0
        for at in range(LANE_BITS):
            row = words[block + at]
            words[distinct + 2 * (count + present)] = row
            words[distinct + 2 * (count + present) + 1] = 1 << words[shifts + (at & (LANE - 1))]
            present += row != 0
        for at in range(distinct + 2 * count, distinct + 2 * (count + present), 2):
            row, weight = words[at], words[at + 1]
            slot = top_bits(scrambled(row), bits)
            while ints[table + slot] >= 0 and words[distinct + 2 * ints[table + slot]] != row:
                slot = (slot + 1) & ((1 << bits) - 1)
            if ints[table + slot] < 0:
                ints[table + slot] = count
                words[distinct + 2 * count], words[distinct + 2 * count + 1] = row, weight
                count += 1
            else:
                words[distinct + 2 * ints[table + slot] + 1] += weight
    return count


@step
def merge_equal_rows(s: Search, node: Record) -> None:
    words = s.words
    blocks = node.words_end + node.width
    distinct = blocks + 64 * node.width
    end = distinct + 2 * collect_distinct_rows(s, node, blocks, distinct)
    used = 0
    for at in range(distinct, end, 2):
        used |= words[at + 1]
        count_powers(s, words[at + 1])
    width = max(width_for_powers(s, used), LANE)
    node.count_at_merge = node.count
    if width < node.width:
        node.width, node.shifts = width, node.words_end
        node.words_end += width
        clear(words, node.shifts, width)
        clear(words, blocks, 64 * width)
        for at in range(distinct, end, 2):
            weight = words[at + 1]
            while weight:
                position = place_row(s, node, lowest_bit(weight))
                within_block = LANE * (position & 63) + ((position >> 6) & (LANE - 1))
                words[blocks + (position & -LANE_BITS) + within_block] = words[at]
                weight &= weight - 1
        for offset in range(0, width, LANE):
            block = blocks + 64 * offset
            transpose(words, block)
            for index in range(node.count):
                store(words, extension(s, node, index).tids + offset, load(words, block + LANE * index))
    forget_powers(s, used)
