"""The survey of a search for sequences. Branches are sampled as in the lattice's survey."""

import math
from typing import Any

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lattice.stack import MAX_PREFIX_DEPTH, Record
from sparkfcil.kernels.lattice.survey import gets_probes, start_sampling
from sparkfcil.kernels.sequences.stack import FOLLOWS, JOINS, Search

ROWS_LOOKED_AT = 24
DAMPING = 0.8
# A node that stands for this many has settled that the search is too large, and is not descended from.
HOPELESS_WEIGHT = 1e30


@step
def promise(s: Search, branch: Record) -> float:
    """Roughly the work in a subtree, from the extensions that look frequent in some of its rows."""
    state, looked_at = s.state[0], min(ROWS_LOOKED_AT, branch.freq)
    slack = (branch.freq + 1) / state.min_count
    least, extensions, held = looked_at / slack, 0, 0
    for is_counting in (True, False):
        for number in range(looked_at):
            occurrence = s.occurrences[branch.occurrences + number * branch.freq // looked_at]
            row, own = s.rows[occurrence.row], s.entries[occurrence.entry]
            ends = own.bits & s.words[(row.ends if branch.key >= state.item_count else row.after) + own.word]
            for position in range(row.entries, row.entries_end):
                entry = s.entries[position]
                known = s.items[entry.item]
                if is_counting:
                    bits = entry.bits & -(entry.word == own.word)
                    follows = (entry.word > own.word) | (bits & (ends ^ -ends) != 0)
                    known.counts += FOLLOWS * follows + JOINS * ((entry.item > own.item) & (bits & ends != 0))
                elif known.counts:
                    for count in (known.counts & (JOINS - 1), known.counts >> 32):
                        extensions += count >= least
                        held += min(count, looked_at) * (count >= least)
                    known.counts = 0
    if not extensions:
        return slack
    survival = held / (extensions * (looked_at + 1))
    depth = min((extensions + 1) / 2, 1 + math.log(slack) / -math.log(survival))
    return slack * math.exp(min(DAMPING * depth * math.log(2 * (extensions + 1) / depth), 80.0))


@step
def prepare_to_sample(s: Any, node: Record) -> None:
    start_sampling(s, node)
    for position in range(node.items, node.items_end):
        s.items[s.ints[position]].counts = 0
    for position in range(node.branches, node.branches_end):
        branch = s.branches[position]
        branch.promise = promise(s, branch)
        node.promise += branch.promise


@step
def is_sampled(node: Record, branch: Record, child: Record) -> bool:
    branches = node.branches_end - node.branches
    return node.weight < HOPELESS_WEIGHT and gets_probes(node, branch.promise, child, branches)


@step
def record_sample(s: Search, node: Record, length: int, is_reported: bool) -> None:
    state = s.state[0]
    sample = s.batch.samples[state.found]
    sample.weight, sample.is_reported = node.weight, is_reported
    sample.work = state.work + 60 * length * is_reported
    for level in range(MAX_PREFIX_DEPTH):
        sample.path[level] = s.keys[level] if level < length else -1
    state.found += 1
