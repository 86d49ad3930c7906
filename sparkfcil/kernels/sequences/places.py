"""Counting, for each place in a sequence, the customers in whom an item could fill it.

Place 2j is a new itemset before itemset j, and place 2j + 1 is itemset j itself. Each customer gets a new
*tick*, so that an item counts once for them.
"""

from typing import NamedTuple

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.sequences.matching import item_of, last_itemset, states_after
from sparkfcil.kernels.sequences.stack import Search

NEVER = -(1 << 60)


class Check(NamedTuple):
    length: int
    needed: int
    for_subtree: bool
    since: int  # the first valid tick


@step
def begin_check(s: Search, length: int) -> int:
    """Void all counts, and rule out for each itemset the items that it has. Gives the first valid tick."""
    state, place = s.state[0], -1
    state.tick += 1
    for position in range(length):
        place += 2 * (s.keys[position] < state.item_count)
        cell = s.cells[place * state.item_count + item_of(s, s.keys[position])]
        cell.tick, cell.count = state.tick, NEVER
    return state.tick


@step
def count_visits(s: Search, place: int, first: int, end: int, since: int) -> int:
    """Count their items at a place, once for each tick. Gives the highest of those counts."""
    state, highest = s.state[0], 0
    cells, tick = place * state.item_count, state.tick
    start, stop = s.customers.offsets[first], s.customers.offsets[end]
    for position in range(start, stop):
        cell = s.cells[cells + s.customers.items[position]]
        count = (cell.count & -(cell.tick >= since)) + (cell.tick != tick)
        cell.tick, cell.count = tick, count
        highest = max(highest, count)
    s.best[place] = max(s.best[place], highest)
    state.work += 8 + stop - start
    return highest


@step
def fills(s: Search, check: Check, place: int, at: int, first: int, end: int) -> bool:
    """Count some visits. Whether an item of theirs has then enough customers, and may go before key `at`."""
    state = s.state[0]
    if count_visits(s, place, first, end, check.since) < check.needed:
        return False
    if not state.elements:
        return True
    # For a subtree, the automaton must reach the last itemset in every state that it did before.
    length = last_itemset(s, check.length) if check.for_subtree else check.length
    for position in range(length):
        s.trial[position + (position >= at)] = s.keys[position]
    wanted = states_after(s, s.keys, length, False) if check.for_subtree else 1 << state.elements
    for position in range(s.customers.offsets[first], s.customers.offsets[end]):
        item = s.customers.items[position]
        if s.cells[place * state.item_count + item].count == check.needed:
            s.trial[at] = item + (place & 1) * state.item_count
            if not wanted & ~states_after(s, s.trial, length + 1, False):
                return True
    return False
