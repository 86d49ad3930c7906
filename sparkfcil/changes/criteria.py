"""What counts as a change: the least one to report, and the thresholds that the lattices were mined with."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from sparkfcil.errors import InputError
from sparkfcil.thresholds import Share, exact_share

CHANGES = ("new", "gone", "rising", "falling")
SIDES = ("old", "new")
ITEMSETS, RULES = "itemset_changes", "rule_changes"  # the tables


@dataclass(frozen=True)
class LeastChange:
    """Of an itemset's support or a rule's confidence."""

    difference: Fraction = Fraction(0)
    ratio: Fraction = Fraction(1)  # of the greater value to the lesser

    @classmethod
    def of(cls, min_change: Share | None, min_ratio: Share | None) -> "LeastChange":
        difference = exact_share(0 if min_change is None else min_change, "--min-change")
        if not 0 <= difference <= 1:
            raise InputError(
                f"--min-change is a difference from 0 to 1, such as 0.005 or 0.5%, not {min_change}. "
                "For a factor use --min-ratio."
            )
        try:
            ratio = Fraction(str(1 if min_ratio is None else min_ratio).strip())
        except (ValueError, ZeroDivisionError):
            ratio = Fraction(0)
        if not 1 <= ratio < 2**63:
            raise InputError(f"--min-ratio takes a factor from 1, such as 1.2 for 20% more, not {min_ratio}.")
        return cls(difference, ratio)


@dataclass(frozen=True)
class Bar:
    """A pattern is frequent if it reaches both."""

    support: Fraction
    count: int

    @classmethod
    def of(cls, manifest: Mapping[str, Any]) -> "Bar":
        given = manifest["parameters"]
        return cls(
            stated_share(given.get("min_support", 0)), given.get("min_count", given.get("count_floor", 1))
        )


@dataclass(frozen=True)
class Criteria:
    least: LeastChange
    bars: tuple[Bar, Bar]  # old and new
    confidence: Fraction | None = None  # from which a rule holds


def stated_share(stored: float) -> Fraction:
    """A manifest holds 7% and 5/7 as floats."""
    simple = Fraction(stored).limit_denominator(10**7)
    return simple if float(simple) == stored else exact_share(stored, "The manifest")
