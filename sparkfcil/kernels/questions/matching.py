"""Finds the rules that a basket meets by walking a trie of antecedents, and keeps each item's best."""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel, step
from sparkfcil.kernels.questions.galloping import skip_to
from sparkfcil.kernels.sorting import sort_first

# An item's best offer, where it has none. Offers are numbered from the best.
NO_OFFER, IN_BASKET = 1 << 40, -1


class Trie(NamedTuple):
    """Node 0 is the empty antecedent. An *offer* is one item of a rule's consequent."""

    children: np.ndarray  # node n has the nodes from children[n] up to children[n + 1]
    item: np.ndarray  # that a node adds to its parent; rising among siblings
    first_offer: np.ndarray  # node n has offers[first_offer[n]:first_offer[n + 1]], the best first
    offers: np.ndarray
    offered: np.ndarray  # the item of each of those


class Scratch(NamedTuple):
    """Each has room for every item, and one more."""

    best: np.ndarray  # by code; NO_OFFER between baskets
    basket: np.ndarray
    candidates: np.ndarray
    child: np.ndarray  # these three by depth
    last_child: np.ndarray
    next_item: np.ndarray


@step
def _take_offers(trie: Trie, node: int, top: int, scratch: Scratch, candidates: int) -> int:
    """A node offers an item once, so no offer after its first `top` can be among the best."""
    for at in range(trie.first_offer[node], trie.first_offer[node + 1]):
        item = trie.offered[at]
        best = scratch.best[item]
        if best == IN_BASKET:
            continue
        if best == NO_OFFER:
            scratch.candidates[candidates] = item
            candidates += 1
        scratch.best[item] = min(best, trie.offers[at])
        top -= 1
        if not top:
            break
    return candidates


@step
def _walk(trie: Trie, length: int, top: int, scratch: Scratch) -> int:
    """Visits the nodes within the sorted basket. The basket and the siblings skip ahead to one another."""
    basket, candidates, depth = scratch.basket, 0, 0
    node = child = last = at = 0
    while True:
        if node >= 0:
            candidates = _take_offers(trie, node, top, scratch, candidates)
            scratch.child[depth], scratch.last_child[depth], scratch.next_item[depth] = child, last, at
            child, last, depth, node = trie.children[node], trie.children[node + 1], depth + 1, -1
        if child == last or at == length:
            depth -= 1
            if not depth:
                return candidates
            child, last, at = scratch.child[depth], scratch.last_child[depth], scratch.next_item[depth]
        elif trie.item[child] < basket[at]:
            child = skip_to(trie.item, child + 1, last, basket[at])
        elif trie.item[child] > basket[at]:
            at = skip_to(basket, at + 1, length, trie.item[child])
        else:
            node, child, at = child, child + 1, at + 1


@kernel
def best_offers(
    given: Trie,
    offsets: np.ndarray,
    codes: np.ndarray,
    top: int,
    room: Scratch,
    ends: np.ndarray,
    found: np.ndarray,
) -> int:
    """Basket i gets `found[ends[i]:ends[i + 1]]`. Returns how many baskets fitted into `found`."""
    trie, scratch = bare(given), bare(room)
    best, basket, candidates = scratch.best, scratch.basket, scratch.candidates
    for row in range(len(offsets) - 1):
        if ends[row] + top > len(found):
            return row
        length = 0
        for at in range(offsets[row], offsets[row + 1]):
            if codes[at] >= 0 and best[codes[at]] != IN_BASKET:
                best[codes[at]], basket[length] = IN_BASKET, codes[at]
                length += 1
        sort_first(basket, length)
        count = _walk(trie, length, top, scratch)
        for at in range(length):
            best[basket[at]] = NO_OFFER
        for at in range(count):
            item = candidates[at]
            candidates[at], best[item] = best[item], NO_OFFER
        sort_first(candidates, count)
        ends[row + 1] = ends[row] + min(count, top)
        for at in range(min(count, top)):
            found[ends[row] + at] = candidates[at]
    return len(offsets) - 1
