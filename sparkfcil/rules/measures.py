"""A rule's measures from its three counts, and thresholds on them that no rounding can tip."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

# Far above the error of a few operations on doubles.
NEAR = 1e-12


def measures(
    freq: np.ndarray, antecedent_freq: np.ndarray, consequent_freq: np.ndarray, baskets: int
) -> dict[str, np.ndarray]:
    """Each is one division of whole numbers, so equal ratios are equal doubles. Conviction may be NaN."""
    both, left, right = (counts.astype(np.float64) for counts in (freq, antecedent_freq, consequent_freq))
    observed, expected, either = both * baskets, left * right, left + right
    excess = observed - expected
    spread = np.maximum(both * (baskets - left), left * (right - both))
    misses = left - both
    misses[misses == 0] = np.nan
    return {
        "support": both / baskets,
        "confidence": both / left,
        "lift": observed / expected,
        "leverage": excess / float(baskets) ** 2,
        "conviction": left * (baskets - right) / (baskets * misses),
        "jaccard": both / (either - both),
        "kulczynski": both * either / (2 * expected),
        "zhang": excess / np.maximum(spread, 1),  # without a spread there is no excess
    }


def per_distinct(function: Callable[..., np.ndarray], *columns: np.ndarray) -> np.ndarray:
    """`function(*columns)`, computed once for each distinct row."""
    order = np.lexsort(columns)
    ordered = np.stack([column[order] for column in columns])
    is_first = np.diff(ordered, axis=1, prepend=-1).any(axis=0)
    values = function(*ordered[:, is_first])
    result = np.empty(len(order), values.dtype)
    result[order] = values[np.cumsum(is_first) - 1]
    return result


def p_values(
    freq: np.ndarray, antecedent_freq: np.ndarray, consequent_freq: np.ndarray, baskets: int
) -> np.ndarray:
    """Fisher's exact test, one-sided: the chance of at least this freq if the sides were independent."""
    from scipy.stats import hypergeom

    sizes = np.minimum(antecedent_freq, consequent_freq), np.maximum(antecedent_freq, consequent_freq)
    return per_distinct(lambda both, few, many: hypergeom.sf(both - 1, baskets, few, many), freq, *sizes)


def at_least(
    ratio: Callable[..., tuple[np.ndarray, np.ndarray]],
    least: Fraction,
    *counts: np.ndarray,
    strict: bool = False,
) -> np.ndarray:
    """Where `ratio(*counts)`, a numerator and a positive denominator, reaches `least`.

    Doubles settle the clear cases, and integers of any length the close ones.
    """

    def exactly(*close: np.ndarray) -> np.ndarray:
        above, below = ratio(*(column.astype(object) for column in close))
        return above * least.denominator - below * least.numerator >= int(strict)

    gap = np.divide(*ratio(*(column.astype(np.float64) for column in counts))) - float(least)
    passes, near = gap > 0, np.flatnonzero(np.abs(gap) <= NEAR * max(1.0, float(least)))
    passes[near] = per_distinct(exactly, *(column[near] for column in counts))
    return passes
