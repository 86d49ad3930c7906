"""Sorting inside kernels, where runs are nearly always short and nothing may be allocated."""

import numpy as np

from sparkfcil.kernels.jit import step


@step
def sort_first(keys: np.ndarray, count: int) -> None:
    """Shell sort, which is a plain insertion sort for a short run."""
    gap = 1
    while gap * 12 < count:
        gap = 3 * gap + 1
    while gap:
        for end in range(gap, count):
            key = keys[end]
            hole = end
            while hole >= gap and keys[hole - gap] > key:
                keys[hole] = keys[hole - gap]
                hole -= gap
            keys[hole] = key
        gap //= 3
