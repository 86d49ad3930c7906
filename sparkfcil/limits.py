"""The limits of the miner, and the one on a result's size that keeps a mistyped threshold in check."""

from sparkfcil.errors import LimitError
from sparkfcil.thresholds import positive_count

MAX_ROWS = 1_000_000_000

# The kernels pack an item's index and a freq into one word, and keep a basket's weight in an int32.
MAX_ITEMS = 2**24 - 1
MAX_BASKETS = 2**39 - 1
MAX_WEIGHT = 2**31 - 1

# The driver holds the trunk: the closed itemsets with too many baskets for one task.
MAX_TRUNK_NODES = 250_000
MAX_TRUNK_EXTENSIONS = 20_000_000
# Below the trunk a basket is copied to each of its classes: at most this often for each item that it holds.
MAX_COPIES = 200


class RowLimit:
    """Counts rows, and raises LimitError once there are too many."""

    def __init__(self, max_rows: int, remedy: str = "Raise the threshold") -> None:
        self.max_rows, self.remedy, self.rows = positive_count(max_rows, "--max-rows"), remedy, 0

    def add(self, rows: int) -> None:
        self.rows += rows
        if self.rows > self.max_rows:
            raise LimitError(
                f"The result has more than {self.max_rows:,} rows. "
                f"{self.remedy}, or lift the limit with --max-rows."
            )
