"""The buffers that rules are written to, and the place at which a kernel that filled them goes on."""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.jit import step

# `at` is the position in the kernel's input. With a depth of -1 that element is yet to be started.
PROGRESS = np.dtype(
    [(name, np.int64) for name in ("at", "depth", "position", "size", "base", "generator", "entries")]
)


class Rules(NamedTuple):
    """The item buffers have room for one more rule when they reach `most_items`."""

    upper: np.ndarray  # the closure of both sides together
    lower: np.ndarray  # the closure of the antecedent
    left_offsets: np.ndarray
    left: np.ndarray
    right_offsets: np.ndarray
    right: np.ndarray
    most_rules: int
    most_items: int


@step
def has_room(rules: Rules, count: int) -> bool:
    items = rules.left_offsets[count] + rules.right_offsets[count]
    return count < rules.most_rules and items < rules.most_items
