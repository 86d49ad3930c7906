"""Text files as bytes that Spark splits among tasks, and as strictly decoded text on the executors.

Spark would turn undecodable bytes into U+FFFD, which merges distinct items, so it only ever sees bytes.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import types as T

from sparkfcil.baskets import Tally
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches, core_count
from sparkfcil.inputs.files import Files, file_name
from sparkfcil.inputs.tables import CHUNK_BYTES, chunks, listed
from sparkfcil.inputs.text.cells import Dialect, Rows, bad_quote, split
from sparkfcil.items import item_hashes

_WHOLE = -1  # in place of the byte at which a piece of a file starts
_NAMED_FILES = 10_000
_NUMBER = re.compile(r"[-\d., ]+")


@dataclass(frozen=True)
class Piece:
    """Consecutive text of one file: all of it, or the part that Spark gave to this task."""

    name: str
    starts_file: bool
    whole: bool
    partition_values: list[pa.Scalar]
    texts: Iterator[bytes]  # UTF-8, each ending in a newline

    def rows(self, dialect: Dialect, tally: Tally, *, labelled: bool) -> Iterator[Rows]:
        """The rows that are not blank. If they are `labelled`, the first cell is no item."""
        rest, last = b"", None
        for text in self.texts:
            rows, rest = split(rest + text, dialect, self.name)
            if len(rest) > CHUNK_BYTES:
                break
            if len(rows := rows.without_blanks(tally)):
                last = rows
                yield rows
        if rest:
            raise bad_quote(rest, self.name)
        if labelled and last is not None and _ends_in_totals(last):
            raise InputError(
                f"{self.name} seems to end in a line of totals: {listed(last.row(len(last) - 1), 6)}. "
                "Remove it, or move it up if it is data."
            )


@dataclass(frozen=True)
class LineReader:
    """Turns the rows of `scan_lines` back into text."""

    label: str
    names: dict[int, str]
    encoding: str
    skip_lines: int

    def pieces(self, batches: Batches, tally: Tally) -> Iterator[Piece]:
        for (file, start, values), runs in groupby(_runs(batches), key=lambda run: run[0]):
            name = self.names.get(file, self.label)
            texts = self._texts((lines for _, lines in runs), name, self.skip_lines * (start <= 0), tally)
            yield Piece(name, start <= 0, start == _WHOLE, values, texts)

    def _texts(self, runs: Iterator[pa.Array], name: str, skip: int, tally: Tally) -> Iterator[bytes]:
        for lines in runs:
            joined = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), b"\n")[0].as_py()
            text = as_utf8(joined, self.encoding, name)
            if not (_is_wide(self.encoding) and text.endswith(b"\n")):
                text += b"\n"
            if skip:
                *skipped, text = text.split(b"\n", skip)
                tally["lines skipped by --skip-lines"] += len(skipped)
                skip -= len(skipped)
            yield text


def scan_lines(
    files: Files, encoding: str, skip_lines: int = 0, *, unsplit: bool = False, small: bool = False
) -> tuple[DataFrame, LineReader]:
    """Each file goes to one task with `unsplit`, by a shuffle, and with `small`, as a single value."""
    small = small or _is_wide(encoding)
    # A schema of our own keeps partition values as text: store=042 is not store=42.
    schema = T.StructType(
        [T.StructField(name, T.StringType()) for name in ["value", *files.partition_columns]]
    )
    lines = files.reader().schema(schema).text(files.pattern, wholetext=small)
    partitions = [f"`{name}` as p{index}" for index, name in enumerate(files.partition_columns)]
    start = f"if(_metadata.file_block_length < _metadata.file_size, _metadata.file_block_start, {_WHOLE})"
    file = "xxhash64(_metadata.file_path)" if len(files.uris) > 1 else "0"
    frame = lines.selectExpr(
        "cast(value as binary) as line", f"{file} as file", f"{start} as start", *partitions
    )
    if unsplit and not small and not files.compressed():
        frame = (
            frame.selectExpr("*", "monotonically_increasing_id() as position")
            .repartition(min(len(files.uris), 4 * core_count(files.spark)), "file")
            .sortWithinPartitions("file", "start", "position")
            .selectExpr("line", "file", f"{_WHOLE} as start", *frame.columns[3:])
        )
    named = files.uris[:_NAMED_FILES] if len(files.uris) > 1 else []
    # A scan spells file:///a as file:/a.
    hashes = item_hashes(pa.array([uri.replace(":///", ":/", 1) for uri in named], pa.string())).tolist()
    names = {key: f"{file_name(uri)} in {files.label}" for key, uri in zip(hashes, named, strict=True)}
    return frame, LineReader(files.label, names, encoding, skip_lines)


def as_utf8(data: bytes, encoding: str, name: str) -> bytes:
    """Decoded strictly, with one kind of line end and one spelling of each accent."""
    if encoding == "utf-8" and data.isascii() and b"\r" not in data:
        return data
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        near = data[max(0, error.start - 20) : error.end + 20]
        raise InputError(
            f"{name} is not {encoding} text, near {repr(near)[1:]}. Name its encoding, such as "
            "--encoding cp1252 or --encoding utf-16."
        ) from None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text).encode()


def _ends_in_totals(rows: Rows) -> bool:
    """A spreadsheet's last line of sums would count as baskets, and with --weight as half of them."""
    label, *sums = filter(None, rows.row(len(rows) - 1))
    return (
        label.lower().rstrip(":") in ("total", "totals", "grand total", "sum")
        and all(_NUMBER.fullmatch(cell) for cell in sums)
        and pc.equal(rows.column(0), label).true_count == 1
    )


def _is_wide(encoding: str) -> bool:
    """Spark cannot find the line ends of such an encoding, so a file comes as one value."""
    return "\n".encode(encoding) != b"\n"


def _runs(batches: Batches) -> Iterator[tuple[tuple[int, int, list[pa.Scalar]], pa.Array]]:
    for chunk in chunks(batches):
        file, start = chunk["file"].to_numpy(), chunk["start"].to_numpy()
        changes = np.flatnonzero((file[1:] != file[:-1]) | (start[1:] != start[:-1])) + 1
        for first, end in pairwise([0, *changes.tolist(), len(file)]):
            values = [column[first] for column in chunk.columns[3:]]
            yield (int(file[first]), int(start[first]), values), chunk["line"][first:end].combine_chunks()
