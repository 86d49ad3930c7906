"""The root of the lattice, and the projection of baskets onto the prefix classes below it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparkfcil.errors import InputError
from sparkfcil.items import Vocabulary
from sparkfcil.limits import MAX_BASKETS, MAX_ITEMS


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

    def checksum(self, classes: tuple[int, int], class_freq: np.ndarray) -> int:
        """Summed over blocks modulo 2^64, this shows whether a task got the baskets that were counted."""
        chosen = slice(*classes)
        return int(class_freq[chosen] @ (self.vocabulary.hashes[self.classes[chosen]] | 1))


@dataclass(frozen=True)
class Interval:
    """A run of the search's depth-first order. A path is the branch numbers from the root to a node."""

    start: tuple[int, ...]
    stop: tuple[int, ...]

    @classmethod
    def of_classes(cls, first: int, last: int) -> "Interval":
        return cls((first,) if first else (), (last,))

    @property
    def classes(self) -> tuple[int, int]:
        """The range of classes that it touches."""
        return self.start[0] if self.start else 0, self.stop[0] + (len(self.stop) > 1)
