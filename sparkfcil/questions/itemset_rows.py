"""From itemsets as codes to the rows of the `itemsets` table."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from sparkfcil.executors import Batches, map_batches, own_errors
from sparkfcil.items import Vocabulary
from sparkfcil.limits import RowLimit
from sparkfcil.miner.labelling import labelled, schemas_for
from sparkfcil.parcels import Flow
from sparkfcil.questions.expansion import Expansion
from sparkfcil.questions.options import ItemsetOptions
from sparkfcil.results.tables import Tables

NAME = "itemsets"  # of the table, and of the kind of result

Coded = Iterable[tuple[pa.ListArray, np.ndarray]]  # bounded batches of sorted codes, and their freq
# Gives a partition's expansions, each with the freq of its rows.
Expansions = Callable[[Batches], Iterator[tuple[Expansion, np.ndarray]]]


@dataclass(frozen=True)
class Listing:
    """`coded` gives the itemsets of one partition of `frame`."""

    frame: DataFrame
    coded: Callable[[Batches], Coded]
    details: dict[str, Any]  # for the manifest

    @classmethod
    def of_parcels(cls, flow: Flow, details: dict[str, Any]) -> "Listing":
        """From parcels of `items` and `freq`."""
        run = flow.runner()

        def coded(batches: Batches) -> Coded:
            return ((batch["items"], batch["freq"].to_numpy()) for _, batch, _ in run(batches))

        return cls(flow.frame, coded, details)

    def tables(self, vocabulary: Vocabulary, baskets: int, limit: RowLimit) -> Tables:
        closed, coded = schemas_for(vocabulary)["closed_itemsets"], self.coded
        schema = pa.schema(field for field in closed if field.name not in ("id", "is_maximal"))

        def produce(batches: Batches, wanted: Collection[str]) -> Iterator[tuple[str, pa.RecordBatch]]:
            own_limit = RowLimit(limit.max_rows, limit.remedy)
            for codes, freq in coded(batches):
                own_limit.add(len(codes))
                columns = [
                    labelled(codes, vocabulary.labels, keep_coded=True),
                    freq.astype(np.int64),
                    freq / baskets,
                ]
                if vocabulary.names is not None:
                    columns.append(labelled(codes, vocabulary.names, keep_coded=False))
                if len(codes):
                    yield NAME, pa.record_batch(columns, names=schema.names)

        return Tables(self.frame, produce, {NAME: schema})


def expanded(frame: DataFrame, expansions: Expansions, details: dict[str, object]) -> Listing:
    def coded(batches: Batches) -> Coded:
        for expansion, freq in expansions(batches):
            yield from ((codes, freq[closures]) for codes, closures in expansion.itemsets())

    return Listing(frame, coded, details)


def check_limit(frame: DataFrame, expansions: Expansions, options: ItemsetOptions) -> None:
    """Counts the itemsets without listing them."""
    schema = pa.schema([("itemsets", pa.string())])  # text, because a limit may lie beyond 64 bits

    def count(batches: Batches) -> Batches:
        limit = options.limit()
        for expansion, _ in expansions(batches):
            for itemsets in expansion.counts():
                limit.add(itemsets)
        yield pa.record_batch([[str(limit.rows)]], schema=schema)

    with own_errors():
        options.limit().add(sum(int(row.itemsets) for row in map_batches(frame, count, schema).collect()))
