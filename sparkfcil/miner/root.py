"""The root of the lattice, and the projection of baskets onto the prefix classes below it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparkfcil.errors import InputError, IntegrityError
from sparkfcil.items import Vocabulary
from sparkfcil.limits import MAX_BASKETS, MAX_ITEMS


@dataclass(frozen=True, eq=False)
class Top:
    """A closed itemset that a search starts from: the root, or another node of the trunk.

    Its extensions are the earlier ones, the light branches by rising freq, and the heavy ones, which lead to
    further nodes of the trunk. Its *classes* are the light branches.
    """

    items: np.ndarray  # sorted codes
    freq: int
    extensions: np.ndarray  # codes
    extension_freq: np.ndarray
    earlier: int = 0
    heavy: int = 0

    @property
    def light(self) -> int:
        return len(self.extensions) - self.earlier - self.heavy

    @property
    def class_freq(self) -> np.ndarray:
        return self.extension_freq[self.earlier :][: self.light]

    def indexes(self, classes: tuple[int, int]) -> tuple[int, int]:
        """A range of classes as a range of extensions."""
        return self.earlier + classes[0], self.earlier + classes[1]


@dataclass(frozen=True)
class Root:
    """All that a task needs to know of the whole database."""

    vocabulary: Vocabulary
    baskets: int
    min_count: int

    def __post_init__(self) -> None:
        if len(self.vocabulary) > MAX_ITEMS:
            raise InputError(f"More than {MAX_ITEMS:,} items are frequent. Raise the threshold.")
        if self.baskets > MAX_BASKETS:
            raise InputError(f"The weights add up to more than {MAX_BASKETS:,}. Scale them down.")

    @property
    def is_frequent(self) -> bool:
        return self.baskets >= self.min_count

    @cached_property
    def items(self) -> np.ndarray:
        """The codes of the items that are in every basket."""
        return np.flatnonzero(self.vocabulary.freq == self.baskets)

    @cached_property
    def classes(self) -> np.ndarray:
        """The other codes by rising freq. A closed itemset belongs to the class of its first one."""
        return np.argsort(self.vocabulary.freq, kind="stable")[: len(self.vocabulary) - len(self.items)]

    @cached_property
    def class_of_code(self) -> np.ndarray:
        """With -1 for the root's items, and one more -1 at the end for the code -1."""
        classes = np.full(len(self.vocabulary) + 1, -1, np.int32)
        classes[self.classes] = np.arange(len(self.classes))
        return classes

    @cached_property
    def top(self) -> Top:
        return Top(self.items, self.baskets, self.classes, self.vocabulary.freq[self.classes])

    def top_of(self, interval: "Interval") -> Top:
        return interval.top or self.top

    def checksum(self, codes: np.ndarray, freq: np.ndarray) -> int:
        """Summed over blocks modulo 2^64, this shows whether a task got the baskets that were counted."""
        return int(freq @ (self.vocabulary.hashes[codes] | 1))

    def verify(self, codes: np.ndarray, freq: np.ndarray, checksums: Iterable[int]) -> None:
        if (sum(checksums) - self.checksum(codes, freq)) % 2**64:
            raise IntegrityError("The input changed while it was being mined. Mine a copy that stays still.")


@dataclass(frozen=True)
class Interval:
    """A run of the search's depth-first order. A path is the branch numbers from the top to a node."""

    start: tuple[int, ...]
    stop: tuple[int, ...]
    top: Top | None = None  # None for the root

    @classmethod
    def of_classes(cls, first: int, last: int, top: Top | None = None) -> "Interval":
        """The root's first class comes with the root itself. No interval holds another top."""
        return cls((first,) if first or top else (), (last,), top)

    @property
    def classes(self) -> tuple[int, int]:
        """The range of classes that it touches."""
        return self.start[0] if self.start else 0, self.stop[0] + (len(self.stop) > 1)
