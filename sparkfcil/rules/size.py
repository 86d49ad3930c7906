"""Refusing too many rules before the time is spent to make them."""

from collections.abc import Iterable, Iterator
from math import comb

import numpy as np

from sparkfcil.errors import LimitError
from sparkfcil.kernels.rules.every import NOT_LEFT, NOT_RIGHT, REQUIRED
from sparkfcil.rules.search import Search
from sparkfcil.rules.storage import BLOCK, blocks

REMEDY = "Raise --min-confidence, cap the sides' sizes, choose a smaller basis"

# A sample's estimate is unbiased, so it exceeds MARGIN times the truth at most once in MARGIN times.
SAMPLES, MARGIN = 8, 4
SAMPLE_ROWS, LEAST_STRIDE = 200, 200
# Up to here the rules are quickly made, and their true count decides.
FEW_RULES = 10_000_000


def rows_dealt(ids: np.ndarray, share: int, shares: int) -> Iterator[np.ndarray]:
    """By id, because every task numbers the rows in its own way."""
    for block in blocks(len(ids), min(BLOCK * shares, 1 << 20)):
        yield (block.start + np.flatnonzero((ids[block] >> 16) % shares == share)).astype(np.int32)


def count_rules(search: Search, row_blocks: Iterable[np.ndarray], give_up_at: float) -> int:
    total = 0
    for _, count in search.rules(row_blocks):
        total += count
        if total > give_up_at:
            break
    return total


def too_many(limit: int) -> LimitError:
    return LimitError(
        f"There are more than {limit:,} confident rules. {REMEDY}, or lift the limit with --max-rows."
    )


def refuse_excess(search: Search, limit: int) -> None:
    """Passing this proves nothing: the rules are counted again as they are made."""
    ids = search.lattice.ids
    if search.basis == "all" and len(ids) and _certain_rules(search) > limit:
        raise too_many(limit)
    if limit <= FEW_RULES:
        return
    stride, estimates = max(LEAST_STRIDE, len(ids) // SAMPLE_ROWS), []
    for sample in range(SAMPLES):
        estimates.append(
            stride * count_rules(search, rows_dealt(ids, sample, stride), MARGIN * limit / stride)
        )
        if estimates[-1] < limit / MARGIN:
            return
    if min(estimates) > MARGIN * limit or count_rules(search, rows_dealt(ids, 0, 1), limit) > limit:
        raise too_many(limit)


def _certain_rules(search: Search) -> int:
    """A lower bound: the rules of confidence 1 in the closed itemset that is furthest from a generator."""
    graph, shape, widest = search.lattice.graph, search.shape, (-1, 0)
    for block in blocks(len(graph.freq)):
        first = graph.generators[graph.generator_offsets[block]]
        lengths = graph.generator_item_offsets[first + 1] - graph.generator_item_offsets[first]
        gaps = graph.item_offsets[1:][block] - graph.item_offsets[block] - lengths
        gaps[graph.freq[block] < search.min_count] = -1
        widest = max(widest, (gaps.max(), block.start + int(gaps.argmax())))
    gap, row = widest
    if gap < 0:
        return 0
    first = graph.generators[graph.generator_offsets[row]]
    generator = graph.generator_items[slice(*graph.generator_item_offsets[first : first + 2])]
    items = graph.items[slice(*graph.item_offsets[row : row + 2])]
    if (shape.roles[generator] & NOT_LEFT).any() or (shape.roles[items] >= REQUIRED).sum() < shape.required:
        return 0
    others = shape.roles[np.setdiff1d(items, generator)].tolist()
    free, left = others.count(0), len(generator) + others.count(REQUIRED | NOT_RIGHT)
    right = others.count(REQUIRED | NOT_LEFT)
    return sum(
        comb(free, to_left) * comb(free - to_left, to_right)
        for to_left in range(not left, min(shape.most_left - left, free, 32) + 1)
        for to_right in range(not right, min(shape.most_right - right, free, 32) + 1)
    )
