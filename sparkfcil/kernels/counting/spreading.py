"""Spreading baskets over shards of classes in one pass.

A class needs only the items of a basket that may be frequent together with its own: its *partners*. Classes
of one shard share a row if they are partners, directly or through others, so no class meets a basket twice.
Little is left of a sparse basket then, and equal rows are merged into weights on the way.
"""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.counting.baskets import Baskets
from sparkfcil.kernels.jit import short_loop_kernel, step
from sparkfcil.kernels.sorting import sort_first
from sparkfcil.kernels.words import lowest_bit, scrambled, top_bits

IN_TOP = -2
MOST_MERGED = 2**31 - 1
LONGEST_SPLIT = 63  # a basket's partners are bits of a word, so a longer one goes whole


class View(NamedTuple):
    """The baskets as one top node sees them."""

    index_of: np.ndarray  # by rank: the extension's index, or IN_TOP, or -1
    required: int  # the number of IN_TOP items
    shard_of: np.ndarray  # by index, or -1. A shard's extensions are neighbours
    keys: np.ndarray  # by index
    pairs: np.ndarray  # the bit at the XOR of two keys is set if the pair may be frequent


class Table(NamedTuple):
    """Distinct rows, and a hash table that finds them."""

    rows: np.ndarray  # one element: how many
    offsets: np.ndarray
    items: np.ndarray
    weights: np.ndarray
    shards: np.ndarray
    slots: np.ndarray  # a row's number plus one
    bits: int
    # Scratch, an element for each item of a basket
    basket: np.ndarray
    partners: np.ndarray


@step
def add_row(table: Table, shard: int, length: int, weight: int) -> None:
    """The row's items lie after those of the last row."""
    new = table.rows[0]
    start, hashed = table.offsets[new], int(shard)
    for at in range(start, start + length):
        hashed = scrambled(hashed + 1) + table.items[at]
    slot = top_bits(scrambled(hashed), table.bits)
    while table.slots[slot]:
        old = table.slots[slot] - 1
        other = table.offsets[old]
        if table.shards[old] == shard and table.offsets[old + 1] - other == length:
            differing = 0
            for at in range(length):
                differing |= table.items[other + at] ^ table.items[start + at]
            if not differing:
                if table.weights[old] + weight > MOST_MERGED:
                    break
                table.weights[old] += weight
                return
        slot = (slot + 1) & ((1 << table.bits) - 1)
    table.slots[slot] = table.rows[0] = new + 1
    table.offsets[new + 1], table.weights[new], table.shards[new] = start + length, weight, shard


@step
def find_partners(view: View, table: Table, length: int) -> None:
    for at in range(length):
        key, partners = view.keys[table.basket[at]], 1 << at
        for other in range(at):
            pair = key ^ view.keys[table.basket[other]]
            passes = np.int64(view.pairs[pair >> 3]) >> (pair & 7) & 1
            partners |= passes << other
            table.partners[other] |= passes << at
        table.partners[at] = partners


@step
def add_split(table: Table, shard: int, first: int, last: int, weight: int) -> None:
    """The rows for a shard's classes, which are `basket[first:last]`."""
    left = (1 << last) - (1 << first)
    while left:
        kept = left & -left
        while kept & left:
            own = lowest_bit(kept & left)
            kept |= table.partners[own]
            left ^= 1 << own
        start = end = table.offsets[table.rows[0]]
        while kept:
            table.items[end] = table.basket[lowest_bit(kept)]
            end += 1
            kept &= kept - 1
        add_row(table, shard, end - start, weight)


@step
def add_whole(table: Table, shard: int, length: int, weight: int) -> None:
    start = table.offsets[table.rows[0]]
    for at in range(length):
        table.items[start + at] = table.basket[at]
    add_row(table, shard, length, weight)


@step
def sorted_basket(baskets: Baskets, view: View, table: Table, row: int) -> int:
    """Put a basket's extensions in `basket`, and return how many. 0 if it lacks an item of the top."""
    length = in_top = 0
    for at in range(baskets.offsets[row], baskets.offsets[row + 1]):
        index = table.basket[length] = view.index_of[baskets.items[at]]
        length += index >= 0
        in_top += index == IN_TOP
    if in_top != view.required:
        return 0
    sort_first(table.basket, length)
    return length


@short_loop_kernel
def spread(given: Baskets, members: np.ndarray, position: int, seen: View, filled: Table) -> int:
    """Add the baskets `members[position:]`. Returns the position at which the table was full, or the end."""
    baskets, view, table = bare(given), bare(seen), bare(filled)
    while position < len(members):
        length, weight = (
            sorted_basket(baskets, view, table, members[position]),
            baskets.weights[members[position]],
        )
        is_split, most = (length <= LONGEST_SPLIT) & (len(seen.pairs) > 1), length
        if is_split:
            find_partners(view, table, length)
        elif length:
            most = 1
            for at in range(1, length):
                most += view.shard_of[table.basket[at]] != view.shard_of[table.basket[at - 1]]
        rows = table.rows[0]
        if rows + most > len(filled.weights) or table.offsets[rows] + most * length > len(filled.items):
            break
        first = 0
        while first < length:
            shard, last = view.shard_of[table.basket[first]], first + 1
            while last < length and view.shard_of[table.basket[last]] == shard:
                last += 1
            if shard >= 0 and is_split:
                add_split(table, shard, first, last, weight)
            elif shard >= 0:
                add_whole(table, shard, length, weight)
            first = last
        position += 1
    return position
