"""Guessing which itemsets will prove frequent, so that one scan can count several levels."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Prediction:
    """An itemset is guessed to be frequent if each of its items reaches its level's threshold.

    At level r that is w·s + (1 − w)·s^(1/r), for the support s and the data-dependency weight w.
    """

    levels: int = 3  # in one scan. 1 is Apriori
    weight: float = 0.5
    per_level: bool = True  # or else the threshold of pairs serves all levels

    def threshold(self, support: float, level: int) -> float:
        independent = support ** (1 / (level if self.per_level else 2))
        return self.weight * support + (1 - self.weight) * independent

    def least_rank(self, shares: np.ndarray, support: float, level: int) -> int:
        """`shares` are the items' supports, rising."""
        return int(np.searchsorted(shares, self.threshold(support, level)))
