"""Items: their types, their order, and the hashes from which ids are made."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from sparkfcil.errors import InputError

SPARK_HASH_SEED = 42


def item_type_of(found: pa.DataType) -> pa.DataType:
    """The type that results use for items of the type `found`."""
    if pa.types.is_dictionary(found):
        return item_type_of(found.value_type)
    if pa.types.is_integer(found):
        return found
    if found in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        return pa.string()
    raise InputError(f"Items must be strings or integers, not {found}. Cast them to string first.")


def item_hashes(labels: pa.Array) -> np.ndarray:
    """Spark's `xxhash64(cast(item as string))` of each item."""
    texts = labels.cast(pa.string()).cast(pa.binary()).to_pylist()
    hashes = (xxhash.xxh64_intdigest(text, SPARK_HASH_SEED) for text in texts)
    return np.fromiter(hashes, np.uint64, len(texts)).view(np.int64)


def codes_of_labels(known: pa.Array, labels: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Positions in `known`, or -1. Items of another type are matched as text, so "42" finds 42."""
    if labels.type != known.type:
        labels, known = labels.cast(pa.string()), known.cast(pa.string())
    return np.require(pc.index_in(labels, value_set=known).fill_null(-1).to_numpy(), np.int32, ["C", "W"])


@dataclass(frozen=True)
class Vocabulary:
    """The frequent items in sorted order. Kernels know an item by its position here, its *code*."""

    labels: pa.Array
    freq: np.ndarray
    names: pa.Array | None = None

    @classmethod
    def sorted(cls, labels: pa.Array, freq: np.ndarray, names: pa.Array | None = None) -> "Vocabulary":
        order = pc.sort_indices(labels).to_numpy()
        return cls(labels.take(order), freq[order], None if names is None else names.take(order))

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def hashes(self) -> np.ndarray:
        return item_hashes(self.labels)

    def codes_of(self, labels: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """Each label's code, or -1 where it is not a frequent item."""
        return codes_of_labels(self.labels, labels)
