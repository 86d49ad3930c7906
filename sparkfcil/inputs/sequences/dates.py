"""Dates and times written as text, read with their day, month and year in a given order."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.errors import InputError
from sparkfcil.inputs.sequences.clock import DAY, SECOND

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {name[:length]: at for at, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)}

_FIELD = r"(?P<%s>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_DATE = "[-/., ]+".join(_FIELD % name for name in ("first", "second", "third"))
_TIME = (
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d)(?:[.,](?P<fraction>\d{1,6})\d*)?)?"
    r"[\pZ]*(?:(?P<half>[ap])\.?m\.?)? *"
    r"(?P<utc>z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?"
)
_WRITTEN = rf"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?{_DATE}(?:(?:t|[ ,:_]+){_TIME})?$"
# Without separators, only a year of these two centuries marks digits as a date.
_YEAR = r"((?:19|20)\d\d)"
_PACKED = {
    True: (rf"^{_YEAR}(\d\d)(\d\d)(?:[t ]?(\d\d)(\d\d)(\d\d)?(z)?)?$", r"\1-\2-\3 \4:\5:\6\7"),
    False: (rf"^(\d\d?)(\d\d){_YEAR}$", r"\1-\2-\3"),
}
_PLACES = {"year-first": (0, 1, 2), "day-first": (2, 1, 0), "month-first": (2, 0, 1)}  # of year, month, day


@dataclass(frozen=True)
class Moments:
    """One for each text. Where it does not `fit`, the other arrays hold nothing of meaning."""

    fits: np.ndarray
    wall: np.ndarray  # microseconds since 1970 on the clock that was written down
    zoned: np.ndarray  # whether that clock's offset from UTC is stated
    offset: np.ndarray  # microseconds

    @classmethod
    def without_zone(cls, wall: np.ndarray) -> "Moments":
        return cls(np.ones(len(wall), bool), wall, np.zeros(len(wall), bool), np.zeros_like(wall))


def read_dates(texts: pa.Array, order: str) -> Moments:
    """`texts` are trimmed and never null. Each may have a time of day and a zone, or not."""
    if order == "year-first" and (plain := _iso(texts)):
        return plain
    fields = _Fields(_with_separators(pc.ascii_lower(texts), order == "year-first"))
    year, month, day = (("first", "second", "third")[place] for place in _PLACES[order])
    named_month = pa.array(_MONTH_NUMBERS.values()).take(
        pc.index_in(fields.text(month), pa.array(_MONTH_NUMBERS))
    )
    years, days, digits = fields.number(year), fields.number(day), fields.length(year)
    months = np.maximum(fields.number(month), named_month.fill_null(0).to_numpy())
    # 21-Jan-15 is how spreadsheets and databases write 2015, and nothing writes 2021 so.
    is_short = (digits == 2) & ((order != "year-first") | named_month.is_null().to_numpy(False))
    fits = ((digits == 4) | is_short) & fields.is_number(year) & (months >= 1) & (months <= 12)
    years = np.where(is_short, 1969 + (years - 69) % 100, years)
    since_1970 = (years - 1970) * 12 + months - 1
    first, following = ((since_1970 + n).astype("M8[M]").astype("M8[D]").view(np.int64) for n in (0, 1))
    fits &= (days >= 1) & (days <= following - first) & (fields.length(day) <= 2)
    time_fits, time = fields.time_of_day
    return Moments(fits & time_fits, (first + days - 1) * DAY + time, *fields.zone)


def read_by_pattern(texts: pa.Array, pattern: str) -> Moments:
    """By strptime's codes. Arrow's own strptime would take 30 February for a day in March."""
    import pandas as pd

    try:
        instants = pd.to_datetime(texts.to_numpy(False), format=pattern, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise InputError(f"--time-format {pattern!r} is no strptime pattern: {error}.") from None
    utc = instants.as_unit("us").to_numpy("M8[us]").view(np.int64)
    zoned = "%z" in pattern.lower()
    return Moments(~instants.isna(), utc, np.full(len(texts), zoned), np.zeros_like(utc))


def _iso(texts: pa.Array) -> Moments | None:
    """The commonest spelling, which Arrow reads many times faster than a regex does."""
    try:
        return Moments.without_zone(texts.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy())
    except pa.ArrowInvalid:
        return None


def _with_separators(texts: pa.Array, year_first: bool) -> pa.Array:
    packed, spelt = _PACKED[year_first]
    if not pc.match_substring_regex(texts, packed).true_count:
        return texts
    texts = pc.replace_substring_regex(texts, packed, spelt)
    return pc.replace_substring_regex(texts, "[ :]+(z?)$", r"\1")


@dataclass(frozen=True)
class _Fields:
    """The parts of each text. Those that are absent, as all are in a text that is no date, are empty."""

    texts: pa.Array

    @cached_property
    def _parts(self) -> pa.Array:
        return pc.extract_regex(self.texts, _WRITTEN)

    def text(self, name: str) -> pa.Array:
        return pc.struct_field(self._parts, name).fill_null("")

    def length(self, name: str) -> np.ndarray:
        return pc.binary_length(self.text(name)).to_numpy()

    def is_number(self, name: str) -> np.ndarray:
        return pc.ascii_is_decimal(self.text(name)).to_numpy(False)

    def number(self, name: str) -> np.ndarray:
        return pc.if_else(self.is_number(name), self.text(name), "0").cast(pa.int64()).to_numpy()

    def equals(self, name: str, text: str) -> np.ndarray:
        return pc.equal(self.text(name), text).to_numpy(False)

    @property
    def time_of_day(self) -> tuple[np.ndarray, np.ndarray]:
        hours, minutes, seconds = map(self.number, ("hour", "minute", "seconds"))
        has_half = self.length("half") > 0
        fits = (hours <= np.where(has_half, 12, 23)) & (minutes <= 59) & (seconds <= 59)
        hours = np.where(has_half, hours % 12 + 12 * self.equals("half", "p"), hours)
        fraction = self.number("fraction") * 10 ** (6 - self.length("fraction"))
        return fits, ((hours * 60 + minutes) * 60 + seconds) * SECOND + fraction

    @property
    def zone(self) -> tuple[np.ndarray, np.ndarray]:
        offset = (self.number("zone_hours") * 60 + self.number("zone_minutes")) * 60 * SECOND
        return self.length("utc") + self.length("sign") > 0, np.where(
            self.equals("sign", "-"), -offset, offset
        )
