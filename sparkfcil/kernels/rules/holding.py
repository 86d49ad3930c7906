"""Which baskets or itemsets hold some chosen items."""

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel


@kernel
def count_chosen(offsets: np.ndarray, codes: np.ndarray, is_chosen: np.ndarray, counts: np.ndarray) -> None:
    """How many of each row's items are chosen."""
    starts, items, chosen = bare(offsets), bare(codes), bare(is_chosen)
    for row in range(len(counts)):
        held = 0
        for at in range(starts[row], starts[row + 1]):
            held += chosen[items[at]]
        counts[row] = held
