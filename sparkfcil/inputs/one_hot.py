"""One-hot cells: the ways in which people write that an item is there or not."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.errors import InputError

_PRESENT = ("true", "t", "yes", "y", "x")
_ABSENT = ("false", "f", "no", "n", "")
_QUANTITY = r"^\+?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$"


def one_hot_block(names: list[str], columns: list[pa.Array], tally: Tally) -> BasketBlock:
    present = np.empty((len(columns[0]), len(columns)), bool)
    # Columns of one type are judged together, since there may be thousands of short ones.
    for kind in {column.type for column in columns}:
        places = [at for at, column in enumerate(columns) if column.type == kind]
        cells = pa.concat_arrays([columns[at] for at in places])
        present[:, places] = _presence(cells, [names[at] for at in places]).reshape(len(places), -1).T
    offsets = np.append(0, np.cumsum(present.sum(axis=1)))
    return BasketBlock(offsets, np.nonzero(present)[1].astype(np.int32), pa.array(names))


def _presence(cells: pa.Array, names: list[str]) -> np.ndarray:
    if pa.types.is_boolean(cells.type):
        return cells.fill_null(False).to_numpy(zero_copy_only=False)
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), 0.0, pc.add(cells, 0.0))  # adding 0 turns -0 into 0
    coded = pc.dictionary_encode(cells)
    values = coded.dictionary.cast(pa.string())
    words = pc.utf8_lower(pc.utf8_trim_whitespace(values))
    quantity = pc.match_substring_regex(words, _QUANTITY)
    positive = pc.and_(quantity, pc.match_substring_regex(words, "^[^e]*[1-9]"))
    known = pc.or_(quantity, pc.is_in(words, pa.array(_PRESENT + _ABSENT)))
    if known.false_count:
        code = pc.index(known, False).as_py()
        name = names[pc.index(coded.indices, code).as_py() * len(names) // len(cells)]
        raise InputError(
            f"Column {name!r} holds {values[code].as_py()[:60]!r}, but one-hot cells are true or false, yes "
            "or no, x or blank, or a quantity from 0. Correct it, or leave it out with --ignore-column."
        )
    present = pc.or_(positive, pc.is_in(words, pa.array(_PRESENT)))
    return present.take(coded.indices).fill_null(False).to_numpy(zero_copy_only=False)
