"""The options of the questions, checked without Spark so that a mistake is refused at once."""

from dataclasses import dataclass
from typing import Any

from sparkfcil.errors import InputError, one_of
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.thresholds import Share, Threshold, optional_count

KINDS = ("frequent", "maximal")
SCORES = ("confidence", "lift")
TOP = 5


@dataclass(frozen=True, kw_only=True)
class ItemsetOptions:
    kind: str = "frequent"
    min_support: Share | None = None
    min_count: int | None = None
    max_length: int | None = None
    max_rows: int = MAX_ROWS

    def __post_init__(self) -> None:
        one_of(self.kind, KINDS, "--kind")
        optional_count(self.max_length, "--max-length")
        self.limit()
        self.threshold()

    def threshold(self) -> Threshold | None:
        if self.min_support is None and self.min_count is None:
            return None
        return Threshold.of(self.min_support, self.min_count)

    def limit(self) -> RowLimit:
        others = ", ask for --kind maximal" if self.kind == "frequent" else ""
        return RowLimit(self.max_rows, f"Raise the threshold, cap the length with --max-length{others}")

    def count_for(self, baskets: int, mined_at: int) -> int:
        """The least freq that passes, in a lattice that was mined at the count `mined_at`."""
        threshold = self.threshold()
        count = threshold.count_among(baskets) if threshold else mined_at
        if count < mined_at:
            raise InputError(
                f"The lattice was mined at a count of {mined_at:,}, so it cannot answer for {count:,}. "
                "Raise the threshold, or give the baskets in place of the lattice."
            )
        return count

    def describe(self) -> dict[str, Any]:
        threshold = self.threshold()
        chosen = {"kind": self.kind, "max_length": self.max_length, "max_rows": self.max_rows}
        return chosen | (threshold.describe() if threshold else {})


@dataclass(frozen=True, kw_only=True)
class RecommendOptions:
    top: int | None = TOP
    score: str = "confidence"
    max_rows: int = MAX_ROWS

    def __post_init__(self) -> None:
        optional_count(self.top, "--top")
        one_of(self.score, SCORES, "--score")
        self.limit()

    def limit(self) -> RowLimit:
        return RowLimit(self.max_rows, "Lower --top")
