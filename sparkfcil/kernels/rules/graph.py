"""The lattice as arrays, in which a closed itemset is known by its row and leads down to its lower covers."""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel, step
from sparkfcil.kernels.lattice.faces import Table, find

WIDE = -1  # in place of a face of several items


class Graph(NamedTuple):
    freq: np.ndarray
    item_offsets: np.ndarray
    items: np.ndarray
    edge_offsets: np.ndarray  # of the edges that enter each row
    lower: np.ndarray  # each edge's source
    face: np.ndarray  # and the item that it adds
    generator_offsets: np.ndarray
    generators: np.ndarray  # each one's number in the two arrays below
    generator_item_offsets: np.ndarray
    generator_items: np.ndarray


class Marks(NamedTuple):
    """An itemset: the items whose stamp is the current one."""

    stamps: np.ndarray
    current: np.ndarray


@kernel
def number(into: Table, ids: np.ndarray) -> None:
    table, keys = bare(into), bare(ids)
    for row in range(len(ids)):
        slot = find(table, keys, row, len(ids))
        table.pairs[slot], table.pairs[slot + 1] = keys[row], row + 1


@kernel
def look_up(numbered: Table, ids: np.ndarray, rows: np.ndarray) -> None:
    """The row of each id, or -1."""
    table, keys, found = bare(numbered), bare(ids), bare(rows)
    for at in range(len(ids)):
        found[at] = table.pairs[find(table, keys, at, len(ids)) + 1] - 1


@kernel
def group(owners: np.ndarray, offsets: np.ndarray, places: np.ndarray) -> None:
    """A counting sort: each entry's place, and each owner's offset. `offsets` has one zero to spare."""
    owner, ends, place = bare(owners), bare(offsets), bare(places)
    for at in range(len(owners)):
        ends[owner[at] + 2] += 1
    for row in range(2, len(offsets)):
        ends[row] += ends[row - 1]
    for at in range(len(owners)):
        place[at] = ends[owner[at] + 1]
        ends[owner[at] + 1] += 1


@step
def mark(marks: Marks, items: np.ndarray, start: int, stop: int) -> None:
    marks.current[0] += 1
    for at in range(start, stop):
        marks.stamps[items[at]] = marks.current[0]


@step
def holds(graph: Graph, row: int, marks: Marks, size: int) -> bool:
    held = 0
    for at in range(graph.item_offsets[row], graph.item_offsets[row + 1]):
        held += marks.stamps[graph.items[at]] == marks.current[0]
    return held == size


@step
def descend(graph: Graph, row: int, marks: Marks, size: int) -> int:
    """From any closed superset of the `size` marked items to their closure: no lower cover holds them."""
    edge = graph.edge_offsets[row]
    while edge < graph.edge_offsets[row + 1]:
        face = graph.face[edge]
        if face == WIDE:
            is_within = holds(graph, graph.lower[edge], marks, size)
        else:
            is_within = marks.stamps[face] != marks.current[0]
        if is_within:
            row = graph.lower[edge]
            edge = graph.edge_offsets[row]
        else:
            edge += 1
    return row
