"""Looking back: whether one more item can be put into a sequence, in enough of its customers (as in BIDE).

For each customer, a pass from the last itemset to the first finds the visits that can fill each place.
A place is given up once no item can reach the count, which mostly takes a few customers.
"""

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lattice.stack import Record
from sparkfcil.kernels.sequences.bitstrings import BACKWARD, next_set, visit_count, width_of, windows
from sparkfcil.kernels.sequences.matching import item_of, last_itemset, may_join_last
from sparkfcil.kernels.sequences.places import NEVER, Check, begin_check, count_visits, fills
from sparkfcil.kernels.sequences.stack import UNLIMITED, Search
from sparkfcil.kernels.words import lowest_bit


@step
def has_insertion(s: Search, node: Record, length: int, needed: int, for_subtree: bool) -> bool:
    """Whether a match with one more item, not at the end, has `needed` customers.

    With `for_subtree` the item must lie before the last itemset and leave the first end where it is. Then
    it can be put into every sequence below the node too, and none of them is closed.
    """
    state, last_place = s.state[0], 2 * node.itemsets - 1
    check = Check(length, needed, for_subtree, begin_check(s, length))
    for place in range(last_place + 1):
        is_open = state.has_itemsets if place & 1 else place == 0 or state.max_gap == UNLIMITED
        s.best[place] = 0 if is_open and place <= last_place - for_subtree else NEVER
    return _customer_by_customer(s, node, check) if state.is_timed else _place_by_place(s, node, check)


@step
def _place_by_place(s: Search, node: Record, check: Check) -> bool:
    """With no gaps, a new itemset lies between the first end of one and the last useful end of the next.

    So a customer's pass is a small cursor, which moves on only when a place gets as far as that customer.
    """
    state, freq, started, depth = s.state[0], node.rows_end - node.rows, 0, check.length
    for place in range(2 * node.itemsets - 1, -1, -1):
        if not place & 1:
            depth = last_itemset(s, depth)
        number = 0
        while number < freq and s.best[place] + freq - number >= check.needed:
            cursor = s.cursors[number]
            if number == started:
                row, started = s.rows[node.rows + number], started + 1
                cursor.row, cursor.place = node.rows + number, 2 * node.itemsets
                cursor.last = row.first + 1 if check.for_subtree else 64 * row.width
            row = _move(s, cursor, place)
            first_visit = s.customers.starts[row.customer]
            state.tick += 1
            state.work += 10
            number += 1
            if place & 1:
                visit = cursor.last + 0
                while visit >= 0:
                    if fills(s, check, place, depth, first_visit + visit, first_visit + visit + 1):
                        return True
                    visit = _end_before(s, row, visit)
            elif fills(s, check, place, depth, first_visit + row.first + 1, first_visit + cursor.last):
                return True
    return False


@step
def _move(s: Search, cursor: Record, place: int) -> Record:
    number, last = cursor.row, cursor.last + 0
    for passed in range(cursor.place, place, -1):
        if passed & 1:
            number = s.rows[number].before
        else:
            last = _end_before(s, s.rows[number], last)
    cursor.row, cursor.last, cursor.place = number, last, place
    return s.rows[number]


@step
def _end_before(s: Search, row: Record, visit: int) -> int:
    """Or -1."""
    return next_set(s, row.ends, visit - 1, visit, BACKWARD)


@step
def _customer_by_customer(s: Search, node: Record, check: Check) -> bool:
    last_place, lowest = 2 * node.itemsets - 1, 0
    for number in range(node.rows, node.rows_end):
        least = check.needed - (node.rows_end - number)
        while lowest <= last_place and s.best[lowest] < least:
            lowest += 1
        if lowest > last_place:
            break
        s.state[0].tick += 1
        if _count_in_windows(s, check, s.rows[number], (last_place, lowest), least):
            return True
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
            row, depth = s.rows[row.before], last_itemset(s, depth)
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
                if fills(s, check, place, depth, first_visit + visit, first_visit + visit + 1):
                    return True
    return False


@step
def has_companion(s: Search, node: Record, length: int) -> bool:
    """Whether an earlier item lies at every end of the sequence. Then nothing below it is closed."""
    state, place = s.state[0], 2 * node.itemsets - 1
    since, ends, visit = begin_check(s, length), 0, 0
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
                if count_visits(s, place, visit, visit + 1, since) < ends:
                    return False
    for position in range(s.customers.offsets[visit], s.customers.offsets[visit + 1]):
        item = s.customers.items[position]
        is_everywhere = s.cells[place * state.item_count + item].count == ends
        if is_everywhere and item < item_of(s, s.keys[length - 1]) and may_join_last(s, length, item):
            return True
    return False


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
