"""From a query's text to what it asks. Everything that can be refused without the data is refused here."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from sparkfcil.errors import InputError
from sparkfcil.queries.syntax_errors import mistake_at, syntax_error
from sparkfcil.redaction import redacted
from sparkfcil.rules.constraints import Side
from sparkfcil.thresholds import Threshold

MAX_LENGTH = 100_000
MAX_DIGITS = 40


@dataclass(frozen=True)
class Origin:
    """What follows FROM."""

    name: str
    is_table: bool

    def __str__(self) -> str:
        return redacted(self.name)


@dataclass(frozen=True)
class RuleQuery:
    text: str
    origin: Origin
    threshold: Threshold
    antecedent: Side
    consequent: Side
    min_confidence: Fraction


@dataclass(frozen=True)
class SequenceQuery:
    text: str
    origin: Origin
    threshold: Threshold
    pattern: tuple[Side | None, ...]  # None is any run of itemsets


Query = RuleQuery | SequenceQuery


@cache
def _parser() -> Lark:
    return Lark(files(__package__).joinpath("grammar.lark").read_text("utf-8"), parser="lalr")


def parse(text: str) -> Query:
    if not isinstance(text, str):
        raise InputError(f"A query is text, not a {type(text).__name__}.")
    if len(text) > MAX_LENGTH:
        raise InputError(f"A query has at most {MAX_LENGTH:,} characters.")
    try:
        tree: Any = _parser().parse(text)
    except UnexpectedInput:
        raise syntax_error(text, _parser()) from None
    origin, *rest = tree.children
    if tree.data == "sequences":
        pattern = tuple(None if part.data == "star" else _side(part) for part in rest[:-1])
        return SequenceQuery(text, _origin(origin), _threshold(text, rest[-1]), pattern)
    antecedent, consequent, support, confidence = rest
    threshold, least = _threshold(text, support), _share(text, confidence, "CONFIDENCE")
    return RuleQuery(text, _origin(origin), threshold, _side(antecedent), _side(consequent), least)


def _origin(source: Any) -> Origin:
    (token,) = source.children
    return Origin(_unquoted(token), is_table=token.type == "TABLE")


def _unquoted(token: Token) -> str:
    return token[1:-1].replace(2 * token[-1], token[-1]) if token.type == "QUOTED" else str(token)


def _side(part: Any) -> Side:
    items = tuple(dict.fromkeys(_unquoted(token) for token in part.children if token.type != "STAR"))
    is_open = any(token.type == "STAR" for token in part.children)
    return Side(required=items) if is_open else Side.exactly(*items)


def _threshold(text: str, support: Tree[Any]) -> Threshold:
    number: Any = support.children[0]
    if support.data == "count":
        count = _number(text, number)
        if count < 1 or count.denominator != 1:
            raise mistake_at(text, number, "SUPPORT COUNT takes a whole number of at least 1.")
        return Threshold(None, int(count))
    if share := _share(text, support, "SUPPORT"):
        return Threshold(share, None)
    raise mistake_at(text, number, "SUPPORT must be above 0. To keep everything write SUPPORT COUNT 1.")


def _share(text: str, share: Any, keyword: str) -> Fraction:
    number, *percent = share.children
    value = _number(text, number) / (100 if percent else 1)
    if value <= 1:
        return value
    remedies = [f"{keyword} is at most 100%."]
    if not percent and value <= 100:
        remedies.append(f"For a percentage write {number}%.")
    if not percent and keyword == "SUPPORT" and value.denominator == 1:
        remedies.append(f"For a number of baskets or customers write SUPPORT COUNT {number}.")
    raise mistake_at(text, number, " ".join(remedies))


def _number(text: str, number: Token) -> Fraction:
    if len(number) > MAX_DIGITS:
        raise mistake_at(text, number, f"A number has at most {MAX_DIGITS} digits.")
    return Fraction(str(number))
