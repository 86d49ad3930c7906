"""Putting the tables of several jobs together, so that one pass writes them all."""

import uuid
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparkfcil.executors import Batches, map_batches
from sparkfcil.groups.keys import runs
from sparkfcil.keeping import kept_on_success
from sparkfcil.miner.arrays import taken
from sparkfcil.parcels import PIECES, Parcel, Parcels, collected, packed, unpacked
from sparkfcil.results.tables import Tables

Named = Iterator[tuple[str, pa.RecordBatch]]


def with_group(tables: Tables, values: pa.RecordBatch) -> Tables:
    """One group's tables, with the one row of `values` in front of every row."""
    produce = tables.produce

    def marked(batches: Batches, wanted: Collection[str]) -> Named:
        for name, batch in produce(batches, wanted):
            columns = taken(values, np.zeros(len(batch), np.int8)).columns + batch.columns
            yield name, pa.record_batch(columns, names=values.schema.names + batch.schema.names)

    return Tables(tables.frame, marked, grouped_schemas(values.schema, tables.schemas))


def grouped_schemas(groups: pa.Schema, schemas: dict[str, pa.Schema]) -> dict[str, pa.Schema]:
    return {name: pa.schema([*groups, *schema]) for name, schema in schemas.items()}


def united(parts: Sequence[Tables], schemas: dict[str, pa.Schema]) -> Tables:
    """Each partition still goes through the `produce` of its own part."""
    if len(parts) == 1:
        return replace(parts[0], schemas=schemas)
    frames = [part.frame.withColumn("part", F.lit(number)) for number, part in enumerate(parts)]
    producers = [(part.produce, part.frame.columns) for part in parts]

    def produce(batches: Batches, wanted: Collection[str]) -> Named:
        # Spark may put partitions of several parts one after another in a task.
        pieces = ((part, batch[run]) for batch in batches for part, run in runs(batch["part"].to_numpy()))
        for part, own in groupby(pieces, itemgetter(0)):
            producer, columns = producers[part]
            yield from producer((batch.select(columns) for _, batch in own), wanted)

    return Tables(reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), frames), produce, schemas)


def kept(tables: Tables) -> tuple[Tables, dict[str, int]]:
    """Produce the tables now, for Spark to keep as `Tables.frame`. Also gives their row counts."""
    produce, names, run = tables.produce, list(tables.schemas), uuid.uuid4()

    def store(batches: Batches, run: uuid.UUID = run) -> Parcels:
        rows = np.zeros(len(names), np.int64)
        for name, batch in produce(batches, names):
            rows[names.index(name)] += len(batch)
            yield Parcel(names.index(name), batch)
        yield Parcel(len(names), pa.record_batch({"rows": rows}))

    def restore(batches: Batches, wanted: Collection[str]) -> Named:
        kinds = [names.index(name) for name in wanted]
        pieces = (batch.filter(np.isin(batch["kind"].to_numpy(), kinds)) for batch in batches)
        return ((names[kind], batch) for kind, batch, _ in unpacked(pieces))

    frame = map_batches(tables.frame, lambda batches: packed(store(batches)), PIECES)
    with kept_on_success(frame):
        counts = [batch["rows"].to_numpy() for _, batch, _ in collected(_of_kind(frame, len(names)))]
    return Tables(frame, restore, tables.schemas), dict(zip(names, np.sum(counts, 0).tolist(), strict=True))


def kept_table(tables: Tables, name: str) -> DataFrame:
    """One table of `kept`. Spark skips the bytes of the others."""
    return replace(tables, frame=_of_kind(tables.frame, list(tables.schemas).index(name))).dataframe(name)


def _of_kind(pieces: DataFrame, kind: int) -> DataFrame:
    return pieces.where(F.col("kind") == kind)
