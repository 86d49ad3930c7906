"""The grid of look-ups: each task meets a part of the closed itemsets and a slice of the questions."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
from pyspark.sql import Column
from pyspark.sql import functions as F


def cell_keys(column: str, grid: np.ndarray) -> Column:
    """Copies a row to every cell in one line of the grid, which the column's hash chooses."""
    lines = ", ".join(f"array({', '.join(map(str, line))})" for line in grid)
    return F.explode(F.expr(f"array({lines})[cast(pmod(xxhash64({column}), {len(grid)}) as int)]")).alias(
        "key"
    )


def closed_then_asked(tables: Iterable[pa.Table], mark: str) -> tuple[Iterator[pa.Table], Iterator[pa.Table]]:
    """A cell's closed itemsets, which have a `mark`, and the questions after them. Use them in that order."""
    rest, first_asked = iter(tables), []

    def closed() -> Iterator[pa.Table]:
        for table in rest:
            marked = len(table) - table[mark].null_count
            yield table.slice(0, marked)
            if marked < len(table):
                first_asked.append(table.slice(marked))
                return

    return closed(), chain(first_asked, rest)
