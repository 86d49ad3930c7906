"""What one search is for, in the kernels' terms: all that a task needs besides its customers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from sparkfcil.errors import InputError
from sparkfcil.miner.root import Root
from sparkfcil.rules.constraints import Side

# None is `*`, which stands for any number of itemsets.
Pattern = Sequence[Side | None]

MAX_ELEMENTS = 62  # the automaton's states share one word


class EmptyRoot(Root):
    """The empty sequence. Every frequent item opens a class, also one that all customers have."""

    @cached_property
    def items(self) -> np.ndarray:
        return np.empty(0, np.int64)


@dataclass(frozen=True, kw_only=True)
class Goal:
    """Gaps and the span are in the unit of the visits' times. The pattern's items are class numbers."""

    root: EmptyRoot
    kind: str
    max_length: int | None = None
    min_gap: int | None = None
    max_gap: int | None = None
    max_span: int | None = None
    pattern: Pattern = ()  # empty if every sequence matches

    @property
    def is_timed(self) -> bool:
        return any(limit is not None for limit in (self.min_gap, self.max_gap, self.max_span))

    @property
    def needs_comparing(self) -> bool:
        """Whether a match may lie in a longer one with no match between them that has just one more item.

        It cannot where `*` surrounds every element, so that a new itemset spoils nothing, and there is
        either one element or none that a further item could spoil.
        """
        if self.kind == "frequent" or not self.pattern:
            return False
        sides = [side for side in self.pattern if side is not None]
        is_surrounded = len(self.pattern) == 2 * len(sides) + 1
        are_open = all(side.max_size is None and not side.barred for side in sides)
        return self.max_gap is not None or not (is_surrounded and (len(sides) == 1 or are_open))


def simplified(pattern: Pattern | None) -> Pattern:
    """Without repeated stars, and empty if every sequence matches."""
    if pattern is None:
        return ()
    if not pattern or not all(side is None or isinstance(side, Side) for side in pattern):
        raise InputError("A pattern needs at least one element, and each is a Side, or None for `*`.")
    kept = [side for before, side in pairwise([Side(), *pattern]) if side is not None or before is not None]
    if len(kept) > MAX_ELEMENTS:
        raise InputError(f"A pattern may have at most {MAX_ELEMENTS} elements, not {len(kept):,}.")
    return () if kept == [None] else tuple(kept)
