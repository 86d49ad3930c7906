"""Driving the search for maximal itemsets over one interval, in bounded batches."""

from collections.abc import Iterator

import pyarrow as pa

from sparkfcil.kernels.maximal import hybrid
from sparkfcil.miner.search import Searcher


class MaximalSearcher(Searcher):
    """Finds the non-empty closed itemsets of an interval that `Searcher` would mark as maximal.

    In a survey, a sample's `length` is that of the maximal itemset found there, or 0 if there is none.
    So the weights of the samples with a length add up to an estimate of their number.
    """

    kernel = staticmethod(hybrid.search)

    def itemsets(self) -> Iterator[pa.RecordBatch]:
        """Batches of `items`, as sorted codes, and `freq`."""
        return (found.closed.select(["items", "freq"]) for found in self.found())
