"""Text with a basket on each line: FIMI's `.dat`, ragged CSV, and SPMF with its `@ITEM` names."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import BasketBlock, Tally, block_from_lists, relabelled
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.inputs.source import BasketSource
from sparkfcil.inputs.tables import position_of
from sparkfcil.inputs.text.basket_head import is_spmf, refuse_title, separator_of
from sparkfcil.inputs.text.cells import Dialect, Rows
from sparkfcil.inputs.text.head import HEAD_ROWS, SEPARATOR_LINE, SEPARATORS, Head
from sparkfcil.inputs.text.header import find_header, header_row
from sparkfcil.inputs.text.lines import LineReader, Piece
from sparkfcil.inputs.weights import weighted, weights_of

_COMMENT = re.compile(rb"^[@#%].*\n", re.MULTILINE)
_ITEM_NAME = re.compile(r"^@ITEM=(-?\d+)=(.*?)[ \t]*$", re.MULTILINE)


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
    inferred = not head.dialect.separator
    head = head.with_separator(separator_of(head))
    by_name = [name for name in named if not name.isdecimal() or int(name) < 1]
    if by_name and not options.header:
        raise InputError(f"Column {by_name[0]!r} needs --header. Without one, give its position, from 1.")
    header = find_header(head, by_name)[1] if by_name else []
    if not spmf and not by_name:
        refuse_title(head)
    positions = [position_of(header, name, head.name) if name in by_name else int(name) - 1 for name in named]
    frame, lines = head.scan()
    names = spmf_names(head) if spmf else {}
    reader = BasketReader(
        lines=lines,
        dialect=head.dialect,
        inferred=inferred,
        has_header=bool(options.header),
        named={name: at for name, at in zip(named, positions, strict=True) if name in by_name},
        left_out=positions,
        weight=positions[-1] if options.weight else None,
        comments=spmf and (bool(names) or not head.files.extensions() & {"csv", "tsv"}),
        names=names,
    )
    return BasketSource(frame, reader.decode, pa.string(), {"separator": head.dialect.separator})


def spmf_names(head: Head) -> dict[str, str]:
    return dict(_ITEM_NAME.findall(head.text))


def with_spmf_names(block: BasketBlock, names: dict[str, str]) -> BasketBlock:
    """Items of the same name gain their codes, so that they stay apart."""
    if not names:
        return block
    uses = Counter(names.values())
    labels = [
        name if name and uses[name] == 1 else f"{name} ({code})".strip() for code, name in names.items()
    ]
    named = pa.array(labels).take(pc.index_in(block.labels, value_set=pa.array(list(names))))
    return relabelled(block, pc.coalesce(named, block.labels))


@dataclass(frozen=True, kw_only=True)
class BasketReader:
    lines: LineReader
    dialect: Dialect
    inferred: bool  # the separator is the first file's, and another file may not share it
    has_header: bool
    named: dict[str, int]
    left_out: list[int]
    weight: int | None
    comments: bool
    names: dict[str, str]  # SPMF's, by code
    keeps_codes: bool = False

    def decode(self, batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
        for piece in self.lines.pieces(batches, tally):
            for rows in self._rows(piece, tally):
                block = block_from_lists(rows.lists(self.left_out), tally)
                if self.weight is not None:
                    block = weighted(block, weights_of(rows.column(self.weight)), tally)
                yield block if self.keeps_codes else with_spmf_names(block, self.names)

    def _rows(self, piece: Piece, tally: Tally) -> Iterator[Rows]:
        at_top = piece.starts_file
        if self.comments:
            piece = replace(piece, texts=self._without_comments(piece, tally))
        for rows in piece.rows(self.dialect, tally, labelled=0 in self.left_out):
            if at_top:
                at_top, rows = False, rows[self._first_basket(piece, rows, tally) :]
            if len(rows):
                yield rows

    def _first_basket(self, piece: Piece, rows: Rows, tally: Tally) -> int:
        if self.inferred and (rows.ends - rows.starts).max() == 1:
            for line in (row[0] for row in rows.first(HEAD_ROWS) if set(row[0]) & set(SEPARATORS)):
                raise InputError(
                    f"{piece.name} seems to have another separator than the first file: {line[:80]!r}. "
                    "Save them alike, or confirm the first file's with --separator."
                )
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
