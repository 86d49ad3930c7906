"""Subsume lists on bit vectors.

Extension b subsumes a when every basket with a has b. That then holds in all descendants, so a's dynamic
superset bit vector (DSBV) records it and the children inherit it. Three filters spare nearly all of the
tests between pairs: the DSBV, witness rows on dense data, and one-word sketches on sparse data.
"""

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lanes import LANE, any_bit, either, load, repeated, store, zero_words
from sparkfcil.kernels.lattice.dbv import first_outside
from sparkfcil.kernels.lattice.stack import INDEX_BITS, INDEX_MASK, Record, Search, extension
from sparkfcil.kernels.words import highest_bit, lowest_bit

WITNESS_LANES = 4


@step
def list_uncovered(s: Search, node: Record) -> tuple[int, bool]:
    """List in `keys` the extensions whose DSBV shows no more frequent subsumer.

    Returns how many, and whether the node is dense.
    """
    freq_of_bit, alive, total_freq = s.freq_of_bit, 0, 0
    for index in range(node.count):
        each = extension(s, node, index)
        freq_of_bit[lowest_bit(each.bit)] = each.freq
        alive |= each.bit
        total_freq += each.freq
    freq_of_bit[64] = uncovered = 0
    for index in range(node.count):
        each = extension(s, node, index)
        s.keys[uncovered] = each.tids << INDEX_BITS | index
        uncovered += freq_of_bit[lowest_bit(each.dsbv & alive)] <= each.freq
    return uncovered, (2 * total_freq > node.count * node.freq) & (node.width > 1)


@step
def list_suspects(s: Search, node: Record, uncovered: int) -> int:
    """List in `suspects` those of `keys` that may subsume another of them, and return how many.

    A row that lacks b alone is a witness that b subsumes nothing.
    """
    words, keys, suspects, count = s.words, s.keys, s.suspects, uncovered
    listed = keys
    for offset in range(0, min(node.width, WITNESS_LANES * LANE), LANE):
        once = twice = repeated(0)
        for at in range(uncovered):
            lacking = ~load(words, (keys[at] >> INDEX_BITS) + offset)
            twice = twice | (once & lacking)
            once = once | lacking
        witnesses, kept = once & ~twice, 0
        for at in range(count):
            key = listed[at]
            suspects[kept], s.telling_lane[kept] = key, 0
            kept += not any_bit(witnesses & ~load(words, (key >> INDEX_BITS) + offset))
        listed, count = suspects, kept
        if not count:
            break
    return count


@step
def note_subsumer(s: Search, node: Record, index: int, other_index: int, equals: int) -> int:
    """Add an equal subsumer to `subsumers` and return their number, or -1 if this one takes the edge away."""
    subsumed, other = extension(s, node, index), extension(s, node, other_index)
    subsumed.dsbv |= other.bit
    subsumed.is_duplicate |= other_index < index
    s.subsumers[equals] = other_index
    return -1 if other_index > index or other.freq > subsumed.freq else equals + 1


@step
def equals_among_suspects(s: Search, node: Record, key: int, suspects: int) -> int:
    """The face of this extension's edge beside itself, in `subsumers`: its size, or -1 for no edge."""
    words, tids, equals = s.words, key >> INDEX_BITS, 0
    for at in range(suspects - 1, -1, -1):
        # The lane that told a suspect apart from one extension will mostly do so for the next.
        other, telling = s.suspects[at], s.telling_lane[at]
        outside = load(words, tids + telling) & ~load(words, (other >> INDEX_BITS) + telling)
        if zero_words(outside) + (other != key) <= 0xFF:  # told apart, or itself, in one branch
            continue
        if not extension(s, node, key & INDEX_MASK).dsbv & extension(s, node, other & INDEX_MASK).bit:
            telling = first_outside(words, tids, other >> INDEX_BITS, node.width)
            if telling < node.width:
                s.telling_lane[at] = telling
                continue
        equals = note_subsumer(s, node, key & INDEX_MASK, other & INDEX_MASK, equals)
        if equals < 0:
            break
    return equals


@step
def sketch_all(s: Search, node: Record) -> None:
    """A sketch is the OR of a vector's words. A subset's sketch is a subset of its superset's."""
    for index in range(node.count):
        tids = extension(s, node, index).tids
        if node.width == 1:
            s.suspects[index] = s.words[tids]
            continue
        folded = load(s.words, tids)
        for at in range(tids + LANE, tids + node.width, LANE):
            folded = folded | load(s.words, at)
        s.suspects[index] = either(folded)
    store(s.suspects, node.count, repeated(0))


@step
def sketched_supersets(s: Search, index: int, first: int, end: int) -> int:
    """As bits, the other extensions among 64 from `first` whose sketches hold this one's."""
    own, found = repeated(s.suspects[index]), 0
    for at in range(first, min(first + 64, end), LANE):
        found |= zero_words(own & ~load(s.suspects, at)) << (at - first)
    return found & ~((index >> 6 == first >> 6) << (index & 63))


@step
def confirms(s: Search, node: Record, tids: int, other: int) -> bool:
    """Whether an extension that passed the sketch really is a superset. One word is its own sketch."""
    return (
        node.width == 1
        or first_outside(s.words, tids, extension(s, node, other).tids, node.width) == node.width
    )


@step
def equals_by_sketch(s: Search, node: Record, key: int) -> int:
    """As `equals_among_suspects`. The most frequent come last and are the likeliest, so they go first."""
    index, equals = key & INDEX_MASK, 0
    for first in range((node.count - 1) & -64, -1, -64):
        likely = sketched_supersets(s, index, first, node.count)
        while likely:
            other = first + highest_bit(likely)
            likely ^= 1 << (other - first)
            if confirms(s, node, key >> INDEX_BITS, other):
                equals = note_subsumer(s, node, index, other, equals)
                if equals < 0:
                    return equals
    return equals


@step
def mark_duplicates(s: Search, node: Record) -> None:
    """Mark the branches that an earlier extension subsumes. Descendants inherit the mark."""
    for index in range(node.earlier, node.count):
        branch, first = extension(s, node, index), 0
        while first < index and not branch.is_duplicate:
            likely = sketched_supersets(s, index, first, index)
            while likely and first + lowest_bit(likely) < index and not branch.is_duplicate:
                branch.is_duplicate = confirms(s, node, branch.tids, first + lowest_bit(likely))
                likely &= likely - 1
            first += 64
