"""Passing arrays between Arrow and the kernels."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike


def read_only(array: np.ndarray | pa.Array, dtype: DTypeLike | None) -> np.ndarray:
    """Arrow's arrays are read-only, a type of its own to Numba. So that it compiles once, all inputs are."""
    view = np.require(np.asarray(array), dtype, ["C", "A"]).view()
    view.flags.writeable = False
    return view


def list_parts(lists: pa.ListArray, dtype: DTypeLike | None) -> tuple[np.ndarray, np.ndarray]:
    """The offsets, from 0, and the values."""
    offsets = lists.offsets.to_numpy()
    return offsets - offsets[0], read_only(lists.flatten(), dtype)


def lists_from(offsets: np.ndarray, values: np.ndarray, count: int) -> pa.ListArray:
    """The first `count` lists, without a copy."""
    return pa.ListArray.from_arrays(offsets[: count + 1], values[: offsets[count]])


def narrowed(values: np.ndarray | pa.Array, largest: int) -> np.ndarray:
    """Numbers from 0 to `largest` in the smallest type that holds them."""
    return copied(values, np.min_scalar_type(int(largest)))


def taken(values: pa.Array | pa.RecordBatch, positions: np.ndarray | pa.Array) -> pa.Array | pa.RecordBatch:
    """`take` for positions that come from a kernel, and so need no check."""
    return pc.take(values, positions, boundscheck=False)


def split_by(batch: pa.RecordBatch, parts: np.ndarray, count: int) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Each part below `count` that has rows, with a copy of them."""
    parts = narrowed(parts, count)
    grouped = taken(batch, np.argsort(parts, kind="stable"))
    sizes = np.bincount(parts, minlength=count)
    starts = np.cumsum(sizes) - sizes
    for part in np.flatnonzero(sizes).tolist():
        yield part, grouped.slice(starts[part], sizes[part])


def pooled(size: int, dtype: DTypeLike) -> np.ndarray:
    """An unfilled array from Arrow's pool, which aligns it to a lane and reuses freed pages."""
    return np.frombuffer(pa.allocate_buffer(size * np.dtype(dtype).itemsize), dtype)


def copied(values: np.ndarray | pa.Array, dtype: DTypeLike) -> np.ndarray:
    copy = pooled(len(values), dtype)
    copy[:] = np.asarray(values)
    return copy
