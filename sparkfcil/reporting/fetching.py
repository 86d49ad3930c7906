"""Bringing itemsets to the driver in a bounded form: their first items, each as its hash."""

from functools import cached_property

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from sparkfcil.executors import own_errors
from sparkfcil.items import Vocabulary
from sparkfcil.reporting.excerpt import MOST_ITEMS, Itemset


def brief(items: str) -> Column:
    hashes = F.transform(F.slice(items, 1, MOST_ITEMS), lambda item: F.xxhash64(item.cast("string")))
    return F.struct(F.size(items).alias("length"), hashes.alias("hashes"))


def fetched(frame: DataFrame) -> list[Row]:
    with own_errors():
        return frame.collect()


class Decoder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    @cached_property
    def _codes(self) -> dict[int, int]:
        return dict(zip(self.vocabulary.hashes.tolist(), range(len(self.vocabulary)), strict=True))

    def itemset(self, brief: Row) -> Itemset:
        """Raises KeyError for an item that is not frequent."""
        return Itemset([*map(self._codes.__getitem__, brief.hashes)], brief.length)
