"""Baskets that were encoded once, for any number of questions."""

from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from sparkfcil.executors import own_errors
from sparkfcil.inputs.source import BasketSource
from sparkfcil.items import Vocabulary
from sparkfcil.pipeline.coded import readings_of
from sparkfcil.pipeline.encode import encoding
from sparkfcil.pipeline.stages import Stages

# Up to here the driver knows every item, and beyond it only the frequent ones.
FEW_ITEMS = 200_000


class KeptBaskets:
    def __init__(self, source: BasketSource) -> None:
        self.source = source
        with ExitStack() as held, Stages().stage("encode", "Reading baskets"):
            self.encoded = held.enter_context(encoding(source))
            self._all_items = (
                self.encoded.root(1).vocabulary if self.encoded.item_count() <= FEW_ITEMS else None
            )
            self.close = held.pop_all().close

    def items(self, min_count: int, typed: Iterable[str | int]) -> Vocabulary:
        """At least the frequent items, and those that the typed ones may stand for."""
        if self._all_items is not None:
            return self._all_items
        frequent = self.encoded.root(min_count).vocabulary
        texts = [text for item in typed for text in readings_of(str(item))]
        return self._with_rare(frequent, min_count, texts) if texts else frequent

    def _with_rare(self, frequent: Vocabulary, min_count: int, texts: list[str]) -> Vocabulary:
        label, names = F.col("item").cast("string"), self.source.names
        counts = self.encoded.item_counts().where(F.col("freq") < min(min_count, 2**62))
        counts = counts.withColumn("name", label) if names is None else counts.join(names, "item", "left")
        counts = counts.withColumn("name", F.coalesce(F.col("name").cast("string"), label))
        with own_errors():
            rare = counts.where(label.isin(texts) | F.col("name").isin(texts)).collect()

        def extended(known: pa.Array, column: str) -> pa.Array:
            return pa.concat_arrays([known, pa.array([row[column] for row in rare], known.type)])

        freq = np.append(frequent.freq, np.array([row.freq for row in rare], np.int64))
        shown = None if frequent.names is None else extended(frequent.names, "name")
        return Vocabulary.sorted(extended(frequent.labels, "item"), freq, shown)
