"""Generators, as the minimal hitting sets of the faces that enter a closed itemset.

A face of one item puts that item in every generator. The other faces go through MMCS (Murakami and Uno):
take a face that is not yet hit, try each of its items, and go on only while every item chosen so far is
the sole hit of some face. Sets of items are bits by position in the closed itemset.
"""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import short_loop_kernel, step
from sparkfcil.kernels.lattice.faces import Faces
from sparkfcil.kernels.lattice.stack import Record
from sparkfcil.kernels.words import lowest_bit, popcount

# A depth of -1 means that the closed itemset at `row` has not been started.
PROGRESS = np.dtype([(name, "i8") for name in ("row", "depth", "item_words", "face_words", "written")])


class Hitting(NamedTuple):
    """The state of the search, which lasts between calls: one itemset can have millions of generators."""

    progress: np.ndarray
    chosen: np.ndarray  # the items of the generator under way
    face_start: np.ndarray  # for each face, where it is in `wide_words`
    faces_of: np.ndarray  # for each item, the faces that hold it
    # For each depth:
    item: np.ndarray
    allowed: np.ndarray  # the items that deeper levels may choose
    untried: np.ndarray  # the items of this level's face that are still to try
    unhit: np.ndarray  # faces
    hit_once: np.ndarray


class Generators(NamedTuple):
    row: np.ndarray
    item_offsets: np.ndarray
    items: np.ndarray


@step
def list_items(f: Faces, first: int, positions: int, out: Generators, end: int) -> int:
    while positions:
        out.items[end] = f.items[first + lowest_bit(positions)]
        end += 1
        positions &= positions - 1
    return end


@step
def start(f: Faces, h: Hitting, p: Record) -> None:
    """Choose the items of one-item faces, and index the other faces."""
    length = f.item_offsets[p.row + 1] - f.item_offsets[p.row]
    item_words = (length + 63) >> 6
    for word in range(item_words):
        h.chosen[word], h.allowed[word] = 0, -1
    h.chosen[0] = f.singles[p.row]
    face, count = f.first_wide[p.row], 0
    while face:
        at, size = f.wide_offsets[face - 1], 0
        for word in range(item_words):
            size += popcount(f.wide_words[at + word])
        if size == 1:
            for word in range(item_words):
                h.chosen[word] |= f.wide_words[at + word]
        else:
            h.face_start[count] = at
            count += 1
        face = f.next_wide[face - 1]
    face_words = (count + 63) >> 6
    for word in range(face_words):
        h.unhit[word] = h.hit_once[word] = 0
    for at in range(length * face_words):
        h.faces_of[at] = 0
    for face in range(count):
        bit = 1 << (face & 63)
        h.unhit[face >> 6] |= bit
        for word in range(item_words):
            positions = f.wide_words[h.face_start[face] + word]
            while positions:
                h.faces_of[(64 * word + lowest_bit(positions)) * face_words + (face >> 6)] |= bit
                positions &= positions - 1
    p.item_words, p.face_words = item_words, face_words


@step
def take_face(f: Faces, h: Hitting, depth: int, item_words: int, face_words: int) -> bool:
    """Open a level on the unhit face with the fewest allowed items. False if every face is hit."""
    level, best, fewest = depth * item_words, -1, 1 << 62
    for word in range(face_words):
        faces = h.unhit[depth * face_words + word]
        while faces:
            at, size = h.face_start[64 * word + lowest_bit(faces)], 0
            for item_word in range(item_words):
                size += popcount(f.wide_words[at + item_word] & h.allowed[level + item_word])
            best, fewest = (at, size) if size < fewest else (best, fewest)
            faces &= faces - 1
    if best < 0:
        return False
    for word in range(item_words):
        h.untried[level + word] = h.allowed[level + word] & f.wide_words[best + word]
        h.allowed[level + word] &= ~f.wide_words[best + word]
    return True


@step
def next_untried(h: Hitting, depth: int, item_words: int) -> int:
    for word in range(item_words):
        items = h.untried[depth * item_words + word]
        if items:
            h.untried[depth * item_words + word] = items & (items - 1)
            return 64 * word + lowest_bit(items)
    return -1


@step
def stays_minimal(h: Hitting, depth: int, item: int, face_words: int) -> bool:
    """Work out the next level's faces with this item chosen, and whether all earlier choices are needed."""
    level, below = depth * face_words, (depth + 1) * face_words
    for word in range(face_words):
        hit, unhit = h.faces_of[item * face_words + word], h.unhit[level + word]
        h.unhit[below + word] = unhit & ~hit
        h.hit_once[below + word] = (h.hit_once[level + word] & ~hit) | (unhit & hit)
    is_minimal = True
    for above in range(depth):
        sole_hits = 0
        for word in range(face_words):
            sole_hits |= h.faces_of[h.item[above] * face_words + word] & h.hit_once[below + word]
        is_minimal &= sole_hits != 0
    return is_minimal


@step
def flip(h: Hitting, item: int) -> None:
    h.chosen[item >> 6] ^= 1 << (item & 63)


@step
def emit_chosen(f: Faces, h: Hitting, p: Record, out: Generators, item_words: int) -> None:
    end = out.item_offsets[p.written]
    for word in range(item_words):
        end = list_items(f, f.item_offsets[p.row] + 64 * word, h.chosen[word], out, end)
    out.row[p.written], out.item_offsets[p.written + 1] = p.row, end
    p.written += 1


@step
def advance(f: Faces, h: Hitting, p: Record, out: Generators, item_words: int, face_words: int) -> None:
    """Go on to the next generator of the current itemset, or to its end."""
    depth = p.depth
    while depth >= 0:
        item = next_untried(h, depth, item_words)
        if item < 0:
            depth -= 1
            if depth >= 0:
                flip(h, h.item[depth])
        elif stays_minimal(h, depth, item, face_words):
            for word in range(depth * item_words, (depth + 1) * item_words):
                h.allowed[word + item_words] = h.allowed[word]
            h.allowed[depth * item_words + (item >> 6)] |= 1 << (item & 63)
            h.item[depth] = item
            flip(h, item)
            if not take_face(f, h, depth + 1, item_words, face_words):
                emit_chosen(f, h, p, out, item_words)
                flip(h, item)
                break
            depth += 1
    p.depth = depth


@short_loop_kernel
def list_generators(batch: Faces, hitting: Hitting, generators: Generators, longest: int) -> None:
    """Fill `generators`, going on from where the last call stopped."""
    f, h, out = bare(batch), bare(hitting), bare(generators)
    p = h.progress[0]
    p.written = out.item_offsets[0] = 0
    most_rows, most_items = len(generators.row), len(generators.items) - longest
    while p.row < len(batch.id) and p.written < most_rows and out.item_offsets[p.written] <= most_items:
        if p.depth >= 0:
            if p.item_words == p.face_words == 1:  # the usual case, for which the loops compile away
                advance(f, h, p, out, 1, 1)
            else:
                advance(f, h, p, out, p.item_words, p.face_words)
        elif not f.first_wide[p.row]:
            h.chosen[0] = f.singles[p.row]
            emit_chosen(f, h, p, out, 1)
        else:
            start(f, h, p)
            if take_face(f, h, 0, p.item_words, p.face_words):
                p.depth = 0
            else:
                emit_chosen(f, h, p, out, p.item_words)
        p.row += p.depth < 0
