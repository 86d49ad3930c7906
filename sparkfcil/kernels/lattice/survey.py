"""A survey: the search with most branches skipped at random, to estimate the size of every subtree.

A node shares its *probes* among its branches by their promise. A branch with less than one probe is taken
with that probability and then stands for those that were not, so the estimates are unbiased whatever the
promise says (Knuth's estimator, with stratified importance sampling).
"""

import math

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lanes import LANE
from sparkfcil.kernels.lattice.stack import MAX_PREFIX_DEPTH, Record, Search, extension
from sparkfcil.kernels.words import scrambled, top_bits

EVEN_SHARE = 0.2  # of the probes, spread evenly in case the promise misleads


@step
def promise(s: Search, node: Record, branch: int) -> float:
    """About how many frequent itemsets would lie below a branch if the later items were independent."""
    later, min_count = node.count - 1 - branch, s.state[0].min_count
    survival = extension(s, node, branch + (later + 1) // 2).freq / node.freq
    slack = extension(s, node, branch).freq / min_count
    size, ways = 1.0, 1.0
    for added in range(min(later, 64)):
        ways *= (later - added) / (added + 1)
        slack *= survival
        size += ways * min(slack, 1.0) ** min(math.sqrt(min_count) + 1, 30.0)
        if slack < 0.05:
            break
    return min(size, 1e100) ** 0.85


@step
def start_sampling(s: Search, node: Record) -> None:
    state = s.state[0]
    state.random = scrambled(state.random) + 1
    node.carry = top_bits(state.random, 53) / 2.0**53
    node.promise = 0.0


@step
def prepare_to_sample(s: Search, node: Record) -> None:
    start_sampling(s, node)
    for branch in range(node.cursor, node.stop):
        if not extension(s, node, branch).is_duplicate:
            node.promise += promise(s, node, branch)


@step
def is_sampled(s: Search, node: Record, branch: int, child: Record, branches: int) -> bool:
    return gets_probes(node, promise(s, node, branch), child, branches)


@step
def gets_probes(node: Record, promised: float, child: Record, branches: int) -> bool:
    share = (1 - EVEN_SHARE) * promised / node.promise + EVEN_SHARE / branches
    probes = node.probes * share if branches > 1 else node.probes
    child.probes, child.weight = max(probes, 1.0), node.weight / min(probes, 1.0)
    if probes >= 1:
        return True
    node.carry += probes
    if node.carry < 1:
        return False
    node.carry -= 1
    return True


@step
def record_sample(s: Search, depth: int, edges: int) -> None:
    """Describe the node just reported: its path, and roughly the nanoseconds that it costs."""
    node, sample = s.nodes[depth], s.batch.samples[s.state[0].closed - 1]
    sample.weight, sample.length, sample.edges = node.weight, node.length, edges
    for level in range(MAX_PREFIX_DEPTH):
        sample.path[level] = s.nodes[level].cursor - 1 - s.nodes[level].earlier if level < depth else -1
    sample.work = 40.0 + 18 * node.count
    if depth:
        parent = s.nodes[depth - 1]
        if parent.width:
            sample.work += parent.count * (3.7 + 0.4 * parent.width / LANE)
        else:
            rows = extension(s, parent, parent.cursor - 1).row_count
            sample.work += rows * (80 + 4 * parent.entries / parent.row_count)
            sample.work += 5 * node.entries if node.count else 0


@step
def record_linking(s: Search, depth: int, edges: int) -> None:
    """Add what the closed search alone spends on a node with vectors: a merge, and the subsumption tests."""
    node, sample = s.nodes[depth], s.batch.samples[s.state[0].closed - 1]
    if depth and node.width and node.count:
        sample.work += (1.2 * (node.count - edges) + 0.06 * edges * node.count) * node.width / LANE
        if node.count_at_merge == node.count:
            sample.work += 120 * max(s.nodes[depth - 1].width, node.width)
