"""Zaki's hybrid search for maximal itemsets, on the tree of the closed search.

The maximal itemsets are that tree's nodes without extensions. An interval gives exactly those that the
closed search would find in it, so it does not matter which nodes of a task are on rows and which on DBVs.
"""

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import short_loop_kernel, step
from sparkfcil.kernels.lattice.bvcl import index_rows, limit_to_task, mark_boundaries
from sparkfcil.kernels.lattice.children import has_room_for_child, open_child
from sparkfcil.kernels.lattice.dsbv import mark_duplicates, sketch_all
from sparkfcil.kernels.lattice.linking import emit_closed
from sparkfcil.kernels.lattice.merging import merge_equal_rows, merging_gains, room_to_merge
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
from sparkfcil.kernels.maximal.chain import close_chain, is_extended, longest_chain
from sparkfcil.kernels.maximal.survey import is_sampled, look_ahead, record_work

BRANCHES_TO_REPAY_A_MERGE = 8
BRANCHES_TO_REPAY_SKETCHES = 24


@step
def batch_has_room(s: Search, node: Record) -> bool:
    state = s.state[0]
    items = s.batch.item_offsets[state.closed] + node.length + node.count + OVERRUN
    return (state.closed < state.closed_size) & (items < state.batch_size)


@step
def merging_pays(node: Record, branches: int) -> bool:
    return (branches >= BRANCHES_TO_REPAY_A_MERGE) & merging_gains(node)


@step
def make_ready(s: Search, node: Record) -> bool:
    """Index a node that has branches. False unless there is room for that, a merge, and any one child."""
    branches = node.count - node.earlier
    if not branches:
        return True
    if node.phase == UNINDEXED:
        if not index_rows(s, node):
            return False
        node.phase = UNMERGED
    if merging_pays(node, branches):
        ints, words = room_to_merge(node)
        if not has_room(s, 0, node.ints_end + ints, node.words_end + words):
            return False
    return has_room_for_child(s, node)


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
def visit(s: Search, node: Record, depth: int) -> int:
    """Choose the branches to take. Report the node or its chain if that is maximal, and return its length."""
    state, found = s.state[0], node
    limit_to_task(s, node, depth)
    is_found = (node.count == 0) & (node.length > 0) & (not node.on_start)
    # The top node lacks the rows of other tasks' classes.
    if (depth > 0) & (node.width > 0) & (node.count > node.earlier):
        is_found, found = take_chain(s, node, depth), s.nodes[depth + 1]
    if is_found | state.is_survey:  # every sample takes a row
        emit_closed(s, found if is_found else node)
    return found.length * is_found


@step
def find_duplicates(s: Search, node: Record, depth: int) -> None:
    """Opening a duplicate branch shows what it is, but among many branches sketches are quicker."""
    if depth == 1:  # a mark on the top node's branch says nothing about that item further down
        for index in range(node.earlier, node.count):
            extension(s, node, index).is_duplicate = False
    if (depth > 0) & (node.width > 0) & (node.stop - node.cursor >= BRANCHES_TO_REPAY_SKETCHES):
        sketch_all(s, node)
        mark_duplicates(s, node)


@short_loop_kernel
def search(arrays: Search) -> int:
    """Go on from where the last call returned, until the task is done or something is full."""
    s = bare(arrays)
    state = s.state[0]
    while state.depth >= 0:
        depth = state.depth
        node = s.nodes[depth]
        if node.phase != BRANCHING:
            if not make_ready(s, node):
                return ARENA_FULL
            if not batch_has_room(s, node):
                return BATCH_FULL
            length, merged_words = visit(s, node, depth), 0
            if merging_pays(node, node.stop - node.cursor):
                merged_words = node.width
                merge_equal_rows(s, node)
            find_duplicates(s, node, depth)
            if state.is_survey:
                look_ahead(s, node, s.nodes[depth + 1])
                record_work(s, depth, length, merged_words)
            node.phase = BRANCHING
        if node.cursor >= node.stop:
            state.depth -= 1
            continue
        branch, child = node.cursor, s.nodes[depth + 1]
        node.cursor += 1
        if extension(s, node, branch).is_duplicate:
            continue
        if state.is_survey and not is_sampled(s, node, branch, child):
            continue
        if open_child(s, node, branch, child):
            mark_boundaries(s, node, depth, branch, child)
            state.depth += 1
    return FINISHED
