"""The BVCL search: depth first over closed itemsets, giving each one and its edges exactly once.

A task is an interval of the depth-first order, given by two paths of branch numbers. That covers a run of
light prefix classes and a slice of a heavy one alike, and tasks share nothing.
"""

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import short_loop_kernel, step
from sparkfcil.kernels.lattice.children import has_room_for_child, open_child
from sparkfcil.kernels.lattice.dbv import (
    are_cheaper_than_rows,
    forget_powers,
    vectors_from_rows,
    weigh_rows,
    width_for_powers,
)
from sparkfcil.kernels.lattice.linking import batch_has_room, emit_closed, link, link_to_root
from sparkfcil.kernels.lattice.merging import merge_equal_rows, merging_pays, room_to_merge
from sparkfcil.kernels.lattice.rows import deliver_occurrences
from sparkfcil.kernels.lattice.stack import (
    ARENA_FULL,
    BATCH_FULL,
    BRANCHING,
    FINISHED,
    UNINDEXED,
    UNLINKED,
    UNMERGED,
    Record,
    Search,
    extension,
    has_room,
)
from sparkfcil.kernels.lattice.survey import is_sampled, prepare_to_sample, record_linking, record_sample


@step
def index_rows(s: Search, node: Record) -> bool:
    """Give a node's extensions their DBVs or their occurrence lists. False if there is no room."""
    if not are_cheaper_than_rows(node):
        if not has_room(s, 0, node.ints_end + node.entries, 0):
            return False
        deliver_occurrences(s, node)
        return True
    powers = weigh_rows(s, node)
    width = width_for_powers(s, powers)
    fits = has_room(s, 0, 0, node.words_end + (node.count + 1) * width)
    if fits:
        vectors_from_rows(s, node, width)
    forget_powers(s, powers)
    return fits


@step
def limit_to_task(s: Search, node: Record, depth: int) -> None:
    """Set the branches to take: all, unless the task starts or stops inside this subtree."""
    node.cursor, node.stop = node.earlier, node.count
    if node.on_start:
        node.cursor += s.start[depth]
    if node.on_stop:
        node.stop = node.earlier + s.stop[depth] + (depth + 1 < s.state[0].stop_depth)


@step
def mark_boundaries(s: Search, node: Record, depth: int, branch: int, child: Record) -> None:
    state, number = s.state[0], branch - node.earlier
    child.on_start = node.on_start and depth + 1 < state.start_depth and number == s.start[depth]
    child.on_stop = node.on_stop and depth + 1 < state.stop_depth and number == s.stop[depth]


@step
def report(s: Search, node: Record, depth: int) -> None:
    state = s.state[0]
    if node.on_start and not state.is_survey:
        return
    edges_before = state.singles + state.wide
    emit_closed(s, node)
    if depth == 1:
        link_to_root(s, s.nodes[0], node)
    if depth and node.count:
        link(s, node)
    if state.is_survey:
        edges = state.singles + state.wide - edges_before
        record_sample(s, depth, edges)
        record_linking(s, depth, edges)
        prepare_to_sample(s, node)
    if node.width:
        state.dbv_count += node.count
        state.dbv_words += node.count * node.width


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
            node.phase = UNLINKED
            if not batch_has_room(s, node):
                return BATCH_FULL
            limit_to_task(s, node, depth)
            report(s, node, depth)
            node.phase = BRANCHING
        if node.cursor >= node.stop:
            state.depth -= 1
            continue
        if not has_room_for_child(s, node):
            return ARENA_FULL
        branch, child = node.cursor, s.nodes[depth + 1]
        node.cursor += 1
        if extension(s, node, branch).is_duplicate:
            continue
        if state.is_survey:
            branches = node.stop - (s.start[0] if node.on_start else node.earlier)
            if not is_sampled(s, node, branch, child, branches):
                continue
        if open_child(s, node, branch, child):
            mark_boundaries(s, node, depth, branch, child)
            state.depth += 1
    return FINISHED
