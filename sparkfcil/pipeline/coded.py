"""From a lattice's item labels, or what a user typed, back to the codes that kernels work on."""

import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.errors import InputError
from sparkfcil.items import Vocabulary
from sparkfcil.results.local import open_local_result

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice


def vocabulary_of(lattice: "Lattice") -> Vocabulary:
    """Costs no Spark job where the lattice is stored on the driver's disk."""
    if lattice.path and lattice.path.startswith("file:"):
        stored = open_local_result(lattice.path)
        if stored.manifest == lattice.manifest:
            return vocabulary_from(stored.dataset("items").to_table())

    from pyspark.sql.pandas.types import to_arrow_schema

    schema, rows = to_arrow_schema(lattice.items.schema), lattice.items.collect()
    columns = list(zip(*rows, strict=True)) or [()] * len(schema)
    return vocabulary_from(pa.table([list(column) for column in columns], schema=schema))


def vocabulary_from(items: pa.Table) -> Vocabulary:
    """From a lattice's `items` table."""
    names = items["name"].combine_chunks() if "name" in items.column_names else None
    return Vocabulary.sorted(items["item"].combine_chunks(), items["freq"].to_numpy(), names)


def codes_of_lists(
    vocabulary: Vocabulary, lists: pa.Array | pa.ChunkedArray
) -> tuple[np.ndarray, np.ndarray]:
    """int64 offsets from 0, and int32 codes, which are -1 for other items. A null list is an empty one.

    Each call hashes the vocabulary, so give it large arrays.
    """
    offsets = np.zeros(len(lists) + 1, np.int64)
    np.cumsum(pc.list_value_length(lists).fill_null(0).to_numpy(), out=offsets[1:])
    return offsets, vocabulary.codes_of(pc.list_flatten(lists))


def coded_partition(
    parts: Iterable[pa.Table], vocabulary: Vocabulary, columns: Iterable[str]
) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
    """Some integer columns, and `items` as offsets and codes. Only one part's labels are held at a time."""
    numbers = {name: [np.empty(0, np.int64)] for name in columns}
    lengths, codes = [np.zeros(1, np.int64)], [np.empty(0, np.int32)]
    for part in parts:
        offsets, part_codes = codes_of_lists(vocabulary, part["items"])
        lengths.append(np.diff(offsets))
        codes.append(part_codes)
        for name, held in numbers.items():
            held.append(part[name].to_numpy().astype(np.int64))
    joined = {name: np.concatenate(held) for name, held in numbers.items()}
    return joined, np.cumsum(np.concatenate(lengths)), np.concatenate(codes)


def require_items(
    vocabulary: Vocabulary, typed_items: Iterable[str | int], source: str | None = None
) -> np.ndarray:
    """The int32 code of each item, which is given by its label or else by its display name.

    `source` names the input that the vocabulary lists, where that is not a lattice.
    """
    spellings = [vocabulary.labels.cast(pa.string())]
    if vocabulary.names is not None:
        spellings.append(vocabulary.names)
    return np.array([_code_of(str(typed), spellings, source) for typed in typed_items], np.int32)


def readings_of(typed: str) -> list[str]:
    """The texts that a typed item may stand for, the most literal first."""
    # What a terminal could not decode arrives as surrogates, which Arrow does not take.
    typed = typed.encode(errors="replace").decode()
    # Readers of text files clean items in this way.
    cleaned = unicodedata.normalize("NFC", typed.strip()).replace("\u00a0", " ")
    return list(dict.fromkeys([typed, cleaned]))


def _code_of(typed: str, spellings: list[pa.Array], source: str | None) -> int:
    readings = readings_of(typed)
    for text in readings:
        for known in spellings:
            codes = pc.indices_nonzero(pc.equal(known, text))
            if len(codes) > 1:
                labels = ", ".join(spellings[0].take(codes[:10]).to_pylist())
                raise InputError(f"{len(codes):,} items have the name {text!r}. Give one's code: {labels}.")
            if len(codes):
                return codes[0].as_py()
    folded = {text.casefold(): text for known in spellings for text in known.drop_null().to_pylist()}
    wanted = readings[-1].casefold()
    near = get_close_matches(wanted, folded) + [text for text in folded if wanted and wanted in text]
    shown = [repr(folded[text]) for text in list(dict.fromkeys(near))[:3]]
    among = f"the items of {source}" if source else "the lattice's frequent items"
    otherwise = "Check its spelling and the reading options." if source else "Its `items` table lists them."
    remedy = f"Did you mean {' or '.join(shown)}?" if shown else otherwise
    raise InputError(f"{readings[0]!r} is not among {among}. {remedy}")
