"""From a pattern's counts in two lattices to how it changed. No float decides a verdict."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from sparkfcil.changes.criteria import CHANGES, Bar, Criteria, LeastChange
from sparkfcil.rules.measures import at_least

NEW, GONE, RISING, FALLING = range(len(CHANGES))
UNREPORTED = -1


class Counts(NamedTuple):
    """Patterns in one lattice. An itemset is the rule that leads to it from the empty set."""

    freq: np.ndarray  # 0 where the pattern is not frequent
    antecedent_freq: np.ndarray  # so for an itemset, N
    baskets: np.ndarray

    def at(self, chosen: np.ndarray) -> "Counts":
        return Counts(*(column[chosen] for column in self))


def verdicts(old: Counts, new: Counts, criteria: Criteria, *, of_rules: bool) -> np.ndarray:
    """For each pattern a position in CHANGES, or UNREPORTED."""
    found = np.full(len(old.freq), UNREPORTED, np.int8)
    both = np.flatnonzero((old.freq > 0) & (new.freq > 0))
    confidence = criteria.confidence if of_rules else None
    held, holds = (_reaches(side.freq, side.antecedent_freq, confidence) for side in (old, new))
    for change, lesser, greater in ((RISING, old, new), (FALLING, new, old)):
        found[both[_exceeds(greater.at(both), lesser.at(both), criteria.least)]] = change
    old_bar, new_bar = criteria.bars
    # Where the other lattice has no count, its own threshold may be all that kept the pattern out.
    found[holds & ~held & ((old.freq > 0) | _is_frequent(new, old_bar))] = NEW
    found[held & ~holds & ((new.freq > 0) | _is_frequent(old, new_bar))] = GONE
    return found


def _is_frequent(counts: Counts, bar: Bar) -> np.ndarray:
    return (counts.freq >= bar.count) & _reaches(counts.freq, counts.baskets, bar.support)


def _reaches(freq: np.ndarray, total: np.ndarray, share: Fraction | None) -> np.ndarray:
    known = freq > 0
    if share:
        known[known] = at_least(lambda part, whole: (part, whole), share, freq[known], total[known])
    return known


def _exceeds(high: Counts, low: Counts, least: LeastChange) -> np.ndarray:
    counts = high.freq, high.antecedent_freq, low.freq, low.antecedent_freq
    passes = at_least(
        lambda f, a, g, b: (f * b - g * a, a * b), least.difference, *counts, strict=not least.difference
    )
    if least.ratio > 1:
        passes &= at_least(lambda f, a, g, b: (f * b, g * a), least.ratio, *counts)
    return passes
