"""Searching sorted keys in steps that double, so that a short move is cheap."""

import numpy as np

from sparkfcil.kernels.jit import step


@step
def skip_to(keys: np.ndarray, at: int, end: int, key: int) -> int:
    """The first position from `at` whose key is at least `key`, or `end`."""
    jump = 1
    while at + jump <= end and keys[at + jump - 1] < key:
        at += jump
        jump *= 2
    while jump > 1:
        jump //= 2
        if at + jump <= end and keys[at + jump - 1] < key:
            at += jump
    return at
