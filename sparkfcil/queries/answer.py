"""What a query gives: its rows as a DataFrame, and what a reader wants to know of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame

from sparkfcil.executors import own_errors
from sparkfcil.results.store import AnyPath

# Ranking more would take longer than finding them did.
MOST_RANKED = 1_000_000

Rows = list[dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Destination:
    """Where an answer is published, if anywhere."""

    output: AnyPath | None
    overwrite: bool


@dataclass(frozen=True, kw_only=True)
class Answer:
    frame: DataFrame
    rows: int
    total: int  # the baskets or customers of the whole source
    min_count: int
    ranked: Callable[[int], Rows]  # the best few
    remark: str | None = None
    release: Callable[[], object] | None = None  # frees what Spark keeps for `frame`, which stays valid

    @property
    def is_ranked(self) -> bool:
        return self.rows <= MOST_RANKED

    def leading(self, count: int) -> Rows:
        """The best rows, or any where there are too many to rank."""
        count = min(count, self.rows)
        if not count:
            return []
        return self.ranked(count) if self.is_ranked else first_rows(self.frame, count)


def first_rows(frame: DataFrame, count: int) -> Rows:
    with own_errors():
        return [row.asDict() for row in frame.take(count)]
