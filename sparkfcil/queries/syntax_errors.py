"""Saying where a query goes wrong, and what could have stood there."""

import re
from contextlib import suppress
from unicodedata import east_asian_width

from lark import Lark, Token, UnexpectedInput

from sparkfcil.errors import InputError
from sparkfcil.redaction import redacted

# The grammar's terminals, in the order of a message. The rest are keywords, which go by their own names.
_WORDS = {
    "TABLE": "a table's name",
    "WORD": "an item",
    "QUOTED": "a path in quotes",
    "NUMBER": "a number such as 0.01 or 1%",
    "PERCENT": "%",
    "_OPEN": "an itemset such as (tea, jam)",
    "STAR": "*",
    "_COMMA": "a comma",
    "_CLOSE": "a closing bracket",
    "_ASSOCIATION": "ASSOCIATION RULES",
    "_SEQUENTIAL": "SEQUENTIAL PATTERNS",
    "_SEMICOLON": "the end of the query",
}
_CONTEXT = 60  # characters shown on each side of the place


class UnfinishedQuery(InputError):
    """The text is right as far as it goes."""


def syntax_error(text: str, parser: Lark) -> InputError:
    # Lark's own list of what it expected holds tokens of other contexts, so each state is asked.
    reading, taken = parser.parse_interactive(text), []
    expected = reading.accepts()
    with suppress(UnexpectedInput):
        for token in reading.lexer_thread.lex(reading.parser_state):
            reading.feed_token(token)
            taken.append(token)
            expected = reading.accepts()
    end = taken[-1].end_pos or 0 if taken else 0
    # From here on, secrets in a path are hidden.
    text, end = redacted(text), len(redacted(text[:end]))
    found = re.compile(r"[(),]|[^\s(),]+").search(text, end)
    if found is None:
        return UnfinishedQuery(
            _pointed(text, end, f"The query ends too early. Expected {_listed(expected)}.")
        )
    hint = _hint(found[0], expected, [token.type for token in taken])
    complaint = f"Expected {_listed(expected)}, but found {found[0][:_CONTEXT]!r}. {hint}"
    return InputError(_pointed(text, found.start(), complaint.rstrip()))


def mistake_at(text: str, token: Token, complaint: str) -> InputError:
    return InputError(_pointed(redacted(text), len(redacted(text[: token.start_pos])), complaint))


def _listed(expected: set[str]) -> str:
    names = expected - {"$END"} - ({"QUOTED"} if "WORD" in expected else set())
    words = [word for name, word in _WORDS.items() if name in names]
    *first, last = words + sorted(name[1:] for name in names - set(_WORDS)) or [_WORDS["_SEMICOLON"]]
    return f"{', '.join(first)} or {last}" if first else last


def _hint(found: str, expected: set[str], taken: list[str]) -> str:
    last = taken[-1] if taken else ""
    if "QUOTED" in expected and found[0] in "'\"\u2018\u201c":
        return "This quote is never closed."
    if "TABLE" in expected or (last == "TABLE" and not found[0].isalpha() and found[0] not in "(*"):
        return "Put a path in quotes."
    if last == "WORD" and found.upper() != "SUPPORT":
        return "Put an item in quotes if it holds a space, a bracket or *."
    if "_OPEN" in expected and found.upper() != "SUPPORT":
        return "Items go in brackets."
    if "_RULES" in taken and last in ("STAR", "_CLOSE") and expected in ({"_COMMA"}, {"_SUPPORT"}):
        return "A rule has two sides, such as (tea), *."
    if "_PATTERNS" in taken and found.upper() == "CONFIDENCE":
        return "Only rules have a confidence."
    return ""


def _pointed(text: str, place: int, complaint: str) -> str:
    """The complaint, and under it the line with a mark at the place."""
    before, after = text[:place].rpartition("\n")[2], text[place:].partition("\n")[0]
    line = text.count("\n", 0, place) + 1
    where = f"Line {line}, column" if "\n" in text.strip() else "Column"
    left, right = _visible(before[-_CONTEXT:]), _visible(after[:_CONTEXT])
    indent = sum(1 + (east_asian_width(character) in "WF") for character in left)
    return f"{where} {len(before) + 1}: {complaint}\n    {(left + right).rstrip()}\n    {' ' * indent}^"


def _visible(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
