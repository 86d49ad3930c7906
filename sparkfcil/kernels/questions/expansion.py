"""From closed itemsets and their generators to every frequent itemset, exactly once.

The itemsets that close to C lie between a generator and C. Those intervals overlap, so they are first cut
into disjoint *cubes*: some required items, and any choice of the optional ones. A cube's size is a sum of
binomials, which counts a result without making it. Both kernels stop when their output is full, and resume.
"""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel, step

FREE, REQUIRED, BARRED = range(3)


class Classes(NamedTuple):
    """Class c is the closed itemset `closed[c]`, with the generators `generators[starts[c]:starts[c + 1]]`.

    Both name lists of sorted codes, in `offsets` and `codes`.
    """

    offsets: np.ndarray
    codes: np.ndarray
    closed: np.ndarray
    starts: np.ndarray
    generators: np.ndarray  # reordered within a class, so that those still possible come first


class Decisions(NamedTuple):
    """A path in the tree that requires an item on one side and bars it on the other."""

    role: np.ndarray  # by code
    item: np.ndarray  # by depth
    possible: np.ndarray  # by depth: how many generators were possible before that decision
    position: np.ndarray  # the class and the depth


class Cubes(NamedTuple):
    """Cube i holds `codes[offsets[i]:offsets[i + 1]]`: its required items, then its optional ones."""

    offsets: np.ndarray
    codes: np.ndarray
    required: np.ndarray
    origin: np.ndarray  # its class


@step
def _nearest_generator(
    classes: Classes, role: np.ndarray, start: int, possible: int, room: int
) -> tuple[int, int]:
    """How many generators stay possible, and an item that the nearest one lacks, or -1 if it is complete."""
    generators, at, least, wanted = classes.generators, start, room + 1, -1
    while at < start + possible and least:
        generator, lacking, last = generators[at], 0, -1
        for each in range(classes.offsets[generator], classes.offsets[generator + 1]):
            code = classes.codes[each]
            if role[code] == BARRED:
                lacking = room + 1
                break
            if role[code] == FREE:
                lacking, last = lacking + 1, code
        if lacking > room:
            possible -= 1
            generators[at], generators[start + possible] = generators[start + possible], generator
            continue
        if lacking < least:
            least, wanted = lacking, last
        at += 1
    return possible, wanted


@step
def _append_items(
    classes: Classes, closed: int, role: np.ndarray, wanted: int, to: np.ndarray, end: int
) -> int:
    for each in range(classes.offsets[closed], classes.offsets[closed + 1]):
        if role[classes.codes[each]] == wanted:
            to[end] = classes.codes[each]
            end += 1
    return end


@kernel
def cut_cubes(given: Classes, path: Decisions, max_length: int, into: Cubes) -> int:
    """Returns how many cubes it wrote: 0 when all classes are done."""
    classes, cubes, (role, item, possible_at, position) = bare(given), bare(into), bare(path)
    current, depth, count = position[0], position[1], 0
    required = 0
    for level in range(depth):
        required += role[item[level]] == REQUIRED
    while current < len(given.closed):
        closed, start, end = classes.closed[current], classes.starts[current], cubes.offsets[count]
        length = classes.offsets[closed + 1] - classes.offsets[closed]
        if count == len(into.origin) or end + length > len(into.codes):
            break
        possible = possible_at[depth - 1] if depth else classes.starts[current + 1] - start
        possible, wanted = _nearest_generator(classes, role, start, possible, max_length - required)
        if wanted >= 0:
            role[wanted], item[depth], possible_at[depth] = REQUIRED, wanted, possible
            depth, required = depth + 1, required + 1
            continue
        if possible:
            end = _append_items(classes, closed, role, REQUIRED, cubes.codes, end)
            if required < max_length:
                end = _append_items(classes, closed, role, FREE, cubes.codes, end)
            cubes.required[count], cubes.origin[count], cubes.offsets[count + 1] = required, current, end
            count += 1
        while depth and role[item[depth - 1]] == BARRED:
            depth -= 1
            role[item[depth]] = FREE
        if depth:
            role[item[depth - 1]] = BARRED
            required -= 1
        else:
            current += 1
    position[0], position[1] = current, depth
    return count


@kernel
def expand(
    given: Cubes,
    max_length: int,
    position: np.ndarray,
    picked: np.ndarray,
    offsets: np.ndarray,
    codes: np.ndarray,
    origin: np.ndarray,
) -> int:
    """Writes non-empty, sorted itemsets with their classes, and returns how many: 0 when all are done.

    `position` is the cube and the number of its optional items that are `picked`.
    """
    cubes, out, picks = bare(given), bare(codes), bare(picked)
    cube, size, count, end = position[0], position[1], 0, 0
    while cube < len(given.origin) and count < len(origin):
        at, required, stop = cubes.offsets[cube], cubes.required[cube], cubes.offsets[cube + 1]
        optional = at + required
        if end + required + size > len(codes):
            break
        pick = 0
        for _ in range(required + size):
            if pick == size or (at < optional and cubes.codes[at] < cubes.codes[picks[pick]]):
                out[end] = cubes.codes[at]
                at += 1
            else:
                out[end] = cubes.codes[picks[pick]]
                pick += 1
            end += 1
        if required + size:
            origin[count], offsets[count + 1] = cubes.origin[cube], end
            count += 1
        following = picks[size - 1] + 1 if size else optional
        if following < stop and required + size < max_length:
            picks[size] = following
            size += 1
            continue
        if size and following == stop:
            size -= 1
        if size:
            picks[size - 1] += 1
        else:
            cube += 1
    position[0], position[1] = cube, size
    return count
