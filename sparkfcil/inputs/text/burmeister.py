"""Burmeister's `.cxt`: a formal context, whose objects are baskets and whose attributes are items."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.inputs.files import Files
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.source import BasketSource
from sparkfcil.inputs.text.lines import scan_lines

_KEY = pa.schema([("object", pa.string())])


def read_contexts(files: Files, options: ReadOptions, *, keys: bool) -> BasketSource:
    frame, lines = scan_lines(files, options.encoding, options.skip_lines, small=True)

    def decode(batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
        for piece in lines.pieces(batches, tally):
            yield parse_context(b"".join(piece.texts).decode(), piece.name, keys=keys)

    return BasketSource(frame, decode, pa.string(), key_schema=_KEY if keys else None)


def parse_context(text: str, name: str, *, keys: bool = False) -> BasketBlock:
    """A file is `B`, a title, the two counts, the objects, the attributes, and a line of marks per object."""

    def refuse(cause: str) -> InputError:
        return InputError(f"{name} is not a Burmeister context: {cause}.")

    lines = [line.strip() for line in text.replace("\u00a0", " ").split("\n") if line.strip()]
    if not lines or lines[0].upper() != "B":
        raise refuse("its first line must be B")
    # The title is optional and may be a number, so the counts are those that fit the number of lines.
    for at in (1, 2):
        counts = [int(line) for line in lines[at : at + 2] if line.isdecimal()]
        if len(counts) == 2 and len(lines) == at + 2 + 2 * counts[0] + counts[1]:
            break
    else:
        raise refuse("its counts of objects and attributes do not fit the names and rows that follow")
    (height, width), body = counts, lines[at + 2 :]
    objects, attributes, rows = body[:height], body[height : height + width], body[height + width :]
    if len(set(attributes)) < width:
        raise refuse("two attributes have the same name")
    if bad := next((row for row in rows if len(row) != width or row.strip("Xx.")), None):
        raise refuse(f"the row {bad[:60]!r} is not {width} marks, each X or a dot")
    marks = np.frombuffer("".join(rows).encode(), np.uint8).reshape(height, width) != ord(".")
    return BasketBlock(
        offsets=np.append(0, np.cumsum(marks.sum(axis=1))),
        codes=np.nonzero(marks)[1].astype(np.int32),
        labels=pa.array(attributes, pa.string()),
        keys=pa.record_batch([objects], schema=_KEY) if keys else None,
    )
