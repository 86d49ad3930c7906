"""From blocks of baskets to item counts, and to the rows that a task starts from."""

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel
from sparkfcil.kernels.lattice.stack import ROW_HEADER


@kernel
def count_items(
    offsets: np.ndarray, codes: np.ndarray, weights: np.ndarray, freq: np.ndarray, last_basket: np.ndarray
) -> int:
    """Add each basket's weight to the freq of its items, and squeeze out dropped and repeated items.

    Returns the number of repeats.
    """
    starts, items, counts, last = bare(offsets), bare(codes), bare(freq), bare(last_basket)
    repeats = kept = end = 0
    for basket in range(len(weights)):
        weight, start, end = weights[basket], end, starts[basket + 1]
        for at in range(start, end):
            item = items[at]
            if item < 0:
                continue
            if last[item] == basket:
                repeats += 1
            else:
                last[item] = basket
                counts[item] += weight
                items[kept] = item
                kept += 1
        starts[basket + 1] = kept
    return repeats


@kernel
def project(
    offsets: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    index_of: np.ndarray,
    classes: tuple[int, int],
    rows: np.ndarray,
) -> tuple[int, int]:
    """Write the baskets that hold one of a range of the root's extensions as rows.

    `index_of[code]` is an item's index among those extensions, or -1. Returns the rows and the ints.
    """
    starts, items, indexes, ints = bare(offsets), bare(codes), bare(index_of), bare(rows)
    first, last = classes
    end = row_count = 0
    for basket in range(len(weights)):
        filled, is_wanted = end + ROW_HEADER, False
        for at in range(starts[basket], starts[basket + 1]):
            index = indexes[items[at]]
            ints[filled] = index
            filled += index >= 0
            is_wanted |= (first <= index) & (index < last)
        ints[end], ints[end + 1] = filled - end - ROW_HEADER, weights[basket]
        end = filled if is_wanted else end
        row_count += is_wanted
    return row_count, end
