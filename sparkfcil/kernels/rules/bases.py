"""The bases. Each of their rules joins a closed itemset, or one of its generators, to a closed superset."""

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel
from sparkfcil.kernels.rules.found import Rules, has_room
from sparkfcil.kernels.rules.graph import Graph


@kernel
def list_pairs(
    lattice: Graph,
    rows: np.ndarray,
    ceilings: np.ndarray,
    reach: int,
    seen: np.ndarray,
    pairs: tuple[np.ndarray, np.ndarray],
    enough: int,
) -> tuple[int, int]:
    """Pair each row with itself, and with those up to `reach` edges below it that are within its ceiling.

    Stops once there are `enough` pairs, and returns the numbers of rows done and of pairs.
    """
    graph, uppers, lowers, count = bare(lattice), bare(pairs[0]), bare(pairs[1]), 0
    for at in range(len(rows)):
        if count >= enough:
            return at, count
        first = done = count
        lowers[count] = rows[at]
        count += 1
        for _ in range(reach):
            level, done = done, count
            if level == done:
                break
            for pair in range(level, done):
                for edge in range(graph.edge_offsets[lowers[pair]], graph.edge_offsets[lowers[pair] + 1]):
                    lower = graph.lower[edge]
                    if not seen[lower] and graph.freq[lower] <= ceilings[at]:
                        seen[lower], lowers[count] = True, lower
                        count += 1
        for pair in range(first, count):
            seen[lowers[pair]], uppers[pair] = False, rows[at]
    return len(rows), count


@kernel
def list_rules(
    lattice: Graph,
    uppers: np.ndarray,
    lowers: np.ndarray,
    from_generators: bool,
    progress: np.ndarray,
    into: Rules,
) -> int:
    """The rules of each pair, from the lower itemset's generators or from itself. Returns how many."""
    graph, rules, state, count = bare(lattice), bare(into), progress[0], 0
    at, done = state.at, state.generator
    while at < len(uppers) and has_room(rules, count):
        upper, lower = uppers[at], lowers[at]
        if from_generators:
            generator = graph.generators[graph.generator_offsets[lower] + done]
            offsets, items, source = graph.generator_item_offsets, graph.generator_items, np.int64(generator)
            done += 1
        else:
            offsets, items, source = graph.item_offsets, graph.items, np.int64(lower)
        if not from_generators or graph.generator_offsets[lower] + done == graph.generator_offsets[lower + 1]:
            at, done = at + 1, 0
        taken, stop = offsets[source], offsets[source + 1]
        left, right = rules.left_offsets[count], rules.right_offsets[count]
        for position in range(graph.item_offsets[upper], graph.item_offsets[upper + 1]):
            item = graph.items[position]
            is_left = (taken < stop) & (items[taken] == item)  # item arrays have one element to spare
            rules.left[left] = rules.right[right] = item
            taken, left, right = taken + is_left, left + is_left, right + 1 - is_left
        rules.upper[count], rules.lower[count] = upper, lower
        rules.left_offsets[count + 1], rules.right_offsets[count + 1] = left, right
        count += right > rules.right_offsets[count]
    state.at, state.generator = at, done
    return count
