"""Finding the separator and the header of a text table."""

from collections.abc import Sequence

from sparkfcil.errors import InputError
from sparkfcil.inputs.tables import listed, matches
from sparkfcil.inputs.text.head import SEPARATORS, Head


def find_header(head: Head, named: Sequence[str]) -> tuple[Head, list[str]]:
    """The head with its separator known, and the column names. `named` are those that options name."""
    if not head.lines():
        raise InputError(f"{head.name} has no lines to read.")
    head.refuse_quoted_lines()
    named = [name for name in named if not name.isdecimal()]
    lines = head.unquoted_lines()
    used = [sign for sign in SEPARATORS if any(sign in line for line in lines)] or [","]
    tried: list[tuple[Head, list[list[str]]]] = []
    failure = None
    for separator in [head.dialect.separator] if head.dialect.separator else used:
        try:
            tried.append((head.with_separator(separator), head.with_separator(separator).rows()))
        except InputError as error:  # under the wrong separator, right quotes look wrong
            failure = failure or error
    headers = [(each, rows[at]) for each, rows in tried if (at := header_row(rows, named)) is not None]
    if headers:
        return max(headers, key=lambda pair: _regular_width(*pair))
    if failure:
        raise failure
    candidates = [row for _, rows in tried for row in rows[:20]] or [[]]
    closest = max(candidates, key=lambda row: (sum(bool(matches(row, name)) for name in named), len(row)))
    missing = [name for name in named if not matches(closest, name)]
    if not missing:
        raise InputError(f"{head.name} has no header line.")
    raise InputError(f"{head.name} has no column {listed(missing)}. Its columns are {listed(closest)}.")


def header_row(rows: list[list[str]], named: Sequence[str]) -> int | None:
    """The first row that holds the named columns. Where none is named, the first that is not a title."""
    if named:
        return next((at for at, row in enumerate(rows) if all(matches(row, name) for name in named)), None)
    # In a narrower table, a lone cell may as well be a header that lacks a name.
    titles = any(len(row) > 2 and any(row[2:]) for row in rows)
    return next((at for at, row in enumerate(rows) if any(row[titles:])), None)


def _regular_width(head: Head, header: list[str]) -> tuple[bool, bool, int]:
    """The right separator cuts the header, and no row is wider than it."""
    return len(header) > 1, not any(any(row[len(header) :]) for row in head.rows()), len(header)
