"""Looking back: whether one more item can be put into a sequence, in enough of its customers (as in BIDE).

Place 2j is a new itemset before itemset j, and place 2j + 1 is itemset j itself. For each customer a pass
from the last itemset to the first finds the visits that can fill each place, and their items are counted.
A place is given up once no item can reach the count, which mostly takes a few customers.
"""

from typing import NamedTuple

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lattice.stack import Record
from sparkfcil.kernels.sequences.bitstrings import BACKWARD, next_set, visit_count, width_of, windows
from sparkfcil.kernels.sequences.matching import item_of, last_itemset, may_join_last, states_after
from sparkfcil.kernels.sequences.stack import UNLIMITED, Search
from sparkfcil.kernels.words import lowest_bit

NEVER = -(1 << 60)


class Check(NamedTuple):
    length: int
    needed: int
    for_subtree: bool
    since: int  # the first valid tick


@step
def has_insertion(s: Search, node: Record, length: int, needed: int, for_subtree: bool) -> bool:
    """Whether a match with one more item, not at the end, has `needed` customers.

    With `for_subtree` the item must lie before the last itemset and leave the first end where it is. Then
    it can be put into every sequence below the node too, and none of them is closed.
    """
    state, last_place, lowest = s.state[0], 2 * node.itemsets - 1, 0
    check = Check(length, needed, for_subtree, _begin(s, length))
    for place in range(last_place + 1):
        is_open = state.has_itemsets if place & 1 else place == 0 or state.max_gap == UNLIMITED
        s.best[place] = 0 if is_open and place <= last_place - for_subtree else NEVER
    for number in range(node.rows, node.rows_end):
        least = needed - (node.rows_end - number)
        while lowest <= last_place and s.best[lowest] < least:
            lowest += 1
        if lowest > last_place:
            return False
        state.tick += 1
        state.work += 4 * (last_place + 1 - lowest)
        if state.is_timed:
            is_found = _count_in_windows(s, check, s.rows[number], (last_place, lowest), least)
        else:
            is_found = _count_in_runs(s, check, s.rows[number], (last_place, lowest), least)
        if is_found:
            return True
    return False


@step
def _count_in_runs(s: Search, check: Check, row: Record, places: tuple[int, int], least: int) -> bool:
    """With no gaps, a new itemset lies between the first end of one and the last useful end of the next."""
    first_visit, visits, depth = s.customers.starts[row.customer], visit_count(s, row), check.length
    last = row.first if check.for_subtree else visits - 1
    for place in range(places[0], places[1] - 1, -2):
        last = next_set(s, row.ends, last, visits, BACKWARD)
        visit = last if s.best[place] >= least else -1
        while visit >= 0:
            if _fills(s, check, place, depth, first_visit + visit, first_visit + visit + 1):
                return True
            visit = next_set(s, row.ends, visit - 1, visits, BACKWARD)
        row, depth = _before_last_itemset(s, row, depth), last_itemset(s, depth)
        if s.best[place - 1] >= least and _fills(
            s, check, place - 1, depth, first_visit + row.first + 1, first_visit + last
        ):
            return True
        last -= 1
    return False


@step
def _count_in_windows(s: Search, check: Check, row: Record, places: tuple[int, int], least: int) -> bool:
    """The spare bit strings say which visits the later itemsets allow, and which of those this one can take.

    Under a span, the spare lists take turns to hold each visit's earliest finish.
    """
    state, times = s.state[0], s.customers.times
    first_visit, visits, depth = s.customers.starts[row.customer], visit_count(s, row), check.length
    taken, open_to, finishes = 0, width_of(state.longest), 0
    _start_from_ends(s, row, open_to, check.for_subtree)
    for place in range(places[0], places[1] - 1, -1):
        allowed, origins = row.ends, row.origins + 0
        if not place & 1:
            windows(s, row, (taken, finishes), (open_to, state.longest - finishes), BACKWARD)
            row, depth = _before_last_itemset(s, row, depth), last_itemset(s, depth)
            allowed, origins, finishes = row.after, row.origins + visits, state.longest - finishes
        is_alive = s.best[place] >= least
        for word in range(row.width):
            bits = s.words[open_to + word] & s.words[allowed + word]
            s.words[taken + word] = bits
            while is_alive and bits:
                visit = 64 * word + lowest_bit(bits)
                bits &= bits - 1
                if state.max_span != UNLIMITED:
                    began, ended = s.ints[origins + visit], s.ints[finishes + visit]
                    if times[first_visit + ended] - times[first_visit + began] > state.max_span:
                        continue
                if _fills(s, check, place, depth, first_visit + visit, first_visit + visit + 1):
                    return True
    return False


@step
def _before_last_itemset(s: Search, row: Record, length: int) -> Record:
    """The customer's row for the sequence without its last itemset."""
    for _ in range(last_itemset(s, length), length):
        row = s.rows[row.parent]
    return row


@step
def has_companion(s: Search, node: Record, length: int) -> bool:
    """Whether an earlier item lies at every end of the sequence. Then nothing below it is closed."""
    state, place = s.state[0], 2 * node.itemsets - 1
    since, ends, visit = _begin(s, length), 0, 0
    s.best[place] = 0
    for number in range(node.rows, node.rows_end):
        row = s.rows[number]
        for word in range(row.width):
            bits = s.words[row.ends + word]
            while bits:
                visit = s.customers.starts[row.customer] + 64 * word + lowest_bit(bits)
                bits &= bits - 1
                state.tick += 1
                ends += 1
                if _count_visits(s, place, visit, visit + 1, since) < ends:
                    return False
    for position in range(s.customers.offsets[visit], s.customers.offsets[visit + 1]):
        item = s.customers.items[position]
        is_everywhere = s.cells[place * state.item_count + item].count == ends
        if is_everywhere and item < item_of(s, s.keys[length - 1]) and may_join_last(s, length, item):
            return True
    return False


@step
def _begin(s: Search, length: int) -> int:
    """Void all counts, and rule out for each itemset the items that it has. Gives the first valid tick."""
    state, place = s.state[0], -1
    state.tick += 1
    for position in range(length):
        place += 2 * (s.keys[position] < state.item_count)
        cell = s.cells[place * state.item_count + item_of(s, s.keys[position])]
        cell.tick, cell.count = state.tick, NEVER
    return state.tick


@step
def _start_from_ends(s: Search, row: Record, target: int, first_only: bool) -> None:
    wanted = -1
    for word in range(row.width):
        bits = s.words[row.ends + word] & wanted
        if first_only and bits:
            bits, wanted = bits & -bits, 0
        s.words[target + word] = bits
        while bits and s.state[0].max_span != UNLIMITED:
            visit = 64 * word + lowest_bit(bits)
            bits &= bits - 1
            s.ints[visit] = visit


@step
def _count_visits(s: Search, place: int, first: int, end: int, since: int) -> int:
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
def _fills(s: Search, check: Check, place: int, at: int, first: int, end: int) -> bool:
    """Count some visits. Whether an item of theirs has then enough customers, and may go before key `at`."""
    state = s.state[0]
    if _count_visits(s, place, first, end, check.since) < check.needed:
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
