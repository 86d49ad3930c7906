"""Superset bit vectors (DSBV) over closed itemsets in falling freq: AND them, and take the first bit.

An item's vector is *dense*, its words from the first non-zero lane on, or *sparse*, only its non-zero
words with their places.
"""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel, step
from sparkfcil.kernels.lanes import LANE, any_bit, load
from sparkfcil.kernels.questions.galloping import skip_to
from sparkfcil.kernels.sorting import sort_first
from sparkfcil.kernels.words import lowest_bit

STRIDE = 4 * LANE  # words that a dense scan tests at once


class Vectors(NamedTuple):
    """By item code, then the words that all items share. Sparse items' words come first."""

    rarity: np.ndarray  # sorts sparse before dense and rare before common; its low half is the code
    first: np.ndarray  # the place of the first non-zero word
    start: np.ndarray  # sparse: where its words start. Dense: where its word 0 would be
    end: np.ndarray  # sparse: where its words end. Dense: -1
    places: np.ndarray  # of each sparse word
    words: np.ndarray
    width: int  # words in a whole vector, a multiple of STRIDE


@kernel
def survey(
    offsets: np.ndarray, codes: np.ndarray, order: np.ndarray, first: np.ndarray, filled: np.ndarray
) -> None:
    """Each item's first non-zero word, and how many it has. `first` comes in at -1, and `filled` at 0."""
    for bit in range(len(order) - 1, -1, -1):
        for at in range(offsets[order[bit]], offsets[order[bit] + 1]):
            code = codes[at]
            filled[code] += first[code] != bit >> 6
            first[code] = bit >> 6


@kernel
def set_bits(offsets: np.ndarray, codes: np.ndarray, order: np.ndarray, vectors: Vectors) -> None:
    """The `end` of a sparse item comes in at its `start`."""
    _, _, start, end, places, words, _ = bare(vectors)
    for bit in range(len(order)):
        place, mask = bit >> 6, 1 << (bit & 63)
        for at in range(offsets[order[bit]], offsets[order[bit] + 1]):
            code = codes[at]
            if end[code] < 0:
                words[start[code] + place] |= mask
                continue
            if end[code] == start[code] or places[end[code] - 1] != place:
                places[end[code]] = place
                end[code] += 1
            words[end[code] - 1] |= mask


@step
def _first_sparse(vectors: Vectors, cursors: np.ndarray, ends: np.ndarray, sparse: int, count: int) -> int:
    """The rarest item leads. The others are asked only where it has a word."""
    places, words = vectors.places, vectors.words
    for lead in range(cursors[0], ends[0]):
        place, word = places[lead], words[lead]
        for other in range(sparse, count):
            word &= words[cursors[other] + place]
        other = 1
        while word and other < sparse:
            at = cursors[other] = skip_to(places, cursors[other], ends[other], place)
            if at == ends[other]:
                return -1
            word = word & words[at] if places[at] == place else 0
            other += 1
        if word:
            return 64 * place + lowest_bit(word)
    return -1


@step
def _first_dense(vectors: Vectors, starts: np.ndarray, count: int, begin: int) -> int:
    words = vectors.words
    for place in range(begin - begin % STRIDE, vectors.width, STRIDE):
        at = starts[0] + place
        a, b = load(words, at), load(words, at + LANE)
        c, d = load(words, at + 2 * LANE), load(words, at + 3 * LANE)
        for other in range(1, count):
            at = starts[other] + place
            a, b = a & load(words, at), b & load(words, at + LANE)
            c, d = c & load(words, at + 2 * LANE), d & load(words, at + 3 * LANE)
            if other & 3 == 3 and not any_bit(a | b | c | d):
                break
        if any_bit(a | b | c | d):
            lane = 0 if any_bit(a) else 1 if any_bit(b) else 2 if any_bit(c) else 3
            for near in range(place + lane * LANE, place + STRIDE):
                word = -1
                for other in range(count):
                    word &= words[starts[other] + near]
                if word:
                    return 64 * near + lowest_bit(word)
    return -1


@kernel
def first_common_bits(
    given: Vectors, offsets: np.ndarray, codes: np.ndarray, scratch: np.ndarray, found: np.ndarray
) -> None:
    """For each itemset the first bit that all its items share, or -1. `scratch` is two rows for its items."""
    vectors, cursors, ends = bare(given), bare(scratch[0]), bare(scratch[1])
    for query in range(len(found)):
        count, begin = offsets[query + 1] - offsets[query], 0
        for each in range(count):
            code = codes[offsets[query] + each]
            if code < 0 or vectors.first[code] < 0:
                begin = -1
                break
            begin = max(begin, vectors.first[code])
            cursors[each] = vectors.rarity[code]
        if begin < 0 or not count:
            found[query] = begin
            continue
        sort_first(cursors, count)
        sparse = 0
        for each in range(count):
            code = cursors[each] & 0xFFFFFFFF
            cursors[each], ends[each] = vectors.start[code], vectors.end[code]
            sparse += ends[each] >= 0
        if sparse:
            # No dense vector is stored before its first word.
            cursors[0] = skip_to(vectors.places, cursors[0], ends[0], begin)
            found[query] = _first_sparse(vectors, cursors, ends, sparse, count)
        else:
            found[query] = _first_dense(vectors, cursors, count, begin)
