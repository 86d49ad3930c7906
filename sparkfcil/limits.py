"""The limits of the miner, and the one on a result's size that keeps a mistyped threshold in check."""

from numbers import Integral

from sparkfcil.errors import InputError, LimitError

MAX_ROWS = 1_000_000_000

# The kernels pack an item's index and a freq into one word, and keep a basket's weight in an int32.
MAX_ITEMS = 2**24 - 1
MAX_BASKETS = 2**39 - 1
MAX_WEIGHT = 2**31 - 1


class RowLimit:
    """Counts rows, and raises LimitError once there are too many."""

    def __init__(self, max_rows: int, remedy: str = "Raise the threshold") -> None:
        self.max_rows, self.remedy, self.rows = max_rows, remedy, 0
        if isinstance(max_rows, bool) or not isinstance(max_rows, Integral) or max_rows < 1:
            raise InputError(f"--max-rows takes a whole number of at least 1, not {max_rows!r}.")

    def add(self, rows: int) -> None:
        self.rows += rows
        if self.rows > self.max_rows:
            raise LimitError(
                f"The result has more than {self.max_rows:,} rows. "
                f"{self.remedy}, or lift the limit with --max-rows."
            )
