"""The unit of a source's times, and gaps as users write them in that unit."""

import re
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from sparkfcil.errors import InputError

Gap = str | int | float | Decimal | timedelta

MOST_TICKS = 1 << 62  # every time lies below it, so a time plus a gap fits in an int64
SECOND = 1_000_000
DAY = 86_400 * SECOND

_UNITS = {
    "us microsecond microseconds": 1,
    "ms millisecond milliseconds": 1000,
    "s sec secs second seconds": SECOND,
    "min mins minute minutes": 60 * SECOND,
    "h hr hrs hour hours": 3600 * SECOND,
    "d day days": DAY,
    "w week weeks": 7 * DAY,
}
MICROSECONDS = {word: length for words, length in _UNITS.items() for word in words.split()}

_NUMBER = r"(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:e[-+]?\d\d?)?"
_TERM = rf"({_NUMBER}) *([a-z]+) *"


@dataclass(frozen=True)
class Clock:
    """A tick is a microsecond of `time`, 10 ** -places of a `number`, or one of the `visits`."""

    kind: Literal["time", "number", "visits"]
    places: int = 0

    def ticks(self, gap: Gap, flag: str) -> int:
        """The gap that the option `flag` gives, exactly. One beyond all times becomes MOST_TICKS."""
        amount, has_unit = _amount(gap, flag)
        if self.kind == "time" and amount and not has_unit:
            raise InputError(f"{flag} {gap} needs a unit, as in {gap}d, {gap}h, {gap}min or {gap}s.")
        if self.kind == "visits" and has_unit:
            raise InputError(f"The input has no times, so {flag} counts visits. Give a number, not {gap}.")
        if self.kind == "number" and has_unit:
            raise InputError(
                f"The times are plain numbers, so {flag} takes a number in their unit, not {gap}. "
                "If they stand for dates, add --time-format, such as epoch-seconds."
            )
        ticks = amount * 10**self.places
        if ticks.denominator != 1:
            step = "a microsecond" if self.kind == "time" else f"{Decimal(1).scaleb(-self.places):f}"
            raise InputError(f"{flag} {gap} is finer than the times. Give a multiple of {step}.")
        return min(int(ticks), MOST_TICKS)


def _amount(gap: Gap, flag: str) -> tuple[Fraction, bool]:
    """How much, and whether that is in microseconds because a unit was named."""
    if isinstance(gap, timedelta) and gap >= timedelta(0):
        return Fraction(gap // timedelta(microseconds=1)), True
    text = str(gap).strip().lower()
    if re.fullmatch(_NUMBER, text):
        return Fraction(text), False
    if not re.fullmatch(f"(?:{_TERM}){{1,7}}", text):
        raise InputError(f"{flag} takes a number from 0 or a length of time such as 5d or 36h, not {gap!r}.")
    terms = re.findall(_TERM, text)
    for _, unit in terms:
        if unit not in MICROSECONDS:
            raise InputError(
                f"{flag} {gap} has the unit {unit!r}. Use w, d, h, min, s, ms or us. "
                "Months and years differ in length, so give them in days."
            )
    return sum((Fraction(number) * MICROSECONDS[unit] for number, unit in terms), Fraction()), True
