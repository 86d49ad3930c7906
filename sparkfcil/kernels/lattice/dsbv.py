"""Subsume lists on bit vectors.

Extension b subsumes a when every basket with a has b. That then holds in all descendants, so a's dynamic
superset bit vector (DSBV) records it, the children inherit it, and it is never tested again.
"""

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lanes import LANE, any_bit, load, repeated
from sparkfcil.kernels.lattice.dbv import is_subset
from sparkfcil.kernels.lattice.stack import INDEX_BITS, INDEX_MASK, Record, Search, extension


@step
def lacking_just_one(s: Search, node: Record, offset: int) -> Record:
    """The rows of one lane that hold all extensions but one."""
    once = twice = repeated(0)
    for index in range(node.count):
        lacking = ~load(s.words, extension(s, node, index).tids + offset)
        twice = twice | (once & lacking)
        once = once | lacking
    return once & ~twice


@step
def list_suspects(s: Search, node: Record) -> int:
    """List in `keys` the extensions that may subsume another, and return how many.

    A row that lacks b alone shows that b subsumes nothing. On dense data a few lanes clear most of them.
    """
    words, keys, first, suspects = s.words, s.keys, node.extensions, node.count
    for index in range(suspects):
        keys[index] = s.extensions[first + index].tids << INDEX_BITS | index
    for offset in range(0, min(node.width, 4 * LANE), LANE):
        witnesses, kept = lacking_just_one(s, node, offset), 0
        for at in range(suspects):
            key = keys[at]
            keys[kept] = key
            kept += not any_bit(witnesses & ~load(words, (key >> INDEX_BITS) + offset))
        if kept == suspects or not kept:
            return kept
        suspects = kept
    return suspects


@step
def subsumers_in_vectors(s: Search, node: Record, index: int, suspects: int) -> int:
    """List this extension's subsumers in `subsumers`, and return how many.

    The list ends at the first that is earlier or more frequent, since that settles everything.
    """
    words, keys, subsumed = s.words, s.keys, extension(s, node, index)
    tids, found = subsumed.tids, 0
    first_lane = load(words, tids)
    for at in range(suspects):
        other_tids, other_index = keys[at] >> INDEX_BITS, keys[at] & INDEX_MASK
        if any_bit(first_lane & ~load(words, other_tids)) | (other_index == index):
            continue
        other = extension(s, node, other_index)
        if subsumed.dsbv & other.bit or is_subset(words, tids, other_tids, node.width):
            subsumed.dsbv |= other.bit
            s.subsumers[found] = other_index
            found += 1
            if other_index < index or other.freq > subsumed.freq:
                break
    return found
