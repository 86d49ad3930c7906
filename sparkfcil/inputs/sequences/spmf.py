"""SPMF's sequences: a customer a line, in which -1 ends a visit, -2 ends the line and <5> is a time."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import BasketBlock, Tally, relabelled
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.inputs.sequences.clock import Clock
from sparkfcil.inputs.sequences.source import SequenceSource
from sparkfcil.inputs.text.basket_lines import BasketReader, spmf_names, with_spmf_names
from sparkfcil.inputs.text.head import Head
from sparkfcil.visits import VisitBlock, counted_visits

_TIME = r"^<\d{1,18}>$"
_LINE_END = re.compile(r"(^|\s)-2\s*$")


def is_spmf_sequences(head: Head) -> bool:
    return any(map(_LINE_END.search, _data_lines(head)))


def read_spmf(head: Head) -> SequenceSource:
    if head.options.where:
        raise InputError("--where needs named columns, and SPMF files have none. Use --exclude for items.")
    head = head.with_separator(head.dialect.separator or " ")
    timed = any(re.match(_TIME, line.split()[0]) for line in _data_lines(head))
    names = spmf_names(head)
    frame, lines = head.scan()
    # Lines are cut into words as baskets are. Names come later, lest one be taken for -1.
    words = BasketReader(
        lines=lines,
        dialect=head.dialect,
        inferred=False,
        has_header=bool(head.options.header),
        named={},
        left_out=[],
        weight=None,
        comments=True,
        names=names,
        keeps_codes=True,
    )
    label = head.files.label

    def decode(batches: Batches, tally: Tally) -> Iterator[VisitBlock]:
        for each in words.decode(batches, tally):
            block = block_from_words(each, label, timed=timed)
            yield replace(block, visits=with_spmf_names(block.visits, names))

    return SequenceSource(frame, decode, pa.string(), Clock("number" if timed else "visits"))


def block_from_words(lines: BasketBlock, label: str, *, timed: bool) -> VisitBlock:
    """`lines` hold the words of each line in their order, and none is empty."""
    words, codes, line_ends = lines.labels, lines.codes, lines.offsets[1:] - 1

    def marked(kind: pa.Array) -> np.ndarray:
        return np.append(kind.to_numpy(False), False)[codes]

    def require(holds: np.ndarray, places: np.ndarray, rule: str) -> None:
        if not holds.all():
            line = int(np.searchsorted(line_ends, places[holds.argmin()]))
            found = codes[lines.offsets[line] : lines.offsets[line + 1]]
            text = " ".join(words.take(found[found >= 0]).to_pylist())
            shown = text if len(text) <= 80 else f"{text[:38]} ... {text[-38:]}"
            raise InputError(f"{label} has the line {shown!r}. In SPMF's sequences {rule}.")

    ends_line, is_stamp = marked(pc.equal(words, "-2")), pc.match_substring_regex(words, _TIME)
    require(ends_line[line_ends], line_ends, "every line ends in -2")
    ends_line[line_ends] = False
    require(~ends_line, np.arange(len(codes)), "each customer has a line of their own")
    is_item = pc.invert(pc.or_(pc.is_in(words, pa.array(["-1", "-2"])), is_stamp))
    items, stamps = marked(is_item), marked(is_stamp)
    # The last -1 of a line is often left out, so -2 ends a visit too if one is open.
    ends_visit = marked(pc.equal(words, "-1"))
    ends_visit[line_ends] = np.append(False, items | stamps)[line_ends]
    ends = np.flatnonzero(ends_visit)
    offsets = np.append(0, np.cumsum(items)[ends])
    visits = relabelled(BasketBlock(offsets, codes[items], words), pc.if_else(is_item, words, None))
    starts = np.searchsorted(ends, lines.offsets)
    stamp_counts = np.diff(np.cumsum(stamps)[ends], prepend=0)
    require(stamp_counts == timed, ends, "either every visit has one time, such as <5>, or none has")
    block = counted_visits(visits, starts)
    if not timed:
        return block
    times = pc.utf8_trim(pc.if_else(is_stamp, words, "0"), "<>").cast(pa.int64()).to_numpy()[codes[stamps]]
    require((np.diff(times, prepend=0) > 0) | (block.times == 0), ends, "the times of a line rise")
    return replace(block, times=times)


def _data_lines(head: Head) -> list[str]:
    return [line for line in head.lines() if line[0] not in "@#%"]
