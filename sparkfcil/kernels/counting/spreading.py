"""Spreading baskets over shards of classes in one pass.

A shard gets a basket's items only where they may be frequent together with one of its own. Little is left of
a sparse basket then, so equal rows are merged into weights on the way.
"""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.counting.baskets import Baskets
from sparkfcil.kernels.jit import short_loop_kernel, step
from sparkfcil.kernels.sorting import sort_first
from sparkfcil.kernels.words import scrambled, top_bits

IN_TOP = -2
MOST_MERGED = 2**31 - 1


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
    basket: np.ndarray  # scratch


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
def keep_partners(view: View, table: Table, length: int, first: int, last: int) -> int:
    """Write the basket's items that may be frequent with one of `basket[first:last]`. Returns how many."""
    start = end = table.offsets[table.rows[0]]
    for at in range(length):
        key, is_kept, own = view.keys[table.basket[at]], 0, first
        while True:
            pair = key ^ view.keys[table.basket[own]]
            is_kept = view.pairs[pair >> 3] >> (pair & 7) & 1
            own += 1
            if own == last or is_kept:
                break
        table.items[end] = table.basket[at]
        end += is_kept
    return end - start


@short_loop_kernel
def spread(given: Baskets, members: np.ndarray, position: int, seen: View, filled: Table) -> int:
    """Add the baskets `members[position:]`. Returns the position at which the table was full, or the end."""
    baskets, view, table = bare(given), bare(seen), bare(filled)
    while position < len(members):
        row, length, in_top = members[position], 0, 0
        for at in range(baskets.offsets[row], baskets.offsets[row + 1]):
            index = table.basket[length] = view.index_of[baskets.items[at]]
            length += index >= 0
            in_top += index == IN_TOP
        if in_top == view.required:
            sort_first(table.basket, length)
            shards, previous = 0, -1
            for at in range(length):
                shard = view.shard_of[table.basket[at]]
                shards += (shard != previous) & (shard >= 0)
                previous = shard
            rows = table.rows[0]
            if rows + shards > len(filled.weights) or table.offsets[rows] + shards * length >= len(
                filled.items
            ):
                break
            first = 0
            while first < length:
                shard, last = view.shard_of[table.basket[first]], first + 1
                while last < length and view.shard_of[table.basket[last]] == shard:
                    last += 1
                if shard >= 0:
                    add_row(
                        table, shard, keep_partners(view, table, length, first, last), baskets.weights[row]
                    )
                first = last
        position += 1
    return position
