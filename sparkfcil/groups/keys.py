"""Telling groups apart exactly: each has a text, and a job numbers the groups by a list of those."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.errors import LimitError
from sparkfcil.items import codes_of_labels

# The driver and every task hold a row for each group.
MAX_GROUPS = 1_000_000


def distinct_groups(values: pa.RecordBatch) -> tuple[np.ndarray, pa.RecordBatch]:
    """The distinct rows, and each row's position among them."""
    codes = _codes(values[0])
    for column in values.columns[1:]:
        codes = _codes(pa.array(codes << 32 | _codes(column)))
    examples = np.empty(codes.max(initial=-1) + 1, np.int64)
    examples[codes] = np.arange(len(codes))
    return codes, values.take(examples)


def key_texts(values: pa.RecordBatch) -> pa.Array:
    """Equal only for equal rows. Each value follows its length, and a null is a dash."""
    parts = []
    for column in values.columns:
        texts = (column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column).cast(pa.string())
        measured = pc.binary_join_element_wise(pc.binary_length(texts).cast(pa.string()), texts, ":")
        parts.append(measured.fill_null("-"))
    return pc.binary_join_element_wise(*parts, "")


def numbers_of(keys: pa.Array, values: pa.RecordBatch) -> np.ndarray:
    """The position of each row's group among `keys`, or -1."""
    codes, distinct = distinct_groups(values)
    return codes_of_labels(keys, key_texts(distinct))[codes]


def runs(numbers: np.ndarray) -> list[tuple[int, slice]]:
    """Each run of equal numbers, and where it lies."""
    starts = np.flatnonzero(np.append(len(numbers) > 0, numbers[1:] != numbers[:-1])).tolist()
    stops = [*starts[1:], len(numbers)]
    return [(int(numbers[start]), slice(start, stop)) for start, stop in zip(starts, stops, strict=False)]


def refuse_too_many(groups: int) -> None:
    if groups > MAX_GROUPS:
        raise LimitError(
            f"There are more than {MAX_GROUPS:,} groups. Group by fewer or coarser columns, "
            "or mine a part at a time with --where."
        )


def _codes(column: pa.Array) -> np.ndarray:
    return pc.dictionary_encode(column, null_encoding="encode").indices.to_numpy().astype(np.int64)
