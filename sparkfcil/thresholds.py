"""Thresholds as exact fractions, so that no float decides a boundary."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from numbers import Integral

from sparkfcil.errors import InputError

Share = float | str | Fraction | Decimal

# However small a group is, a pattern must recur in it.
COUNT_FLOOR = 2


def exact_share(value: Share, option: str) -> Fraction:
    """The number that a user meant by 0.07, "0.07" or "7%": a float stands for its shortest decimal."""
    text = str(value).strip()
    try:
        return Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{option} takes a share such as 0.01 or 1%, not {text!r}.") from None


def positive_count(value: object, option: str, remedy: str = "") -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{option} takes a whole number of at least 1, not {value!r}. {remedy}".rstrip())
    return int(value)


def optional_count(value: object, option: str) -> int | None:
    return None if value is None else positive_count(value, option)


@dataclass(frozen=True)
class Threshold:
    """The least support or the least count of a frequent pattern: one of the two is set."""

    support: Fraction | None
    count: int | None
    floor: int = 1  # the least count that a support may come to

    @classmethod
    def of(cls, min_support: Share | None, min_count: int | None) -> "Threshold":
        if min_support is not None and min_count is not None:
            raise InputError("Give --min-support or --min-count, not both.")
        if min_count is not None:
            remedy = "For a share use --min-support."
            return cls(None, positive_count(min_count, "--min-count", remedy))
        if min_support is None:
            raise InputError("Give a threshold: --min-support 1% or --min-count 60, for example.")
        support = exact_share(min_support, "--min-support")
        if 0 < support <= 1:
            return cls(support, None)
        remedies = []
        if support > 1 and "%" not in str(min_support):
            if support.denominator == 1:
                remedies.append(f" For a count use --min-count {support}.")
            if support <= 100:
                remedies.append(f" For a percentage write {min_support}%.")
        raise InputError(
            f"--min-support must be above 0 and at most 1, not {min_support}."
            + ("".join(remedies) or " To keep everything use --min-count 1.")
        )

    def floored(self, count_floor: int | None, is_grouped: bool) -> "Threshold":
        if count_floor is not None and not (is_grouped and self.support):
            raise InputError("--count-floor applies to --min-support with --group-by. Leave it out.")
        if not (is_grouped and self.support):
            return self
        return replace(self, floor=optional_count(count_floor, "--count-floor") or COUNT_FLOOR)

    def count_among(self, total: int) -> int:
        """The least freq that passes when there are `total` baskets."""
        return self.count or max(self.floor, math.ceil((self.support or 0) * total))

    def describe(self) -> dict[str, float | int]:
        if self.count:
            return {"min_count": self.count}
        return {"min_support": float(self.support or 0)} | (
            {"count_floor": self.floor} if self.floor > 1 else {}
        )
