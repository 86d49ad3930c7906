"""A node's *chain*: as many of its last, most frequent extensions as are frequent together.

Every itemset below a branch of the chain lies inside the chain, so one test settles all those branches.
"""

import numpy as np

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lattice.children import close
from sparkfcil.kernels.lattice.dbv import intersect
from sparkfcil.kernels.lattice.stack import INDEX_BITS, Record, Search, extension


@step
def chain_tids(s: Search, node: Record, first: int) -> int:
    """Where the DBV of the chain from this extension on is kept: in the room for a child's DBVs."""
    if first == node.count - 1:
        return extension(s, node, first).tids
    return node.words_end + (1 + (first & 1)) * node.width


@step
def longest_chain(s: Search, node: Record) -> tuple[int, int]:
    """The index of the chain's first extension, and its freq."""
    first = node.count - 1
    freq = extension(s, node, first).freq
    while first > node.earlier:
        chain, longer = chain_tids(s, node, first), chain_tids(s, node, first - 1)
        fewer = intersect(s.words, chain, extension(s, node, first - 1).tids, longer, node.shifts, node.width)
        if fewer < s.state[0].min_count:
            break
        first, freq = first - 1, fewer
    return first, freq


@step
def is_extended(s: Search, node: Record, first: int) -> bool:
    """Whether an extension outside the chain is frequent with it. The one that ended it is not."""
    chain = chain_tids(s, node, first)
    for index in range(first - 1 - (first > node.earlier), -1, -1):
        tids = extension(s, node, index).tids
        if intersect(s.words, chain, tids, node.words_end, node.shifts, node.width) >= s.state[0].min_count:
            return True
    return False


@step
def close_chain(s: Search, node: Record, first: int, freq: int, child: Record) -> None:
    """Make the child the node with all of its chain."""
    for index in range(first, node.count):
        s.subsumers[index - first] = np.int64(extension(s, node, index).item) << INDEX_BITS | index
    child.freq, child.count = freq, 0
    close(s, node, first, child, node.count - first)
