"""DataFrames with users' columns as Arrow, which keeps every name and value exactly."""

import pyarrow as pa
from pyspark.sql import DataFrame

from sparkfcil.executors import collected_table
from sparkfcil.inputs.tables import FrameTable


def schema_of(frame: DataFrame) -> pa.Schema:
    table = FrameTable(frame, "the DataFrame")
    return pa.schema([(name, table.type_of(at)) for at, name in enumerate(table.names)])


def numbered(frame: DataFrame) -> DataFrame:
    """`mapInArrow` takes no column with a dot in its name."""
    return frame.toDF(*(f"c{at}" for at in range(len(frame.columns))))


def conformed(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """With the names and types of `schema`, by position."""
    return batch.rename_columns(schema.names).cast(schema)


def table_of(frame: DataFrame) -> pa.Table:
    """On the driver, so the frame must be bounded."""
    schema = schema_of(frame)
    return collected_table(numbered(frame)).rename_columns(schema.names).cast(schema)
