"""Text with a basket on each line: FIMI's `.dat`, ragged CSV, and SPMF with its `@ITEM` names."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import BasketBlock, Tally, block_from_lists, relabelled
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.inputs.source import BasketSource
from sparkfcil.inputs.tables import position_of
from sparkfcil.inputs.text.cells import Dialect, Rows
from sparkfcil.inputs.text.head import HEAD_ROWS, SEPARATOR_LINE, SEPARATORS, Head
from sparkfcil.inputs.text.header import find_header, header_row
from sparkfcil.inputs.text.lines import LineReader, Piece
from sparkfcil.inputs.weights import weighted, weights_of

_NUMBERS = re.compile(r"[-\d \t]*")
_COMMENT = re.compile(rb"^[@#%].*\n", re.MULTILINE)
_ITEM_NAME = re.compile(r"^@ITEM=(-?\d+)=(.*?)[ \t]*$", re.MULTILINE)


def is_spmf(head: Head) -> bool:
    """Numbers between spaces, and perhaps lines of metadata. FIMI files are of this kind too."""
    lines = [line for line in head.lines() if line[0] not in "@#%"]
    return bool(lines) and all(map(_NUMBERS.fullmatch, lines)) and head.dialect.separator in ("", " ")


def read_basket_lines(head: Head) -> BasketSource:
    options = head.options
    if options.where:
        raise InputError(
            "--where needs named columns, and lines of items have none. Use --exclude for items."
        )
    spmf = is_spmf(head) and not options.header
    if spmf and any(line.split()[-1] == "-2" for line in head.lines()):
        raise InputError(f"{head.name} holds SPMF sequences, not baskets: its lines end in -2.")
    head.refuse_quoted_lines()
    named = [*options.ignore_column, *filter(None, [options.weight])]
    header: list[str] = []
    if options.header:
        head, header = find_header(head.with_separator(_separator(head)), named) if named else (head, [])
    elif unplaced := [name for name in named if not name.isdecimal() or int(name) < 1]:
        raise InputError(f"Column {unplaced[0]!r} needs --header. Without one, give its position, from 1.")
    head = head.with_separator(_separator(head))
    positions = [position_of(header, name, head.name) if header else int(name) - 1 for name in named]
    frame, lines = head.scan()
    names = dict(_ITEM_NAME.findall(head.text)) if spmf else {}
    # Items of the same name must stay apart.
    uses = Counter(names.values())
    labels = [
        name if name and uses[name] == 1 else f"{name} ({code})".strip() for code, name in names.items()
    ]
    reader = _BasketReader(
        lines=lines,
        dialect=head.dialect,
        has_header=options.header,
        named={name: at for name, at in zip(named, positions, strict=True) if not name.isdecimal()},
        left_out=positions,
        weight=positions[-1] if options.weight else None,
        comments=spmf and (bool(names) or not head.files.extensions() & {"csv", "tsv"}),
        names=names,
        labels=labels,
    )
    return BasketSource(frame, reader.decode, pa.string(), {"separator": head.dialect.separator})


def _separator(head: Head) -> str:
    if head.dialect.separator:
        return head.dialect.separator
    lines = head.unquoted_lines()
    if is_spmf(head) and any(" " in line.strip() for line in lines if line[0] not in "@#%"):
        return " "
    extensions = head.files.extensions()
    counts = Counter(sign for line in lines for sign in SEPARATORS if sign in line).most_common()
    spaced = any(" " in line.strip() for line in lines)
    if "tsv" in extensions and ("\t" in dict(counts) or not counts):
        return "\t"
    if not counts and ("csv" in extensions or (head.options.format or "").lower() == "csv"):
        return ","
    if not counts and ("dat" in extensions or is_spmf(head) or not spaced):
        return " "
    # Beside spaces, a sign that few lines hold may as well be part of an item.
    if counts and (
        "csv" in extensions or not spaced or ("dat" not in extensions and 2 * counts[0][1] > len(lines))
    ):
        if len(counts) == 1 or counts[0][1] >= 4 * counts[1][1]:
            return counts[0][0]
        even = [sign for sign, _ in counts if len({line.count(sign) for line in lines}) == 1]
        if len(even) == 1:
            return even[0]
    signs = [{"\t": "tab"}.get(sign, repr(sign)) for sign, _ in counts] + ["space"] * spaced
    raise InputError(
        f"It is not plain what separates the items in {head.name}:{head.shown()}"
        f"Add --separator with one of {', '.join(signs if counts else ['space', 'comma'])}."
    )


@dataclass(frozen=True, kw_only=True)
class _BasketReader:
    lines: LineReader
    dialect: Dialect
    has_header: bool
    named: dict[str, int]
    left_out: list[int]
    weight: int | None
    comments: bool
    names: dict[str, str]  # SPMF's, by code
    labels: list[str]  # the same, made distinct

    def decode(self, batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
        codes, labels = pa.array(list(self.names), pa.string()), pa.array(self.labels, pa.string())
        for piece in self.lines.pieces(batches, tally):
            for rows in self._rows(piece, tally):
                block = block_from_lists(rows.lists(self.left_out), tally)
                if self.weight is not None:
                    block = weighted(block, weights_of(rows.column(self.weight)), tally)
                if self.names:
                    named = labels.take(pc.index_in(block.labels, value_set=codes))
                    block = relabelled(block, pc.coalesce(named, block.labels))
                yield block

    def _rows(self, piece: Piece, tally: Tally) -> Iterator[Rows]:
        at_top = piece.starts_file
        if self.comments:
            piece = replace(piece, texts=self._without_comments(piece, tally))
        for rows in piece.rows(self.dialect):
            filled = rows.filled()
            if not filled.all():
                tally["blank lines"] += int(np.count_nonzero(~filled))
                rows = rows[filled]
            if at_top and len(rows):
                at_top, rows = False, rows[self._first_basket(piece, rows, tally) :]
            if len(rows):
                yield rows

    def _first_basket(self, piece: Piece, rows: Rows, tally: Tally) -> int:
        above = int(bool(SEPARATOR_LINE.match(self.dialect.separator.join(rows.row(0)))))
        if self.named:
            found = header_row(rows.first(HEAD_ROWS), list(self.named))
            header = [] if found is None else rows.row(found)
            if any(position_of(header, name, piece.name) != at for name, at in self.named.items()):
                raise InputError(f"{piece.name} orders its columns differently from the first file.")
            above = found or 0
        if above:
            tally["lines above the data"] += above
        return above + self.has_header

    def _without_comments(self, piece: Piece, tally: Tally) -> Iterator[bytes]:
        for text in piece.texts:
            if any(sign in text for sign in (b"@", b"#", b"%")):
                if any(self.names.get(code) != name for code, name in _ITEM_NAME.findall(text.decode())):
                    raise InputError(
                        f"The @ITEM lines of {piece.name} must all be at the top of the first file."
                    )
                text, count = _COMMENT.subn(b"", text)
                tally.update({"comment and metadata lines": count} if count else {})
            yield text
