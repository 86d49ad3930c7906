"""Surveying the hybrid search. Branches are sampled as in the closed search, but promise other amounts.

A branch is large where about half of its later items fit together, and a single node where all of them do.
This search keeps no DSBVs, so a survey keeps each branch's promise in its `dsbv`: 0 if it has no child.
"""

import math

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lanes import LANE
from sparkfcil.kernels.lattice.dbv import count_in_vectors
from sparkfcil.kernels.lattice.stack import INDEX_BITS, INDEX_MASK, Record, Search, extension
from sparkfcil.kernels.lattice.survey import gets_probes, promise, record_sample, start_sampling

MOST_PROMISE = 1e17


@step
def promise_on_vectors(s: Search, node: Record, branch: int, child: Record) -> float:
    """The ways to pick as many of the child's later items as would stay frequent if they were independent.

    Real items are not, and the square root of that number is nearer the truth.
    """
    child.freq = extension(s, node, branch).freq
    frequent = count_in_vectors(s, node, branch, child)
    if not frequent:
        return 0.0
    later, loss = 0, 0.0
    for at in range(frequent):
        index, freq = s.keys[at] & INDEX_MASK, s.keys[at] >> INDEX_BITS
        if (index > branch) & (freq < child.freq):
            later += 1
            loss += math.log(child.freq / freq)
    slack = math.log((child.freq + 0.5) / s.state[0].min_count)
    if not 0 < slack < loss:
        return 1.0
    picked = slack / loss
    entropy = -picked * math.log(picked) - (1 - picked) * math.log1p(-picked)
    return math.exp(later * entropy / 2) + later / 2


@step
def look_ahead(s: Search, node: Record, child: Record) -> None:
    """Give each branch its promise, and count those that have any in the node's `closing`."""
    start_sampling(s, node)
    node.closing = 0
    for branch in range(node.cursor, node.stop):
        through, promised = extension(s, node, branch), 0.0
        if not through.is_duplicate:
            promised = promise_on_vectors(s, node, branch, child) if node.width else promise(s, node, branch)
        through.dsbv = math.ceil(min(8 * promised, MOST_PROMISE))
        node.promise += through.dsbv
        node.closing += through.dsbv > 0


@step
def is_sampled(s: Search, node: Record, branch: int, child: Record) -> bool:
    promised = extension(s, node, branch).dsbv
    return promised > 0 and gets_probes(node, promised, child, node.closing)


@step
def record_work(s: Search, depth: int, length: int, merged_words: int) -> None:
    """Describe the node just visited, which gave a maximal itemset of this length, or 0."""
    record_sample(s, depth, 0)
    node, sample = s.nodes[depth], s.batch.samples[s.state[0].closed - 1]
    sample.length = length
    sample.work += 250 * merged_words
    if depth and node.count > node.earlier:
        childless = node.stop - node.cursor - node.closing
        sample.work += (1 + childless / 4) * node.count * (1 + 0.5 * node.width / LANE)
        sample.work += 0 if s.nodes[depth - 1].width else 3 * node.entries
