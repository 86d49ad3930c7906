"""Looking back: whether one more item can be put into a sequence, in enough of its customers (as in BIDE).

Place 2j is a new itemset before itemset j, and place 2j + 1 is itemset j itself. For each customer a pass
from the last itemset to the first finds the visits that can fill each place, and their items are counted.
A place is given up once no item can reach the count, which mostly takes a few customers.
"""

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lattice.stack import Record
from sparkfcil.kernels.sequences.bitstrings import BACKWARD, below_last, visit_count, width_of, windows
from sparkfcil.kernels.sequences.matching import item_of, last_itemset, may_join_last, states_after
from sparkfcil.kernels.sequences.stack import UNLIMITED, Search
from sparkfcil.kernels.words import lowest_bit

NEVER = -(1 << 60)


@step
def has_insertion(s: Search, node: Record, length: int, needed: int, for_subtree: bool) -> bool:
    """Whether a match with one more item, not at the end, has `needed` customers.

    With `for_subtree` the item must lie before the last itemset and leave the first end where it is. Then
    it can be put into every sequence below the node too, and none of them is closed.
    """
    state = s.state[0]
    since = _begin(s, length)
    places, lowest = 2 * node.itemsets - for_subtree, 0
    for place in range(places):
        is_barred = state.max_gap != UNLIMITED and place > 0 and not place & 1
        s.best[place] = NEVER if is_barred else 0
    has_span, held, open_to = state.max_span != UNLIMITED, 0, width_of(state.longest)
    for number in range(node.rows, node.rows_end):
        least = needed - (node.rows_end - number)
        while lowest < places and s.best[lowest] < least:
            lowest += 1
        if lowest == places:
            return False
        state.tick += 1
        row, depth, finishes = s.rows[number], length, 0
        width, first_visit, visits = row.width, s.customers.starts[row.customer], visit_count(s, row)
        _start_from_ends(s, row, open_to, for_subtree)
        for place in range(2 * node.itemsets - 1, lowest - 1, -1):
            if place & 1:
                allowed, origins = row.ends, row.origins + 0
            else:
                if state.is_timed:
                    spare = state.longest - finishes
                    windows(s, row, (held, finishes), (open_to, spare), BACKWARD)
                    finishes = spare
                else:
                    below_last(s, held, open_to, width)
                start = last_itemset(s, depth)
                for _ in range(depth - start):
                    row = s.rows[row.parent]
                depth, allowed, origins = start, row.after, row.origins + visits
            is_alive = place < places and s.best[place] >= least
            for word in range(width):
                bits = s.words[open_to + word] & s.words[allowed + word]
                s.words[held + word] = bits
                while is_alive and bits:
                    visit = 64 * word + lowest_bit(bits)
                    bits &= bits - 1
                    if has_span:
                        began, ended = s.ints[origins + visit], s.ints[finishes + visit]
                        times = s.customers.times
                        if times[first_visit + ended] - times[first_visit + began] > state.max_span:
                            continue
                    visit += first_visit
                    if _count_visit(s, place, visit, since) >= needed and _has_fitting_item(
                        s, length, place, depth, visit, needed, for_subtree
                    ):
                        return True
            state.work += 8
    return False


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
                if _count_visit(s, place, visit, since) < ends:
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
def _count_visit(s: Search, place: int, visit: int, since: int) -> int:
    """Count its items at a place, once for each tick. Gives the highest of their counts."""
    state, highest = s.state[0], 0
    cells, tick = place * state.item_count, state.tick
    first, last = s.customers.offsets[visit], s.customers.offsets[visit + 1]
    for position in range(first, last):
        cell = s.cells[cells + s.customers.items[position]]
        count = (cell.count & -(cell.tick >= since)) + (cell.tick != tick)
        cell.tick, cell.count = tick, count
        highest = max(highest, count)
    s.best[place] = max(s.best[place], highest)
    state.work += 3 + 2 * (last - first)
    return highest


@step
def _has_fitting_item(
    s: Search, length: int, place: int, at: int, visit: int, needed: int, for_subtree: bool
) -> bool:
    """Whether the pattern allows, before the key `at`, one of the visit's items that reach the count."""
    state = s.state[0]
    if not state.elements:
        return True
    # For a subtree, the automaton must reach the last itemset in every state that it did before.
    end = last_itemset(s, length) if for_subtree else length
    for position in range(end):
        s.trial[position + (position >= at)] = s.keys[position]
    wanted = states_after(s, s.keys, end, False) if for_subtree else 1 << state.elements
    for position in range(s.customers.offsets[visit], s.customers.offsets[visit + 1]):
        item = s.customers.items[position]
        if s.cells[place * state.item_count + item].count == needed:
            s.trial[at] = item + (place & 1) * state.item_count
            if not wanted & ~states_after(s, s.trial, end + 1, False):
                return True
    return False
