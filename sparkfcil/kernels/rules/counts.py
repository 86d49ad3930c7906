"""The freq of a rule's parts. Each lies within a known closed itemset, so its closure is a short way down."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel, step
from sparkfcil.kernels.rules.found import Rules
from sparkfcil.kernels.rules.graph import Graph, Marks, descend, holds, mark
from sparkfcil.kernels.words import scrambled, top_bits

HINT_BITS = 18


class Hints(NamedTuple):
    """Recent closures by their itemset's id. They only shorten the way down, so a collision does no harm."""

    ids: np.ndarray
    rows: np.ndarray
    item_hashes: np.ndarray
    item_freq: np.ndarray
    part: np.ndarray  # room for one itemset


@intrinsic
def ratio_at_least(typing_context: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """a / b >= c / d, by products of 128 bits."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b, c, d = (builder.zext(word, ir.IntType(128)) for word in args)
        return builder.icmp_unsigned(">=", builder.mul(a, d), builder.mul(c, b))

    return types.boolean(types.int64, types.int64, types.int64, types.int64), generate


@step
def freq_of(
    graph: Graph, hints: Hints, marks: Marks, items: np.ndarray, start: int, stop: int, above: int
) -> int:
    if stop - start == 1:
        return hints.item_freq[items[start]]
    mark(marks, items, start, stop)
    key = 0
    for at in range(start, stop):
        key ^= hints.item_hashes[items[at]]
    slot = top_bits(scrambled(key), HINT_BITS)
    if hints.ids[slot] == key and holds(graph, hints.rows[slot], marks, stop - start):
        above = hints.rows[slot]
    hints.ids[slot], hints.rows[slot] = key, descend(graph, above, marks, stop - start)
    return graph.freq[hints.rows[slot]]


@kernel
def count_consequents(lattice: Graph, found: Rules, recent: Hints, scratch: Marks, freq: np.ndarray) -> None:
    graph, rules, hints, marks = bare(lattice), bare(found), bare(recent), bare(scratch)
    for rule in range(len(freq)):
        start, stop = rules.right_offsets[rule], rules.right_offsets[rule + 1]
        freq[rule] = freq_of(graph, hints, marks, rules.right, start, stop, rules.upper[rule])


@kernel
def find_rivals(
    lattice: Graph, found: Rules, recent: Hints, scratch: Marks, chosen: np.ndarray, rivals: np.ndarray
) -> None:
    """For each chosen rule, the freq and antecedent freq of its most confident simpler rule.

    The search ends at a rival as confident as the rule. Unless the antecedent is a generator, one item less
    gives such a rival; and a generator has no more subsets than the lattice has rows.
    """
    graph, rules, hints, marks = bare(lattice), bare(found), bare(recent), bare(scratch)
    for at in range(len(chosen)):
        rule = chosen[at]
        upper, lower, start = rules.upper[rule], rules.lower[rule], rules.left_offsets[rule]
        size, best, best_left = rules.left_offsets[rule + 1] - start, 0, 1
        # The first `size` trials leave out one item each. The rest are the bit masks of all proper subsets.
        for trial in range(size + (1 << min(size, 62)) - 1):
            kept = 0
            for each in range(size):
                hints.part[kept] = rules.left[start + each]
                kept += each != trial if trial < size else (trial - size) >> each & 1 == 1
            left = freq_of(graph, hints, marks, hints.part, 0, kept, lower)
            for each in range(rules.right_offsets[rule], rules.right_offsets[rule + 1]):
                hints.part[kept] = rules.right[each]
                kept += 1
            both = freq_of(graph, hints, marks, hints.part, 0, kept, upper)
            if ratio_at_least(both, left, best, best_left):
                best, best_left = both, left
            if ratio_at_least(best, best_left, graph.freq[upper], graph.freq[lower]):
                break
        rivals[0, at], rivals[1, at] = best, best_left
