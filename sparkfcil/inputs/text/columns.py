"""Taking columns from the rows of text files, on the executors. Each file has a header of its own."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import Tally
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.inputs.tables import Columns, folded, listed
from sparkfcil.inputs.text.cells import Dialect, Rows
from sparkfcil.inputs.text.head import HEAD_ROWS
from sparkfcil.inputs.text.header import header_row
from sparkfcil.inputs.text.lines import LineReader, Piece


@dataclass(frozen=True, kw_only=True)
class ColumnReader:
    lines: LineReader
    dialect: Dialect
    header: list[str]  # of the first file
    has_header: bool
    labelled: bool  # the first column is not the one of items
    partitions: list[int]  # the partition columns, which are numbered after the header's
    positions: list[int]
    every_column: bool  # the layout makes items of all columns, so none may be new or lack a name

    def read(self, batches: Batches, tally: Tally) -> Iterator[Columns]:
        for piece in self.lines.pieces(batches, tally):
            header = None if piece.starts_file and self.has_header else self.header
            for rows in piece.rows(self.dialect, tally, labelled=self.labelled):
                if header is None:
                    at = self._header_of(piece, rows.first(HEAD_ROWS))
                    if at:
                        tally["lines above the header"] += at
                    header, rows = rows.row(at), rows[at + 1 :]
                if len(rows):
                    columns = self._columns(piece, header, rows, tally)
                    if len(columns[0]):
                        yield columns

    def _header_of(self, piece: Piece, rows: list[list[str]]) -> int:
        at = header_row(rows, [self.header[at] for at in self.positions if at < len(self.header)])
        if at is None or (self.every_column and sum(map(bool, rows[at])) != sum(map(bool, self.header))):
            raise InputError(
                f"The columns of {piece.name} are {listed(rows[at or 0])}, where the first file has "
                f"{listed(self.header)}. Give all the files the same columns and separator."
            )
        # The tasks that read the rest of this file know only the first file's header.
        moved = any(position != place for position, place in self._places(rows[at]).items())
        if (moved or len(rows[at]) != len(self.header)) and not piece.whole:
            raise InputError(
                f"{piece.name} has other columns than the first file, or another order, and is read in "
                "parts. Add --option multiLine=true to read each file as a whole."
            )
        return at

    def _places(self, header: list[str]) -> dict[int, int]:
        """Where a file with this header has each wanted column of the first file."""
        known = {folded(name): at for at, name in enumerate(header)}
        known |= {name: at for at, name in enumerate(header)}
        wanted = {at: self.header[at] for at in self.positions if at < len(self.header)}
        return {
            at: at if header[at : at + 1] == [name] else known.get(name, known[folded(name)])
            for at, name in wanted.items()
        }

    def _columns(self, piece: Piece, header: list[str], rows: Rows, tally: Tally) -> Columns:
        places = self._places(header)
        self._check_widths(piece, header, rows, max(places.values(), default=0))
        cells = {at: rows.column(place) for at, place in places.items()}
        for at, partition in enumerate(self.partitions, len(self.header)):
            if at in self.positions:
                cells[at] = pa.repeat(piece.partition_values[partition].cast(pa.string()), len(rows))
        columns = [cells[at] for at in self.positions]
        # Files that were joined end to end keep their headers. Names that are numbers could be data.
        repeated = np.full(len(rows), len(places) > 1 and not header[min(places.values())].isdecimal())
        for at, place in places.items():
            if repeated.any():
                repeated &= pc.equal(cells[at], header[place]).fill_null(False).to_numpy(zero_copy_only=False)
        if repeated.any():
            tally["repeated header lines"] += int(repeated.sum())
            return [column.filter(~repeated) for column in columns]
        return columns

    def _check_widths(self, piece: Piece, header: list[str], rows: Rows, last_needed: int) -> None:
        wrong = rows.filled(len(header)) | (rows.ends - rows.starts <= last_needed)
        if wrong.any():
            row = rows.row(int(wrong.argmax()))
            raise InputError(
                f"{piece.name} has a row of {len(row)} cells, {listed(row, 8)}, under the header of "
                f"{len(header)}, {listed(header, 8)}. Quote cells that hold the separator, remove lines that "
                "are no data, or pass --separator or --skip-lines."
            )
        for position in range(1, len(header)):
            if self.every_column and not header[position] and rows.column(position).null_count < len(rows):
                raise InputError(
                    f"Column {position + 1} of {piece.name} has values but no name, in the header "
                    f"{listed(header, 8)}. Name it, or use --skip-lines if the header comes later."
                )
