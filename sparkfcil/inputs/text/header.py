"""Finding the separator and the header of a text table."""

from collections.abc import Sequence

from sparkfcil.errors import InputError
from sparkfcil.inputs.tables import folded, listed, matches
from sparkfcil.inputs.text.head import SEPARATORS, Head

Cells = list[list[str]]


def find_header(head: Head, named: Sequence[str]) -> tuple[Head, list[str]]:
    """The head with its separator known, and the header. `named` are the columns that options name."""
    head.refuse_quoted_lines()
    named = [name for name in named if not name.isdecimal()]
    lines = head.unquoted_lines()
    used = [sign for sign in SEPARATORS if any(sign in line for line in lines)] or [","]
    tried: list[tuple[Head, Cells]] = []
    failure = None
    for separator in [head.dialect.separator] if head.dialect.separator else used:
        candidate = head.with_separator(separator)
        try:
            tried.append((candidate, [row for row in candidate.rows() if any(row)]))
        except InputError as error:  # under the wrong separator, right quotes look wrong
            failure = failure or error
    found = [(each, rows, at) for each, rows in tried if (at := header_row(rows, named)) is not None]
    if found:
        best, rows, at = max(found, key=lambda each: _fitness(*each[1:]))
        if len(rows[at]) > 1 or not failure:
            return best, rows[at]
    if failure:
        raise failure
    candidates = [row for _, rows in tried for row in rows[:20]]
    if not candidates or not named:
        raise InputError(f"{head.name} has no header line.")
    closest = max(candidates, key=lambda row: (sum(bool(matches(row, name)) for name in named), len(row)))
    missing = [name for name in named if not matches(closest, name)]
    hint = " If that is more than one, add --separator." if len(closest) == 1 else ""
    raise InputError(f"{head.name} has no column {listed(missing)}. Its columns are {listed(closest)}.{hint}")


def header_row(rows: Cells, named: Sequence[str]) -> int | None:
    """The first row that holds the named columns. Where none is named, the first that is not a title."""
    if named:
        wanted = set(map(folded, named))
        return next((at for at, row in enumerate(rows) if wanted <= set(map(folded, row))), None)
    # In a narrower table, a lone cell may as well be a header that lacks a name.
    titles = any(any(row[2:]) for row in rows)
    return next((at for at, row in enumerate(rows) if any(row[titles:])), None)


def _fitness(rows: Cells, at: int) -> tuple[bool, bool, int, int]:
    """The right separator cuts the header, and the rows below it, into the same number of cells."""
    width = len(rows[at])
    return width > 1, all(len(row) == width for row in rows[at:]), -at, width
