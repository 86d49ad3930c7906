"""A pattern as an automaton over itemsets. Bit e of its *states* says that element e may come next."""

import numpy as np

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.sequences.stack import UNLIMITED, Search
from sparkfcil.kernels.words import lowest_bit


@step
def item_of(s: Search, key: int) -> int:
    count = s.state[0].item_count
    return key - count if key >= count else key


@step
def last_itemset(s: Search, length: int) -> int:
    """Where it starts among the first `length` keys."""
    start = length - 1
    while s.keys[start] >= s.state[0].item_count:
        start -= 1
    return start


@step
def fits(s: Search, element: int, keys: np.ndarray, start: int, end: int, may_grow: bool) -> bool:
    """Whether an itemset fits an element, or with `may_grow` could once later items have joined it."""
    wanted = s.pattern.elements[element]
    missing, barred = wanted.required_end - wanted.required, 0
    for position in range(start, end):
        naming = s.pattern.naming[item_of(s, keys[position])]
        missing -= naming.required_by >> element & 1
        barred |= naming.barred_by >> element & 1
    if barred or end - start + missing > wanted.max_size:
        return False
    if may_grow:
        for position in range(wanted.required, wanted.required_end):
            missing -= s.pattern.required[position] > item_of(s, keys[end - 1])
    return missing == 0


@step
def states_after(s: Search, keys: np.ndarray, length: int, may_grow: bool) -> int:
    state = s.state[0]
    states, start = 1, 0
    while True:
        states |= (states & state.stars) << 1  # no two stars are neighbours
        if start == length:
            return states
        end = start + 1
        while end < length and keys[end] >= state.item_count:
            end += 1
        waiting, states = states & ~state.stars & ~(1 << state.elements), states & state.stars
        while waiting:
            element = lowest_bit(waiting)
            waiting &= waiting - 1
            if fits(s, element, keys, start, end, may_grow and end == length):
                states |= 2 << element
        start = end


@step
def is_match(s: Search, keys: np.ndarray, length: int) -> bool:
    elements = s.state[0].elements
    return elements == 0 or states_after(s, keys, length, False) >> elements != 0


@step
def hopeful_states(s: Search) -> int:
    """Those whose remaining elements require only items that are still frequent after the newest node."""
    for element in range(s.state[0].elements - 1, -1, -1):
        wanted = s.pattern.elements[element]
        for position in range(wanted.required, wanted.required_end):
            if not s.items[s.pattern.required[position]].keep_onward:
                return -2 << element
    return -1


@step
def may_join_last(s: Search, length: int, item: int) -> bool:
    """Whether every match that begins with the keys is still one with `item` in their last itemset."""
    start = last_itemset(s, length)
    states = states_after(s, s.keys, start, False)
    for element in range(s.state[0].elements):
        is_capped = s.pattern.elements[element].max_size != UNLIMITED
        objects = is_capped or s.pattern.naming[item].barred_by >> element & 1 != 0
        if objects and states >> element & 1 and fits(s, element, s.keys, start, length, True):
            return False
    return True
