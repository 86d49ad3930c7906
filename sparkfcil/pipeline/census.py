"""What is known of the baskets after one scan. Its size does not depend on how many there are."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.errors import InputError

LONGEST_KEPT = 5
ITEMS_SHOWN = 12


@dataclass(frozen=True)
class ShownBasket:
    length: int
    items: list[str | int]  # the first few, as read


@dataclass
class Census:
    baskets: int = 0  # N, which counts weights
    rows: int = 0
    entries: int = 0  # items in those rows
    lengths: Counter[int] = field(default_factory=Counter)  # baskets by their number of items
    dropped: Tally = field(default_factory=Counter)
    totals: Counter[str] = field(default_factory=Counter)  # of what a caller counts besides
    first: ShownBasket | None = None
    longest: list[ShownBasket] = field(default_factory=list)

    @classmethod
    def of(cls, block: BasketBlock) -> "Census":
        """The block must be free of dropped and repeated items."""
        lengths = np.diff(block.offsets)
        by_length = np.zeros(lengths.max() + 1, np.int64)
        np.add.at(by_length, lengths, 1 if block.weights is None else block.weights)

        def shown(basket: int) -> ShownBasket:
            codes = block.codes[block.offsets[basket] : block.offsets[basket + 1]]
            return ShownBasket(len(codes), block.labels.take(codes[:ITEMS_SHOWN]).to_pylist())

        longest = np.argpartition(-lengths, min(LONGEST_KEPT, len(block) - 1))[:LONGEST_KEPT]
        return cls(
            baskets=int(by_length.sum()),
            rows=len(block),
            entries=len(block.codes),
            lengths=Counter({int(length): int(by_length[length]) for length in np.flatnonzero(by_length)}),
            first=shown(0),
            longest=[shown(basket) for basket in longest],
        )

    @property
    def length_around_items(self) -> float:
        """The mean length of the basket that an item lies in, which is more than that of all baskets."""
        entries = sum(length * count for length, count in self.lengths.items())
        return sum(length**2 * count for length, count in self.lengths.items()) / max(entries, 1)

    def require_some(self, noun: str, label: str) -> None:
        if not self.baskets:
            dropped = ", ".join(f"{count:,} {reason}" for reason, count in self.dropped.items())
            remedy = f"Dropped: {dropped}. Check the reading options." if dropped else "It holds no rows."
            raise InputError(f"There are no {noun} in {label}. {remedy}")

    def add(self, later: "Census") -> None:
        self.baskets += later.baskets
        self.rows += later.rows
        self.entries += later.entries
        self.lengths += later.lengths
        self.dropped += later.dropped
        self.totals += later.totals
        self.first = self.first or later.first
        self.longest = sorted(self.longest + later.longest, key=lambda basket: -basket.length)[:LONGEST_KEPT]
