"""Sparse nodes, which keep their baskets as rows and give each extension a list of its rows."""

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lattice.stack import INDEX_BITS, ROW_HEADER, Record, Search, extension


@step
def deliver_occurrences(s: Search, node: Record) -> None:
    ints, cursors = s.ints, s.counts
    row = node.rows
    for _ in range(node.row_count):
        row += ROW_HEADER
        length = ints[row - ROW_HEADER]
        for at in range(row, row + length):
            cursors[ints[at]] += 1
        row += length
    for index in range(node.count):
        listed = extension(s, node, index)
        listed.tids, listed.row_count = node.ints_end, cursors[index]
        node.ints_end += listed.row_count
        cursors[index] = listed.tids
    first = row = node.rows
    for _ in range(node.row_count):
        end = row + ROW_HEADER + ints[row]
        for at in range(row + ROW_HEADER, end):
            cursor = cursors[ints[at]]
            ints[cursor] = row - first
            cursors[ints[at]] = cursor + 1
        row = end
    for index in range(node.count):
        cursors[index] = 0


@step
def count_in_rows(s: Search, node: Record, branch: Record) -> int:
    """List in `keys` the extensions that are frequent among the branch's rows, and return how many."""
    ints, counts, keys, first = s.ints, s.counts, s.keys, node.rows
    seen = 0
    for occurrence in range(branch.tids, branch.tids + branch.row_count):
        row = first + ints[occurrence]
        weight = ints[row + 1]
        for at in range(row + ROW_HEADER, row + ROW_HEADER + ints[row]):
            index = ints[at]
            count = counts[index]
            keys[seen] = index
            seen += count == 0
            counts[index] = count + weight
    frequent, min_count = 0, s.state[0].min_count
    for at in range(seen):
        index = keys[at]
        count = counts[index]
        counts[index] = 0
        s.child_index[index] = -1
        keys[frequent] = count << INDEX_BITS | index
        frequent += count >= min_count
    return frequent


@step
def project_rows(s: Search, node: Record, branch: Record, child: Record) -> None:
    """Copy the branch's rows, keeping only the child's extensions, and only rows that hold one."""
    ints, child_index, first = s.ints, s.child_index, node.rows
    end = child.rows = child.ints_end
    row_count = 0
    for occurrence in range(branch.tids, branch.tids + branch.row_count):
        row = first + ints[occurrence]
        filled = end + ROW_HEADER
        for at in range(row + ROW_HEADER, row + ROW_HEADER + ints[row]):
            index = child_index[ints[at]]
            ints[filled] = index
            filled += index >= 0
        length = filled - end - ROW_HEADER
        ints[end], ints[end + 1] = length, ints[row + 1]
        end = filled if length else end
        row_count += length > 0
    child.width, child.row_count, child.ints_end = 0, row_count, end
    child.entries = end - child.rows - ROW_HEADER * row_count


@step
def subsumers_in_rows(s: Search, node: Record, index: int) -> int:
    """List in `subsumers` the other extensions that are in all of this one's rows, and return how many."""
    ints, subsumers, last_row, first = s.ints, s.subsumers, s.child_index, node.rows
    subsumed = extension(s, node, index)
    row = first + ints[subsumed.tids]
    left = 0
    for at in range(row + ROW_HEADER, row + ROW_HEADER + ints[row]):
        other = ints[at]
        subsumers[left] = other
        last_row[other] = -1
        left += other != index
    for occurrence in range(subsumed.tids + 1, subsumed.tids + subsumed.row_count):
        if not left:
            break
        mark = ints[occurrence]
        row = first + mark
        for at in range(row + ROW_HEADER, row + ROW_HEADER + ints[row]):
            last_row[ints[at]] = mark
        kept = 0
        for at in range(left):
            other = subsumers[at]
            subsumers[kept] = other
            kept += last_row[other] == mark
        left = kept
    return left
