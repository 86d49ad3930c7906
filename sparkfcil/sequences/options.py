"""The options of a search for sequences, checked without Spark so that a mistake is refused at once."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sparkfcil.errors import one_of
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.thresholds import Share, Threshold, optional_count

KINDS = ("maximal", "closed", "frequent")
DURATIONS = ("min_gap", "max_gap", "max_span")

# Such as "5d". A bare number is in the unit of numeric times, or counts visits where there are no times.
Duration = str | int | float | timedelta


@dataclass(frozen=True, kw_only=True)
class SequenceOptions:
    kind: str = "maximal"
    min_support: Share | None = None
    min_count: int | None = None
    max_length: int | None = None  # in items
    min_gap: Duration | None = None
    max_gap: Duration | None = None
    max_span: Duration | None = None
    max_rows: int = MAX_ROWS

    def __post_init__(self) -> None:
        one_of(self.kind, KINDS, "--kind")
        optional_count(self.max_length, "--max-length")
        self.limit()
        self.threshold()

    def threshold(self) -> Threshold:
        return Threshold.of(self.min_support, self.min_count)

    def limit(self) -> RowLimit:
        others = ", ask for --kind maximal" if self.kind != "maximal" else ""
        return RowLimit(self.max_rows, f"Raise the threshold, cap the length with --max-length{others}")

    def describe(self) -> dict[str, Any]:
        chosen = {name: getattr(self, name) for name in ("kind", "max_length", *DURATIONS, "max_rows")}
        return self.threshold().describe() | chosen
