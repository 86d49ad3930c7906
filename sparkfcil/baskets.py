"""A block of baskets with dictionary-coded items: what readers give and the encoder takes."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.errors import InputError
from sparkfcil.items import item_type_of

# How many things were dropped, by a reason that reads after the number: 3 "blank lines".
Tally = Counter[str]


@dataclass(frozen=True)
class BasketBlock:
    """Basket i holds `labels[codes[offsets[i]:offsets[i + 1]]]`.

    Labels are distinct and never null. A basket may be empty and may repeat a code, which counts once.
    The code -1 stands for a dropped item.
    """

    offsets: np.ndarray  # int64, from 0
    codes: np.ndarray  # int32
    labels: pa.Array
    weights: np.ndarray | None = None  # int64, from 1 to MAX_WEIGHT: how many baskets each one stands for
    keys: pa.RecordBatch | None = None  # the columns that identify each basket, where they were asked for
    groups: pa.RecordBatch | None = None  # each basket's group columns, which may hold nulls

    def __len__(self) -> int:
        return len(self.offsets) - 1


def block_from_lists(
    lists: pa.Array, tally: Tally, weights: np.ndarray | None = None, keys: pa.RecordBatch | None = None
) -> BasketBlock:
    """Drop null lists and null or blank items. An empty list stays a basket."""
    if not hasattr(lists, "value_lengths") or pa.types.is_map(lists.type):
        raise InputError(f"Baskets must be lists of items, not {lists.type}.")
    item_type = item_type_of(lists.type.value_type)
    if lists.null_count:
        tally["null baskets"] += lists.null_count
        present = lists.is_valid()
        lists = lists.filter(present)
        weights = None if weights is None else weights[present.to_numpy(zero_copy_only=False)]
        keys = None if keys is None else keys.filter(present)
    offsets = np.zeros(len(lists) + 1, np.int64)
    np.cumsum(pc.list_value_length(lists).to_numpy(), out=offsets[1:])
    coded = pc.dictionary_encode(lists.flatten().cast(item_type))
    labels, indices = coded.dictionary, coded.indices
    if item_type == pa.string():
        filled = pc.not_equal(pc.utf8_trim_whitespace(labels), "")
        if filled.false_count:
            indices = pc.index_in(labels, value_set=labels.filter(filled)).take(indices)
            labels = labels.filter(filled)
    if indices.null_count:
        tally["null or blank items"] += indices.null_count
    codes = indices.fill_null(-1).to_numpy(zero_copy_only=False, writable=True)
    return BasketBlock(offsets, codes, labels, weights, keys)


def relabelled(block: BasketBlock, labels: pa.Array) -> BasketBlock:
    """The block with a new label for each old one. Equal labels merge, and a null drops the item."""
    coded = pc.dictionary_encode(labels)
    new_codes = np.append(coded.indices.fill_null(-1).to_numpy(), np.int32(-1))
    return replace(block, codes=new_codes[block.codes], labels=coded.dictionary)
