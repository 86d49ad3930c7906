"""The options that say how to read sequences: those of baskets, with other columns."""

import re
from dataclasses import dataclass, fields

from sparkfcil.errors import InputError
from sparkfcil.inputs.options import ReadOptions, flag

DATE_ORDERS = ("year-first", "day-first", "month-first")
EPOCH_PLACES = {"epoch-seconds": 6, "epoch-millis": 3, "epoch-micros": 0}  # down to microseconds
TIME_FORMATS = (*DATE_ORDERS, *EPOCH_PLACES, "number")
PERIODS = ("second", "minute", "hour", "day", "week")

_SHARED = (
    *("item", "where", "format", "option", "separator", "encoding", "header", "skip_lines"),
    *("include", "exclude", "include_file", "exclude_file", "lookup", "lookup_key", "lookup_name", "roll_up"),
)
BASKETS_ONLY = tuple(each.name for each in fields(ReadOptions) if each.name not in _SHARED)


@dataclass(frozen=True, kw_only=True)
class SequenceReadOptions(ReadOptions):
    """See docs/sequence-inputs.md. The options that lay out baskets are refused."""

    customer: str | None = None
    time: str | None = None
    sequence_col: str | None = None
    time_format: str | None = None
    time_zone: str | None = None
    truncate_time: str | None = None

    def _settle_layout(self) -> None:
        for name in BASKETS_ONLY:
            if getattr(self, name):
                raise InputError(f"{flag(name)} does not apply to sequences. Leave it out.")
        columns = {"--customer": self.customer, "--time": self.time, "--item": self.item}
        missing = [f"{name} COL" for name, column in columns.items() if not column]
        if self.sequence_col and len(missing) < 3:
            raise InputError("Give either --sequence-col, or --customer, --time and --item.")
        if 0 < len(missing) < 3:
            raise InputError(f"--customer, --time and --item go together. Add {' and '.join(missing)}.")
        for name in ("time_format", "time_zone", "truncate_time"):
            if getattr(self, name) and not self.time:
                raise InputError(f"{flag(name)} applies to the column that --time names. Leave it out.")
        if self.truncate_time not in (None, *PERIODS):
            raise InputError(f"--truncate-time is one of {', '.join(PERIODS)}, not {self.truncate_time!r}.")
        if self.time_format and self.time_format not in TIME_FORMATS:
            _check_pattern(self.time_format)
            if "%z" in self.time_format.lower() and self.truncate_time and not self.time_zone:
                raise InputError("With a zone in --time-format, --truncate-time needs --time-zone too.")


def _check_pattern(pattern: str) -> None:
    codes = set(re.findall("%(.)", pattern))
    if not codes:
        raise InputError(
            f"--time-format is one of {', '.join(TIME_FORMATS)}, or a strptime pattern such as "
            f"'%d/%m/%Y %H:%M', not {pattern!r}."
        )
    # strptime takes these slips without a word, and the times then come in the wrong order.
    if "d" in codes and codes & set("Yy") and not codes & set("mbB"):
        raise InputError(f"--time-format {pattern!r} has no month. %m is the month, and %M the minute.")
    if ("I" in codes) != ("p" in codes):
        raise InputError(f"--time-format {pattern!r} needs either %H, or both %I and %p (AM or PM).")
