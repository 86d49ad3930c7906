"""Result tables that the executors are yet to produce."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import DataFrame

from sparkfcil.executors import Batches, map_batches

Producer = Callable[[Batches, Collection[str]], Iterator[tuple[str, pa.RecordBatch]]]

# Not a table: a few lines of text that a partition has for the driver.
NOTES, NOTES_SCHEMA = "notes", pa.schema([("note", pa.string())])


@dataclass(frozen=True)
class Tables:
    """One pass of `produce` over a partition of `frame` gives that partition's part of several tables.

    `produce` takes the partition's batches and the names of the tables wanted, and yields bounded,
    non-empty batches with their table's name. String items may be dictionary-coded. A second run on
    the same partition gives the same rows.
    """

    frame: DataFrame
    produce: Producer
    schemas: dict[str, pa.Schema]
    has_notes: bool = False  # `produce` also takes the name NOTES

    def dataframe(self, name: str) -> DataFrame:
        produce = self.produce

        def rows(batches: Batches) -> Batches:
            return (batch for _, batch in produce(batches, [name]))

        return map_batches(self.frame, rows, NOTES_SCHEMA if name == NOTES else self.schemas[name])
