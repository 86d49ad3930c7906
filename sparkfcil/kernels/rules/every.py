"""Every rule: the itemsets that each closed itemset is the closure of, and the ways to split each in two."""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel, step
from sparkfcil.kernels.rules.found import Rules, has_room
from sparkfcil.kernels.rules.graph import Graph, Marks, descend, mark
from sparkfcil.kernels.sorting import sort_first

# An item's role is a sum of these.
NOT_LEFT, NOT_RIGHT, REQUIRED = 1, 2, 4
NEITHER = NOT_LEFT | NOT_RIGHT


class Shape(NamedTuple):
    roles: np.ndarray
    required: int
    most_left: int
    most_right: int


class Growth(NamedTuple):
    """An itemset growing from a generator, and for each item a list of the generators that are done."""

    is_member: np.ndarray
    members: np.ndarray
    resume: np.ndarray
    ordered: np.ndarray
    first_entry: np.ndarray
    next_entry: np.ndarray
    entry_generator: np.ndarray


class Itemsets(NamedTuple):
    source: np.ndarray  # the position of each one's closure among the rows given
    offsets: np.ndarray
    items: np.ndarray
    most_sets: int
    most_items: int


class Split(NamedTuple):
    is_right: np.ndarray
    moved: np.ndarray  # at each depth, the position of the item that went to the right
    closure: np.ndarray  # and the row of what stayed on the left


@step
def completes_earlier(graph: Graph, growth: Growth, item: int) -> bool:
    """An itemset belongs to the first generator that it holds."""
    entry = growth.first_entry[item]
    while entry:
        generator = growth.entry_generator[entry]
        at, stop = graph.generator_item_offsets[generator], graph.generator_item_offsets[generator + 1]
        while at < stop and growth.is_member[graph.generator_items[at]]:
            at += 1
        if at == stop:
            return True
        entry = growth.next_entry[entry]
    return False


@step
def seed(graph: Graph, shape: Shape, growth: Growth, row: int, generator: int) -> tuple[int, bool]:
    """Start from a generator and the required items. Returns their number, and whether they may grow."""
    size, required, is_allowed = 0, 0, True
    for at in range(graph.generator_item_offsets[generator], graph.generator_item_offsets[generator + 1]):
        item = graph.generator_items[at]
        growth.is_member[item], growth.members[size] = True, item
        size += 1
        is_allowed &= shape.roles[item] & NEITHER != NEITHER
    for at in range(graph.item_offsets[row], graph.item_offsets[row + 1] if shape.required else 0):
        item = graph.items[at]
        required += shape.roles[item] >= REQUIRED
        if shape.roles[item] >= REQUIRED and not growth.is_member[item]:
            growth.is_member[item], growth.members[size] = True, item
            size += 1
            is_allowed &= not completes_earlier(graph, growth, item)
    return size, is_allowed and required == shape.required and size <= shape.most_left + shape.most_right


@step
def retire(graph: Graph, growth: Growth, generator: int, entries: int) -> int:
    for at in range(graph.generator_item_offsets[generator], graph.generator_item_offsets[generator + 1]):
        item = graph.generator_items[at]
        entries += 1
        growth.next_entry[entries], growth.entry_generator[entries] = growth.first_entry[item], generator
        growth.first_entry[item] = entries
    return entries


@kernel
def list_itemsets(
    lattice: Graph, rows: np.ndarray, wanted: Shape, scratch: Growth, progress: np.ndarray, into: Itemsets
) -> int:
    """Each itemset of two items or more whose closure is among `rows`, once. Returns how many."""
    graph, shape, growth, sets = bare(lattice), bare(wanted), bare(scratch), bare(into)
    state, count = progress[0], 0
    while state.at < len(rows) and count < sets.most_sets and sets.offsets[count] < sets.most_items:
        row, is_new = rows[state.at], False
        first, last = graph.item_offsets[row], graph.item_offsets[row + 1]
        generator = graph.generators[graph.generator_offsets[row] + state.generator]
        if state.depth < 0:
            state.size, is_new = seed(graph, shape, growth, row, generator)
            state.base, state.depth, state.position = state.size, 0, first if is_new else last
        elif state.position < last and state.size < shape.most_left + shape.most_right:
            item = graph.items[state.position]
            state.position += 1
            if not growth.is_member[item] and shape.roles[item] & NEITHER != NEITHER:
                growth.is_member[item] = True
                is_new = not completes_earlier(graph, growth, item)
                growth.is_member[item] = is_new
                growth.members[state.size], growth.resume[state.size] = item, state.position
                state.size += is_new
        elif state.size > state.base:
            state.size -= 1
            growth.is_member[growth.members[state.size]] = False
            state.position = growth.resume[state.size]
        else:
            for member in range(state.size):
                growth.is_member[growth.members[member]] = False
            state.entries = retire(graph, growth, generator, state.entries)
            state.depth, state.generator = -1, state.generator + 1
            if graph.generator_offsets[row] + state.generator == graph.generator_offsets[row + 1]:
                for position in range(first, last):
                    growth.first_entry[graph.items[position]] = 0
                state.at, state.generator, state.entries = state.at + 1, 0, 0
        if is_new and state.size > 1:
            for member in range(state.size):
                growth.ordered[member] = growth.members[member]
            sort_first(growth.ordered, state.size)
            for member in range(state.size):
                sets.items[sets.offsets[count] + member] = growth.ordered[member]
            sets.source[count], sets.offsets[count + 1] = state.at, sets.offsets[count] + state.size
            count += 1
    return count


@kernel
def split_itemsets(
    lattice: Graph,
    itemsets: Itemsets,
    uppers: np.ndarray,
    ceilings: np.ndarray,
    wanted: Shape,
    scratch: tuple[Split, Marks],
    progress: np.ndarray,
    into: Rules,
) -> int:
    """Move items to the right for as long as the rule stays confident. Returns the number of rules."""
    graph, sets, shape, rules = bare(lattice), bare(itemsets), bare(wanted), bare(into)
    split, marks, state, count = bare(scratch[0]), bare(scratch[1]), progress[0], 0
    at, depth, position, moved = state.at, state.depth, state.position, state.size
    while at < len(uppers) and has_room(rules, count):
        start, size = sets.offsets[at], sets.offsets[at + 1] - sets.offsets[at]
        most_right = min(shape.most_right, size - 1)
        if depth < 0:
            depth, position, moved, split.closure[0] = 0, 0, 0, uppers[at]
            for each in range(size):
                split.is_right[each] = shape.roles[sets.items[start + each]] & NOT_LEFT
                moved += split.is_right[each]
        elif position < size and moved < most_right and position - moved <= shape.most_left:
            position += 1
            if shape.roles[sets.items[start + position - 1]] & NEITHER:
                continue
            split.is_right[position - 1], split.moved[depth] = True, position - 1
            split.closure[depth + 1] = split.closure[depth]
            depth, moved = depth + 1, moved + 1
        else:
            depth -= 1
            if depth < 0:
                at += 1
            else:
                split.is_right[split.moved[depth]] = False
                position, moved = split.moved[depth] + 1, moved - 1
            continue
        if not 0 < moved <= most_right:
            continue
        left, right = rules.left_offsets[count], rules.right_offsets[count]
        for each in range(size):
            rules.left[left] = rules.right[right] = sets.items[start + each]
            left, right = left + 1 - split.is_right[each], right + split.is_right[each]
        mark(marks, rules.left, rules.left_offsets[count], left)
        lower = split.closure[depth] = descend(graph, split.closure[depth], marks, size - moved)
        if graph.freq[lower] > ceilings[at]:
            position = size  # a still smaller antecedent is at least as frequent
        elif size - moved <= shape.most_left:
            rules.upper[count], rules.lower[count] = uppers[at], lower
            rules.left_offsets[count + 1], rules.right_offsets[count + 1] = left, right
            count += 1
    state.at, state.depth, state.position, state.size = at, depth, position, moved
    return count
