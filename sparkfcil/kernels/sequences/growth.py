"""Growing a sequence by one item: open its rows, count what can come next, and cut the rows down to that."""

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lattice.stack import Record
from sparkfcil.kernels.sequences.bitstrings import FORWARD, above_first, next_set, visit_count, windows
from sparkfcil.kernels.sequences.matching import hopeful_states, item_of, states_after
from sparkfcil.kernels.sequences.stack import FOLLOWS, JOINS, UNLIMITED, Search
from sparkfcil.kernels.words import lowest_bit


@step
def open_child(s: Search, node: Record, branch: Record, child: Record) -> None:
    """The child's rows share the node's entries until `project`."""
    state = s.state[0]
    item, joins = item_of(s, branch.key), branch.key >= state.item_count
    is_timed, words_end = state.is_timed, node.words_end
    child.itemsets, child.is_new = node.itemsets + (not joins), True
    child.rows, child.rows_end = node.rows_end, node.rows_end + branch.freq
    child.items, child.items_end, child.ints_end = node.items, node.items_end, node.ints_end
    child.entries_end, child.occurrences_end = node.entries_end, node.occurrences_end
    child.branches = child.cursor = child.branches_end = node.branches_end
    for number in range(branch.freq):
        occurrence = s.occurrences[branch.occurrences + number]
        parent, row = s.rows[occurrence.row], s.rows[node.rows_end + number]
        width, ends, allowed = parent.width, words_end, parent.ends if joins else parent.after
        row.customer, row.width = parent.customer, width
        row.before = parent.before if joins else occurrence.row
        row.entries, row.entries_end = parent.entries, parent.entries_end
        row.ends, row.after, row.onward = ends, ends + width, ends + width
        words_end += 2 * width
        if width == 1:
            bits = s.entries[occurrence.entry].bits & s.words[allowed]
            s.words[ends], s.words[ends + 1], row.first = bits, bits ^ -bits, lowest_bit(bits)
        else:
            for word in range(width):
                s.words[ends + word] = 0
            for position in range(occurrence.entry, parent.entries_end):
                entry = s.entries[position]
                if entry.item != item:
                    break
                s.words[ends + entry.word] = entry.bits & s.words[allowed + entry.word]
            above_first(s, ends, ends + width, width)
            row.first = next_set(s, ends, 0, 64 * width, FORWARD)
        if is_timed:
            if state.max_gap != UNLIMITED:
                row.after = words_end
                words_end += width
            _apply_times(s, child, parent, row, joins)
    child.words_end = words_end
    state.work = 150 + 15 * branch.freq


@step
def _apply_times(s: Search, child: Record, parent: Record, row: Record, joins: bool) -> None:
    origins, visits = child.ints_end, visit_count(s, row)
    if s.state[0].max_span != UNLIMITED:
        row.origins, child.ints_end = origins, origins + 2 * visits
        inherited = parent.origins + (0 if joins else visits)
        for word in range(row.width):
            bits = s.words[row.ends + word]
            while bits:
                visit = 64 * word + lowest_bit(bits)
                bits &= bits - 1
                s.ints[origins + visit] = s.ints[inherited + visit]
    windows(s, row, (row.ends + 0, origins), (row.after + 0, origins + visits), FORWARD)


@step
def _hits(bits: int, following: int, ends: int) -> int:
    return FOLLOWS * (bits & following != 0) + JOINS * (bits & ends != 0)


@step
def count_items(s: Search, node: Record) -> None:
    for position in range(node.items, node.items_end):
        known = s.items[s.ints[position]]
        known.counts = known.onward_counts = 0
    scanned = 0
    for number in range(node.rows, node.rows_end):
        row = s.rows[number]
        scanned += row.entries_end - row.entries
        if row.width == 1:
            after, ends = s.words[row.after], s.words[row.ends]
            for position in range(row.entries, row.entries_end):
                entry = s.entries[position]
                s.items[entry.item].counts += _hits(entry.bits, after, ends)
        else:
            _count_wide(s, row, row.after, False)
        if row.onward != row.after:
            _count_wide(s, row, row.onward, True)
    s.state[0].work += 2 * scanned + 5 * (node.items_end - node.items)


@step
def _count_wide(s: Search, row: Record, following: int, is_onward: bool) -> None:
    ends, previous, seen = row.ends, -1, 0
    for position in range(row.entries, row.entries_end):
        entry = s.entries[position]
        item, hits = (
            entry.item,
            _hits(entry.bits, s.words[following + entry.word], s.words[ends + entry.word]),
        )
        seen &= -(item == previous)
        if is_onward:
            s.items[item].onward_counts += hits & ~seen
        else:
            s.items[item].counts += hits & ~seen
        previous, seen = item, seen | hits


@step
def list_branches(s: Search, node: Record, length: int) -> None:
    """The frequent extensions that can still lead to a match, by rising key."""
    state = s.state[0]
    min_count, last = state.min_count, item_of(s, s.keys[length - 1]) if length else -1
    first_kept, kept = node.ints_end, node.ints_end
    for position in range(node.items, node.items_end):
        item = s.ints[position]
        known = s.items[item]
        # Under a greatest gap, an item that cannot come next may yet come later.
        onward = known.counts if state.max_gap == UNLIMITED else known.onward_counts
        known.keep_onward = -(onward & (JOINS - 1) >= min_count)
        known.keep_ends = -((item > last) & (known.counts >> 32 >= min_count))
        known.branches = known.next_following = known.next_joining = 0
        s.ints[kept] = item
        kept -= known.keep_onward | known.keep_ends
    node.items, node.items_end, node.ints_end = first_kept, kept, kept
    hopeful = hopeful_states(s)
    for joins in range(2):
        for position in range(first_kept, kept):
            item = s.ints[position]
            known = s.items[item]
            freq = known.counts >> 32 & known.keep_ends if joins else known.counts & (JOINS - 1)
            if freq < min_count:
                continue
            s.keys[length] = item + joins * state.item_count
            if state.elements and not states_after(s, s.keys, length + 1, True) & hopeful:
                continue
            branch = s.branches[node.branches_end]
            branch.key, branch.freq, branch.occurrences = s.keys[length], freq, node.occurrences_end
            if joins:
                known.branches, known.next_joining = known.branches | JOINS, node.occurrences_end
            else:
                known.branches, known.next_following = FOLLOWS, node.occurrences_end
            node.branches_end += 1
            node.occurrences_end += freq + 1


@step
def project(s: Search, node: Record, kept: int) -> None:
    """Copy the entries that are still of use to `kept` onwards, and list each branch's occurrences.

    To spare the processor a guess, every write is made, and one that does not count is overwritten. So each
    list has a spare place at its end, and occurrence 0 is spare.
    """
    scanned = 0
    for number in range(node.rows, node.rows_end):
        row = s.rows[number]
        first, last, ends_at, after_at, onward_at = (
            row.entries,
            row.entries_end,
            row.ends,
            row.after,
            row.onward,
        )
        row.entries, previous, seen = kept, -1, 0
        for position in range(first, last):
            entry, copy = s.entries[position], s.entries[kept]
            item, word, known = entry.item, entry.word, s.items[entry.item]
            bits = entry.bits & (
                s.words[onward_at + word] & known.keep_onward | s.words[ends_at + word] & known.keep_ends
            )
            copy.item, copy.word, copy.bits = item, word, bits
            kept += bits != 0
        row.entries_end = kept
        for position in range(row.entries, kept):
            entry = s.entries[position]
            item, known = entry.item, s.items[entry.item]
            hits = _hits(entry.bits, s.words[after_at + entry.word], s.words[ends_at + entry.word])
            seen &= -(item == previous)
            new = hits & known.branches & ~seen
            previous, seen = item, seen | hits
            following, joining = s.occurrences[known.next_following], s.occurrences[known.next_joining]
            following.row, following.entry, joining.row, joining.entry = number, position, number, position
            known.next_following += new & 1
            known.next_joining += new >> 32
        scanned += 4 + last - first + 2 * (kept - row.entries)
    node.entries_end = kept
    s.state[0].work += 2 * scanned
