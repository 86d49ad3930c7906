"""Apriori's join: the itemsets one item longer, all of whose subsets are among the given ones."""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel
from sparkfcil.kernels.questions.galloping import skip_to


class Level(NamedTuple):
    """Sorted itemsets of one length r."""

    last: np.ndarray  # each one's last item
    was_joined: np.ndarray
    # At i * r + p, the run of itemsets that begin with itemset i less its item p:
    starts: np.ndarray
    stops: np.ndarray


@kernel
def join(given: Level, row: int, cursors: np.ndarray, counts: np.ndarray, pool: np.ndarray) -> int:
    """From `row` on, list the items that extend each itemset. Returns the first row without room.

    A candidate is left out if all its subsets were joined before, as it has then been counted.
    """
    level, at, length, used = bare(given), bare(cursors), len(cursors), 0
    while row < len(given.last):
        first, siblings_end = used, level.stops[row * length + length - 1]
        if used + siblings_end - row > len(pool):
            break
        for dropped in range(length):
            at[dropped] = level.starts[row * length + dropped]
        for sibling in range(row + 1, siblings_end):
            item, is_possible = level.last[sibling], True
            is_counted = level.was_joined[row] & level.was_joined[sibling]
            for dropped in range(length - 1):
                stop = level.stops[row * length + dropped]
                found = at[dropped] = skip_to(level.last, at[dropped], stop, item)
                if found == stop or level.last[found] != item:
                    is_possible = False
                    break
                is_counted &= level.was_joined[found]
            pool[used] = item
            used += is_possible and not is_counted
        counts[row] = used - first
        row += 1
    return row
