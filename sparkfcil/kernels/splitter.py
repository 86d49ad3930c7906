"""The kernel that cuts text into rows of cells.

Spark's and Arrow's CSV readers want rows of one width, which baskets do not have.
"""

import numpy as np

from sparkfcil.kernels.jit import kernel, step

NEWLINE, SPACE, TAB = 10, 32, 9
DONE, OPEN_QUOTE, STRAY_QUOTE = 0, 1, 2


@step
def _starts_with(text: np.ndarray, at: int, separator: np.ndarray) -> bool:
    if separator[0] == SPACE and len(separator) == 1:
        return text[at] == SPACE or text[at] == TAB
    matched = 0
    while matched < len(separator) and text[at + matched] == separator[matched]:
        matched += 1
    return matched == len(separator)


@step
def _is_blank(byte: int) -> bool:
    return (byte == SPACE) | (byte == TAB)


@kernel
def split_cells(
    text: np.ndarray,
    separator: np.ndarray,
    quote: int,
    escape: int,
    cells: np.ndarray,
    cell_ends: np.ndarray,
    row_ends: np.ndarray,
) -> tuple[int, int, int]:
    """Write the trimmed cells of `text`, which ends in a newline, in the form of an Arrow list of strings.

    A quote opens only at the start of a cell, so `9" nail` needs none. A space as the separator means any
    run of blanks. Returns the number of whole rows, where in `text` they end, and why it stopped there.
    """
    blanks_separate = separator[0] == SPACE and len(separator) == 1
    at = written = cell_count = rows = row_start = 0
    while at < len(text):
        while _is_blank(text[at]) and (blanks_separate or not _starts_with(text, at, separator)):
            at += 1
        cell_start = written
        quoted = text[at] == quote
        if quoted:
            at += 1
            while True:
                if at == len(text):
                    return rows, row_start, OPEN_QUOTE
                if text[at] == escape and (text[at + 1] == quote or text[at + 1] == escape):
                    at += 1
                elif text[at] == quote:
                    break
                if written > cell_start or not _is_blank(text[at]):
                    cells[written] = text[at]
                    written += 1
                at += 1
            at += 1
            while _is_blank(text[at]) and not _starts_with(text, at, separator):
                at += 1
            if text[at] != NEWLINE and not _starts_with(text, at, separator):
                return rows, row_start, STRAY_QUOTE
        else:
            while text[at] != NEWLINE and not _starts_with(text, at, separator):
                cells[written] = text[at]
                written += 1
                at += 1
        while written > cell_start and _is_blank(cells[written - 1]):
            written -= 1
        if written > cell_start or not blanks_separate:
            cell_count += 1
            cell_ends[cell_count] = written
        if text[at] == NEWLINE:
            rows += 1
            row_ends[rows] = cell_count
            at = row_start = at + 1
        else:
            at += len(separator)
    return rows, row_start, DONE
