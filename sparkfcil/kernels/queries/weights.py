"""Taking the extra weight of some baskets back out of a lattice's counts."""

import numpy as np

from sparkfcil.kernels.buffers import bare
from sparkfcil.kernels.jit import kernel
from sparkfcil.kernels.rules.graph import Graph


@kernel
def hand_down(lattice: Graph, supersets_first: np.ndarray, values: np.ndarray) -> None:
    """Give each row the greatest value among itself and its supersets."""
    graph, value = bare(lattice), bare(values)
    for at in range(len(supersets_first)):
        row = supersets_first[at]
        for edge in range(graph.edge_offsets[row], graph.edge_offsets[row + 1]):
            value[graph.lower[edge]] = max(value[graph.lower[edge]], value[row])
