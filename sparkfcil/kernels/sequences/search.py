"""The depth-first search for sequences. It has an explicit stack, so it can pause when a batch is full."""

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import short_loop_kernel, step
from sparkfcil.kernels.lattice.stack import ARENA_FULL, BATCH_FULL, FINISHED, Record
from sparkfcil.kernels.sequences.bitstrings import width_of
from sparkfcil.kernels.sequences.growth import count_items, list_branches, open_child, project
from sparkfcil.kernels.sequences.insertions import has_companion, has_insertion
from sparkfcil.kernels.sequences.matching import is_match, item_of
from sparkfcil.kernels.sequences.stack import CLOSED, FREQUENT, UNLIMITED, Search
from sparkfcil.kernels.sequences.survey import is_sampled, prepare_to_sample, record_sample
from sparkfcil.kernels.sorting import sort_first


@short_loop_kernel
def open_root(arrays: Search, customers: int, keys: np.ndarray) -> None:
    """Make a row for each customer, in which every visit may come next. `keys` has room for any's items."""
    s = bare(arrays)
    state, root, given = s.state[0], s.nodes[0], s.customers
    for customer in range(customers):
        first, visits = given.starts[customer], given.starts[customer + 1] - given.starts[customer]
        row, width, count = s.rows[customer], width_of(visits), 0
        row.customer, row.width, row.entries, row.origins = customer, width, root.entries_end, root.ints_end
        row.first, row.ends, row.onward = -1, root.words_end, root.words_end + width
        row.after = row.onward + width * (state.max_gap != UNLIMITED)
        root.words_end = row.after + width
        for word in range(row.ends, root.words_end):
            s.words[word] = -(word >= row.onward)
        if state.max_span != UNLIMITED:
            for visit in range(visits):
                s.ints[row.origins + visits + visit] = visit
            root.ints_end += 2 * visits
        for visit in range(visits):
            for position in range(given.offsets[first + visit], given.offsets[first + visit + 1]):
                keys[count] = given.items[position] << 32 | visit
                count += 1
        sort_first(keys, count)
        for position in range(count):
            key = keys[position]
            if not position or key >> 6 != keys[position - 1] >> 6:
                entry = s.entries[root.entries_end]
                entry.item, entry.word, entry.bits = key >> 32, (key & 0xFFFFFFFF) >> 6, 0
                root.entries_end += 1
            s.entries[root.entries_end - 1].bits |= 1 << (key & 63)
        row.entries_end = root.entries_end
    root.rows_end = customers


@short_loop_kernel
def search(arrays: Search) -> int:
    s = bare(arrays)
    state = s.state[0]
    while state.depth >= 0:
        length = state.depth
        node, child = s.nodes[length], s.nodes[length + 1]
        if node.is_new:
            if not _has_room(s, node):
                return ARENA_FULL
            if _is_batch_full(s, length):
                return BATCH_FULL
            _visit(s, node, length)
        if node.cursor == node.branches_end:
            state.depth -= 1
            continue
        branch = s.branches[node.cursor]
        node.cursor += 1
        if not state.is_survey or is_sampled(node, branch, child):
            child.on_start = (
                node.on_start and branch.key == s.start[length] and length + 1 < state.start_depth
            )
            child.on_stop = node.on_stop and branch.key == s.stop[length]
            s.keys[length] = branch.key
            open_child(s, node, branch, child)
            state.depth += 1
    return FINISHED


@step
def _has_room(s: Search, node: Record) -> bool:
    """For a node's entries and branches, and for a child's rows, which are no more than its own."""
    state = s.state[0]
    state.rows_needed, state.words_needed = 2 * node.rows_end, 2 * node.words_end
    state.ints_needed, state.entries_needed = 2 * node.ints_end + state.item_count, 2 * node.entries_end
    state.occurrences_needed = node.occurrences_end + 2 * (node.entries_end + state.item_count)
    state.branches_needed = node.branches_end + 2 * state.item_count
    state.cells_needed = 2 * node.itemsets * state.item_count * (state.kind != FREQUENT)
    return (
        (state.rows_needed < state.rows_size)
        & (state.words_needed < state.words_size)
        & (state.ints_needed < state.ints_size)
        & (state.entries_needed < state.entries_size)
        & (state.occurrences_needed < state.occurrences_size)
        & (state.branches_needed < state.branches_size)
        & (state.cells_needed < state.cells_size)
    )


@step
def _is_batch_full(s: Search, length: int) -> bool:
    state, batch = s.state[0], s.batch
    if state.found == state.found_size or state.is_survey:
        return state.found == state.found_size
    return batch.itemset_offsets[batch.sequence_offsets[state.found]] + length > state.codes_size


@step
def _visit(s: Search, node: Record, length: int) -> None:
    state = s.state[0]
    node.is_new = False
    is_wanted = length > 0 and not node.on_start and is_match(s, s.keys, length)
    if length < state.max_length:
        count_items(s, node)
        list_branches(s, node, length)
        if length and state.kind != FREQUENT:
            is_wanted = _judge(s, node, length, is_wanted)
    if node.cursor < node.branches_end:
        project(s, node, node.entries_end if length else 0)
        _keep_own_branches(s, node, length)
        if state.is_survey:
            prepare_to_sample(s, node)
    if state.is_survey:
        if length:
            record_sample(s, node, length, is_wanted)
    elif is_wanted:
        _report(s, node, length)


@step
def _judge(s: Search, node: Record, length: int, is_wanted: bool) -> bool:
    """Whether no match with one more item outdoes the node. Drops its branches if they are all outdone."""
    state, freq = s.state[0], node.rows_end - node.rows
    needed = freq if state.kind == CLOSED else state.min_count
    for position in range(node.branches, node.branches_end):
        if is_wanted and s.branches[position].freq >= needed:
            s.keys[length] = s.branches[position].key
            is_wanted = not is_match(s, s.keys, length + 1)
    # One loop for both checks, so that the long function is inlined once.
    for for_subtree in (False, True):
        is_due = state.can_prune and node.branches < node.branches_end if for_subtree else is_wanted
        if not is_due:
            continue
        if has_insertion(s, node, length, freq if for_subtree else needed, for_subtree) or (
            for_subtree and state.has_itemsets and has_companion(s, node, length)
        ):
            is_wanted = False
            if for_subtree:
                node.branches_end = node.branches
        elif not for_subtree:
            break  # what outdoes a subtree would have outdone its top
    return is_wanted


@step
def _keep_own_branches(s: Search, node: Record, length: int) -> None:
    if node.on_start:
        while node.branches < node.branches_end and s.branches[node.branches].key < s.start[length]:
            node.branches += 1
        node.cursor = node.branches
    if node.on_stop:
        last_key = s.stop[length] - (length + 1 == s.state[0].stop_depth)
        while node.branches < node.branches_end and s.branches[node.branches_end - 1].key > last_key:
            node.branches_end -= 1


@step
def _report(s: Search, node: Record, length: int) -> None:
    """Each itemset is sorted by code as it is written."""
    state, batch = s.state[0], s.batch
    itemsets = batch.sequence_offsets[state.found] + 0
    start = end = batch.itemset_offsets[itemsets] + 0
    for position in range(length):
        key = s.keys[position]
        if key < state.item_count:
            start, itemsets = end, itemsets + 1
        code, hole = s.code_of_item[item_of(s, key)], end
        while hole > start and batch.codes[hole - 1] > code:
            batch.codes[hole] = batch.codes[hole - 1]
            hole -= 1
        batch.codes[hole] = code
        end += 1
        batch.itemset_offsets[itemsets] = end
    batch.freq[state.found] = node.rows_end - node.rows
    state.found += 1
    batch.sequence_offsets[state.found] = itemsets
