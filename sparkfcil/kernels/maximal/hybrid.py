"""Zaki's hybrid search for maximal itemsets, on the tree of the closed search.

The maximal itemsets are that tree's nodes without extensions. An interval gives exactly those that the
closed search would find in it, so it does not matter which nodes of a task are on rows and which on DBVs.
"""

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import short_loop_kernel, step
from sparkfcil.kernels.lattice.bvcl import index_rows, limit_to_task, mark_boundaries
from sparkfcil.kernels.lattice.children import has_room_for_child, open_child
from sparkfcil.kernels.lattice.linking import emit_closed
from sparkfcil.kernels.lattice.merging import merge_equal_rows, merging_pays, room_to_merge
from sparkfcil.kernels.lattice.stack import (
    ARENA_FULL,
    BATCH_FULL,
    BRANCHING,
    FINISHED,
    OVERRUN,
    UNINDEXED,
    UNMERGED,
    Record,
    Search,
    extension,
    has_room,
)
from sparkfcil.kernels.lattice.survey import is_sampled, prepare_to_sample, record_sample
from sparkfcil.kernels.maximal.chain import close_chain, is_extended, longest_chain


@step
def batch_has_room(s: Search, node: Record) -> bool:
    state = s.state[0]
    items = s.batch.item_offsets[state.closed] + node.length + node.count + OVERRUN
    return (state.closed < state.closed_size) & (items < state.batch_size)


@step
def take_chain(s: Search, node: Record, depth: int) -> bool:
    """Drop the branches inside the node's chain. True if the chain is maximal: it is then the child."""
    child = s.nodes[depth + 1]
    first, freq = longest_chain(s, node)
    mark_boundaries(s, node, depth, first, child)
    is_cut = child.on_start | child.on_stop  # then only a descent tells whose it is
    is_ours = (node.cursor <= first) & (first < node.stop) & (not is_cut)
    node.stop = min(node.stop, first + is_cut)
    if not is_ours or is_extended(s, node, first):
        return False
    close_chain(s, node, first, freq, child)
    return True


@step
def visit(s: Search, node: Record, depth: int) -> None:
    state, found = s.state[0], node
    limit_to_task(s, node, depth)
    is_found = (node.count == 0) & (node.length > 0) & (not node.on_start)
    # The top node lacks the rows of other tasks' classes.
    if (depth > 0) & (node.width > 0) & (node.count > node.earlier):
        is_found, found = take_chain(s, node, depth), s.nodes[depth + 1]
    if is_found | state.is_survey:
        emit_closed(s, found if is_found else node)
    if state.is_survey:
        record_sample(s, depth, 0)
        s.batch.samples[state.closed - 1].length = found.length * is_found
        prepare_to_sample(s, node)


@short_loop_kernel
def search(arrays: Search) -> int:
    """Go on from where the last call returned, until the task is done or something is full."""
    s = bare(arrays)
    state = s.state[0]
    while state.depth >= 0:
        depth = state.depth
        node = s.nodes[depth]
        if node.phase != BRANCHING:
            if node.phase == UNINDEXED:
                if not index_rows(s, node):
                    return ARENA_FULL
                node.phase = UNMERGED
            if node.phase == UNMERGED and merging_pays(node):
                ints, words = room_to_merge(node)
                if not has_room(s, 0, node.ints_end + ints, node.words_end + words):
                    return ARENA_FULL
                merge_equal_rows(s, node)
            if not has_room_for_child(s, node):
                return ARENA_FULL
            if not batch_has_room(s, node):
                return BATCH_FULL
            visit(s, node, depth)
            node.phase = BRANCHING
        if node.cursor >= node.stop:
            state.depth -= 1
            continue
        branch, child = node.cursor, s.nodes[depth + 1]
        node.cursor += 1
        if depth == 0 and extension(s, node, branch).is_duplicate:
            continue
        if state.is_survey:
            branches = node.stop - (s.start[0] if node.on_start else node.earlier)
            if not is_sampled(s, node, branch, child, branches):
                continue
        if open_child(s, node, branch, child):
            mark_boundaries(s, node, depth, branch, child)
            state.depth += 1
    return FINISHED
