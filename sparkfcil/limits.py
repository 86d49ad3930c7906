"""The limit on a result's size, which keeps a mistyped threshold from filling the storage."""

from numbers import Integral

from sparkfcil.errors import InputError, LimitError

MAX_ROWS = 1_000_000_000


class RowLimit:
    """Counts rows, and raises LimitError once there are too many."""

    def __init__(self, max_rows: int, remedy: str = "Raise the threshold") -> None:
        if isinstance(max_rows, bool) or not isinstance(max_rows, Integral) or max_rows < 1:
            raise InputError(f"--max-rows takes a whole number of at least 1, not {max_rows!r}.")
        self.max_rows: int = max_rows
        self.remedy = remedy
        self.rows = 0

    def add(self, rows: int) -> None:
        self.rows += rows
        if self.rows > self.max_rows:
            raise LimitError(
                f"The result has more than {self.max_rows:,} rows. "
                f"{self.remedy}, or lift the limit with --max-rows."
            )
