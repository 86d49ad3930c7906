"""Frequent itemsets, level by level.

A *guessing* scan counts one level's candidates, and those of the next levels that follow from the itemsets
guessed to be frequent. A *repairing* scan then counts what the wrong guesses left out. No candidate is
counted twice, and none that could be frequent is missed.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sparkfcil.counting.candidates import MOST_COUNTERS, Candidates, Layer, Scan, run_of, sort_keys
from sparkfcil.counting.prediction import Prediction
from sparkfcil.kernels.counting import joining

MOST_HELD = 2_000_000  # itemsets from which longer ones are made
MOST_JOINED = 64 * MOST_COUNTERS  # pairs of itemsets that one level is made from


class TooManyItemsets(Exception):
    """Level-wise counting does not suit this threshold."""


class LevelWise:
    """Items are ranks, and `shares` their supports, rising. `scan` may leave out itemsets of `max_length`."""

    def __init__(
        self, shares: np.ndarray, support: float, max_length: int, prediction: Prediction, scan: Scan
    ) -> None:
        self._shares, self._support, self._max_length = shares, support, max_length
        self._prediction, self._scan = prediction, scan
        self._frequent = defaultdict(list, {1: [np.arange(len(shares), dtype=np.int32)[:, None]]})
        self._guessed: dict[int, np.ndarray] = {}  # by length, the itemsets that a guessing scan went on from

    def run(self) -> None:
        """Scan until every frequent itemset of two or more items has been counted."""
        done = 1
        while done < self._max_length and self._frequent[done]:
            is_repair, shorter = done in self._guessed, _in_order(self._frequent.pop(done))
            done += 1
            for layer in self._extensions(shorter):
                layers = [layer]
                if len(layer.prefixes) == len(shorter):
                    while longer := self._next_layer(layers, is_repair):
                        layers.append(longer)
                self._count(layers)
                done += (len(layers) - 1) * is_repair

    def _next_layer(self, layers: list[Layer], is_repair: bool) -> Layer | None:
        """The candidates that follow from the last layer's, if they are to be counted in the same scan."""
        layer, length = layers[-1], layers[-1].length
        if is_repair:
            if length not in self._guessed:
                return None
            known = self._frequent[length]
        else:
            if len(layers) == self._prediction.levels or length == self._max_length:
                return None
            least = self._prediction.least_rank(self._shares, self._support, length)
            layer, known = layer.where(layer.prefixes[:, 0] >= least), []
        if not 0 < layer.size + sum(map(len, known)) <= MOST_HELD:
            return None
        presumed = _in_order([layer.itemsets(np.arange(layer.size)), *known])
        try:
            longer = next(self._extensions(presumed))
        except TooManyItemsets:
            return None
        if (
            len(longer.prefixes) < len(presumed)
            or sum(each.size for each in [*layers, longer]) > MOST_COUNTERS
        ):
            return None
        if not is_repair:
            self._guessed[length] = presumed
        return longer

    def _extensions(self, itemsets: np.ndarray) -> Iterator[Layer]:
        """The uncounted candidates that follow from sorted itemsets, in layers that each fit a scan."""
        rows, length = itemsets.shape
        keys = sort_keys(itemsets, length)
        runs = [run_of(keys, np.delete(itemsets, dropped, axis=1)) for dropped in range(length)]
        siblings = runs[-1][1] - np.arange(rows) - 1
        if siblings.sum() > MOST_JOINED:
            raise TooManyItemsets
        was_joined = np.isin(keys, sort_keys(self._guessed.get(length, itemsets[:0]), length))
        last = np.ascontiguousarray(itemsets[:, -1], np.int32)
        level = joining.Level(
            last, was_joined, *(np.column_stack(ends).ravel() for ends in zip(*runs, strict=True))
        )
        counts, start = np.zeros(rows, np.int64), 0
        while start < rows:
            pool = np.empty(max(min(MOST_COUNTERS, siblings.sum()), siblings.max()) + 1, np.int32)
            stop = joining.join(level, start, np.empty(length, np.int64), counts, pool)
            count = counts[start:stop]
            if length == 1:  # nothing is pruned, so the items themselves can be the pool
                yield Layer(itemsets[start:stop], np.arange(start, stop) + 1, count, last)
            else:
                yield Layer(itemsets[start:stop], np.cumsum(count) - count, count, pool[: count.sum()].copy())
            start = stop

    def _count(self, layers: list[Layer]) -> None:
        candidates = Candidates(layers, len(self._shares))
        if candidates.size:
            for layer, counted in zip(layers, self._scan(candidates), strict=True):
                if len(counted.positions) and layer.length < self._max_length:
                    self._frequent[layer.length].append(layer.itemsets(counted.positions))
                    if sum(map(len, self._frequent[layer.length])) > MOST_HELD:
                        raise TooManyItemsets


def _in_order(parts: list[np.ndarray]) -> np.ndarray:
    itemsets = np.concatenate(parts)
    return itemsets[np.argsort(sort_keys(itemsets, itemsets.shape[1]), kind="stable")]
