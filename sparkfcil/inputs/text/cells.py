"""Rows of cells, of any width, made from text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import Tally
from sparkfcil.errors import InputError


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'  # empty where quotes are ordinary characters
    escape: str = '"'


@dataclass(frozen=True)
class Rows:
    """Row i is `cells[starts[i]:ends[i]]`. Cells are trimmed, and blank ones are empty strings."""

    cells: pa.Array
    starts: np.ndarray
    ends: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: slice | np.ndarray) -> "Rows":
        return Rows(self.cells, self.starts[chosen], self.ends[chosen])

    def row(self, index: int) -> list[str]:
        return self.cells[self.starts[index] : self.ends[index]].to_pylist()

    def first(self, count: int) -> list[list[str]]:
        return [self.row(index) for index in range(min(count, len(self)))]

    @cached_property
    def _offsets(self) -> np.ndarray:
        return np.frombuffer(self.cells.buffers()[1], np.int32, len(self.cells) + 1)

    def filled(self, first: int = 0) -> np.ndarray:
        """Whether each row has any text in its cells from position `first` on."""
        return self._offsets[self.ends] > self._offsets[np.minimum(self.starts + first, self.ends)]

    def without_blanks(self, tally: Tally) -> "Rows":
        filled = self.filled()
        if filled.all():
            return self
        tally["blank lines"] += int(np.count_nonzero(~filled))
        return self[filled]

    def column(self, position: int) -> pa.Array:
        """One cell of each row: null where it is blank or the row is too short."""
        at = np.minimum(self.starts + position, self.ends)
        blank = self._offsets[np.minimum(at + 1, self.ends)] == self._offsets[at]
        return self.cells.take(pa.array(at, mask=blank))

    def lists(self, without: list[int]) -> pa.Array:
        """The rows as Arrow lists, less the cells at some positions."""
        widths = self.ends - self.starts
        if not without and np.array_equal(self.starts[1:], self.ends[:-1]):
            return pa.ListArray.from_arrays(np.append(self.starts, self.ends[-1:]), self.cells)
        position = np.arange(widths.sum()) - np.repeat(np.cumsum(widths) - widths, widths)
        kept = (np.repeat(self.starts, widths) + position)[~np.isin(position, without)]
        widths = widths - np.searchsorted(np.unique(without), widths)
        return pa.ListArray.from_arrays(
            np.append(0, np.cumsum(widths)).astype(np.int32), self.cells.take(kept)
        )


def split(text: bytes, dialect: Dialect, name: str) -> tuple[Rows, bytes]:
    """The rows of UTF-8 text that ends in a newline, and the rest, if it ends inside a quoted cell."""
    from sparkfcil.kernels.splitter import STRAY_QUOTE, split_cells  # importing Numba takes a while

    data, cell_ends, row_ends = (np.empty(len(text) + 1, kind) for kind in (np.uint8, np.int32, np.int32))
    cell_ends[0] = row_ends[0] = 0
    quote, escape = (ord(sign) if sign else -1 for sign in (dialect.quote, dialect.escape))
    separator = np.frombuffer(dialect.separator.encode(), np.uint8)
    count, used, stop = split_cells(
        np.frombuffer(text, np.uint8), separator, quote, escape, data, cell_ends, row_ends
    )
    if stop == STRAY_QUOTE:
        raise bad_quote(text[used:], name)
    cells = pa.StringArray.from_buffers(int(row_ends[count]), pa.py_buffer(cell_ends), pa.py_buffer(data))
    if not text.isascii():
        cells = pc.utf8_trim(pc.replace_substring(cells, "\u00a0", " "), " \t\u202f\u3000\u200b\ufeff")
    return Rows(cells, row_ends[:count], row_ends[1 : count + 1]), text[used:]


def bad_quote(text: bytes, name: str) -> InputError:
    line = text[:120].decode(errors="ignore").partition("\n")[0]
    return InputError(
        f"{name} has a quote that does not end with its cell, in the line {line!r}. Add --option escape=\\\\ "
        'if quotes are written \\", --option quote= if they are ordinary characters, or --option '
        "multiLine=true if the cells of a large file hold line breaks."
    )
