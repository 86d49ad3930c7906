"""The survey of a search for sequences. Branches are sampled as in the lattice's survey."""

import math

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lattice.stack import MAX_PREFIX_DEPTH, Record
from sparkfcil.kernels.lattice.survey import EVEN_SHARE
from sparkfcil.kernels.sequences.stack import Search
from sparkfcil.kernels.words import scrambled, top_bits

ROWS_LOOKED_AT = 6
# A node that stands for this many has settled that the search is too large, and is not descended from.
HOPELESS_WEIGHT = 1e30


@step
def promise(s: Search, branch: Record, survival: float) -> float:
    """Roughly the size of a subtree, from how many items come later in a few of its rows."""
    looked_at, later = min(ROWS_LOOKED_AT, branch.freq), 0.0
    for number in range(looked_at):
        occurrence = s.occurrences[branch.occurrences + number * branch.freq // looked_at]
        row, own = s.rows[occurrence.row], s.entries[occurrence.entry]
        first = own.bits & -own.bits
        for position in range(row.entries, row.entries_end):
            entry = s.entries[position]
            beyond = -first if entry.item > own.item else first ^ -first
            later += entry.word > own.word or (entry.word == own.word and entry.bits & beyond != 0)
    later, slack = later / looked_at + 1, (branch.freq + 1) / s.state[0].min_count
    depth = min(later / 2, 1 + math.log(slack) / -math.log(survival))
    return slack * math.exp(min(0.7 * depth * math.log(2 * later / depth), 80.0))


@step
def prepare_to_sample(s: Search, node: Record) -> None:
    state = s.state[0]
    state.random = scrambled(state.random) + 1
    node.carry = top_bits(state.random, 53) / 2.0**53
    entries = node.entries_end - s.rows[node.rows].entries
    survival = min(0.99, entries / ((node.rows_end - node.rows) * (node.items_end - node.items)))
    node.promise = 0.0
    for position in range(node.branches, node.branches_end):
        branch = s.branches[position]
        branch.promise = promise(s, branch, survival)
        node.promise += branch.promise


@step
def is_sampled(node: Record, branch: Record, child: Record) -> bool:
    share = (1 - EVEN_SHARE) * branch.promise / node.promise + EVEN_SHARE / (
        node.branches_end - node.branches
    )
    probes = node.probes * share
    child.probes, child.weight = max(probes, 1.0), node.weight / min(probes, 1.0)
    node.carry += min(probes, 1.0)
    if node.carry < 1 or node.weight > HOPELESS_WEIGHT:
        return False
    node.carry -= 1
    return True


@step
def record_sample(s: Search, node: Record, length: int, is_reported: bool) -> None:
    state = s.state[0]
    sample = s.batch.samples[state.found]
    sample.weight, sample.is_reported = node.weight, is_reported
    sample.work = state.work + 60 * length * is_reported
    for level in range(MAX_PREFIX_DEPTH):
        sample.path[level] = s.keys[level] if level < length else -1
    state.found += 1
