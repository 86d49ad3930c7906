"""The best k rules. Ties go to the higher freq, then the shorter antecedent, then the earlier items."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.miner.arrays import list_parts
from sparkfcil.rules.search import RULES_PER_BATCH


def best(batches: Iterable[pa.RecordBatch], count: int, by: str) -> Iterator[pa.RecordBatch]:
    """In rank order. Memory holds about twice `count` rules."""
    held: list[pa.RecordBatch] = []
    worst_kept = -np.inf
    for batch in batches:
        held.append(batch.filter(_merit(batch, by) >= worst_kept))
        if sum(map(len, held)) >= 2 * count:
            held = _ranked(held, count, by)
            worst_kept = _merit(held[-1], by)[-1]
    if any(map(len, held)):
        yield from _ranked(held, count, by)


def _merit(rules: pa.RecordBatch, by: str) -> np.ndarray:
    values = rules[by].cast(pa.float64()).fill_null(np.inf).to_numpy()
    return -values if by == "p_value" else values


def _ranked(batches: list[pa.RecordBatch], count: int, by: str) -> list[pa.RecordBatch]:
    keys = pa.Table.from_batches([_sort_keys(batch, by) for batch in batches])
    order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names])[:count]
    return pa.Table.from_batches(batches).take(order).to_batches(RULES_PER_BATCH)


def _sort_keys(rules: pa.RecordBatch, by: str) -> pa.RecordBatch:
    keys = {"merit": -_merit(rules, by), "freq": pc.negate(rules["freq"])}
    keys["length"] = pc.list_value_length(rules["antecedent"])
    for side in ("antecedent", "consequent"):
        # Arrow sorts no lists, but big-endian codes sort as bytes just as the items do.
        offsets, codes = list_parts(rules[side], ">i4")
        buffers = [None, pa.py_buffer(offsets.astype(np.int64) * 4), pa.py_buffer(codes.view(np.uint8))]
        keys[side] = pa.Array.from_buffers(pa.large_binary(), len(rules), buffers)
    return pa.record_batch(keys)
