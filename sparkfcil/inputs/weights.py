"""The weight column: how many times a basket occurs."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.errors import InputError
from sparkfcil.limits import MAX_WEIGHT


def weights_of(column: pa.Array) -> np.ndarray:
    coded = pc.dictionary_encode(column.cast(pa.string()), null_encoding="encode")
    texts = pc.utf8_trim_whitespace(coded.dictionary).fill_null("")
    # In text, 1.000 may mean a thousand.
    zeros = "0{1,2}|0{4,}" if pa.types.is_string(column.type) else "0+"
    whole = pc.match_substring_regex(texts, rf"^\d+(\.({zeros}))?$|^\d(\.\d+)?[eE]\+?\d\d?$")
    values = pc.if_else(whole, texts, "-1").cast(pa.float64()).to_numpy()
    wrong = (values < 0) | (values > MAX_WEIGHT) | (values % 1 != 0)
    if wrong.any():
        raise InputError(
            f"--weight must hold whole numbers from 0 to {MAX_WEIGHT:,}, in plain digits, "
            f"but a row has {texts[int(wrong.argmax())].as_py()!r}."
        )
    return values.astype(np.int64)[coded.indices.to_numpy()]


def weighted(block: BasketBlock, weights: np.ndarray, tally: Tally) -> BasketBlock:
    """The block with its weights, less the baskets that occur no times."""
    kept = weights > 0
    if kept.all():
        return replace(block, weights=weights)
    tally["baskets of weight 0"] += int(np.count_nonzero(~kept))
    lengths = np.diff(block.offsets)
    return BasketBlock(
        offsets=np.append(0, np.cumsum(lengths[kept])),
        codes=block.codes[np.repeat(kept, lengths)],
        labels=block.labels,
        weights=weights[kept],
        keys=None if block.keys is None else block.keys.filter(kept),
        groups=None if block.groups is None else block.groups.filter(kept),
    )
