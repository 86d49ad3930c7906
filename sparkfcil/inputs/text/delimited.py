"""CSV and TSV files with a header, as a table. Every column is text, and each file has its own header."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions as F

from sparkfcil.baskets import Tally
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches, map_batches
from sparkfcil.inputs.tables import Columns, Scan, chunks, listed, matches, size_of, without_removed
from sparkfcil.inputs.text.cells import Dialect, Rows
from sparkfcil.inputs.text.head import HEAD_ROWS, Head
from sparkfcil.inputs.text.header import find_header, header_row
from sparkfcil.inputs.text.lines import LineReader, Piece
from sparkfcil.inputs.where import condition, names_in


class DelimitedTable:
    """With `every_column`, the layout makes items of all columns, so none may lack a name or be new."""

    def __init__(self, head: Head, named: Sequence[str], *, every_column: bool) -> None:
        self.label = head.files.label
        self.partition_columns = head.files.partition_columns
        named = [name for name in named if not matches(self.partition_columns, name)]
        self.head, self._header = find_header(head, named)
        self._every_column = every_column
        self._frame, self._lines = self.head.scan()
        self._partitions = [
            at for at, name in enumerate(self.partition_columns) if not matches(self._header, name)
        ]
        self.names = self._header + [self.partition_columns[at] for at in self._partitions]

    def type_of(self, position: int) -> pa.DataType:
        return pa.string()

    def is_array(self, position: int) -> bool:
        return False

    def size(self) -> int | None:
        return size_of(self.head.files.reader().text(self.head.files.pattern))

    def scan(self, positions: Sequence[int], where: str | None) -> Scan:
        tested = sorted({at for name in names_in(where or "") if name for at in matches(self.names, name)})
        extra = [at for at in tested if at not in positions]
        reader = _ColumnReader(
            self._lines,
            self.head.dialect,
            self._header,
            self._partitions,
            [*positions, *extra],
            self._every_column,
        )
        if where is None:
            return Scan(self._frame, reader.read)
        fields = [(f"c{index}", pa.string()) for index in range(len(reader.positions))]
        schema = pa.schema([*fields, ("tally", pa.string())])
        parsed = map_batches(self._frame, lambda batches: reader.batches(batches, schema), schema)
        cells = [F.col(f"c{reader.positions.index(at)}").alias(self.names[at]) for at in tested]
        hidden = [F.col(name).alias(f"__{name}") for name in [*schema.names[: len(positions)], "tally"]]
        parsed = parsed.select(*cells, *hidden)
        # The row that carries the tally is no data, so the condition must not see it.
        keep = F.when(F.col("__tally").isNull(), condition(parsed, where, self.names)).otherwise(True)
        removed = F.when(~keep.eqNullSafe(True), 1).alias("removed")
        return Scan(parsed.select(*parsed.columns[len(cells) :], removed), _read_filtered)


def _read_filtered(batches: Batches, tally: Tally) -> Iterator[Columns]:
    for chunk in chunks(batches):
        for counts in chunk["__tally"].drop_null().to_pylist():
            tally.update(json.loads(counts))
        chunk = without_removed(chunk.filter(chunk["__tally"].is_null()), tally)
        if chunk.num_rows:
            yield [column.combine_chunks().cast(pa.string()) for column in chunk.columns[:-2]]


@dataclass(frozen=True)
class _ColumnReader:
    lines: LineReader
    dialect: Dialect
    header: list[str]
    partitions: list[int]  # the partition columns that follow the header's
    positions: list[int]
    every_column: bool

    def batches(self, batches: Batches, schema: pa.Schema) -> Batches:
        tally = Tally()
        for columns in self.read(batches, tally):
            yield pa.record_batch([*columns, pa.nulls(len(columns[0]), pa.string())], schema=schema)
        yield pa.RecordBatch.from_pylist([{"tally": json.dumps(tally)}], schema)

    def read(self, batches: Batches, tally: Tally) -> Iterator[Columns]:
        for piece in self.lines.pieces(batches, tally):
            header = None if piece.starts_file else self.header
            for rows in piece.rows(self.dialect):
                filled = rows.filled()
                if not filled.all():
                    tally["blank lines"] += int((~filled).sum())
                    rows = rows[filled]
                if header is None and len(rows):
                    at = self._header_of(piece, rows.first(HEAD_ROWS))
                    if at:
                        tally["lines above the header"] += at
                    header, rows = rows.row(at), rows[at + 1 :]
                if header is not None and len(rows):
                    columns = self._columns(piece, header, rows, tally)
                    if len(columns[0]):
                        yield columns

    def _header_of(self, piece: Piece, rows: list[list[str]]) -> int:
        """Where the header is in a file that may order its columns differently from the first."""
        needed = [self.header[at] for at in self.positions if at < len(self.header)]
        at = header_row(rows, needed)
        if at is None or (self.every_column and sum(map(bool, rows[at])) != sum(map(bool, self.header))):
            raise InputError(
                f"The columns of {piece.name} are {listed(rows[at or 0])}, where the first file has "
                f"{listed(self.header)}. Give all the files the same columns and separator."
            )
        moved = any(self._place(rows[at], position) != position for position in self.positions)
        if (moved or len(rows[at]) != len(self.header)) and not piece.whole:
            raise InputError(
                f"{piece.name} has other columns than the first file, or another order, and is read in parts. "
                "Add --option multiLine=true to read each file as a whole."
            )
        return at

    def _place(self, header: list[str], position: int) -> int:
        if position >= len(self.header) or header[position : position + 1] == [self.header[position]]:
            return position
        return matches(header, self.header[position])[0]

    def _columns(self, piece: Piece, header: list[str], rows: Rows, tally: Tally) -> Columns:
        places = {at: self._place(header, at) for at in self.positions if at < len(self.header)}
        self._check_widths(piece, header, rows, max(places.values(), default=0))
        cells = {at: rows.column(place) for at, place in places.items()}
        for at, partition in enumerate(self.partitions, len(self.header)):
            cells[at] = pa.repeat(piece.partition_values[partition].cast(pa.string()), len(rows))
        columns = [cells[at] for at in self.positions]
        # Files that were joined end to end keep their headers.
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
