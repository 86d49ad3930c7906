"""The column of itemsets in a caller's DataFrame."""

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sparkfcil.errors import InputError
from sparkfcil.inputs.tables import FrameTable, item_type_at, position_of


def column_named(name: str) -> Column:
    """Dots and backticks are part of the name."""
    return F.col(f"`{name.replace('`', '``')}`")


def items_column(frame: DataFrame, name: str) -> tuple[Column, pa.DataType]:
    """The column and the type of its items."""
    if not isinstance(frame, DataFrame):
        raise InputError(f"Give a Spark DataFrame with an array column, not a {type(frame).__name__}.")
    table = FrameTable(frame, "the DataFrame")
    at = position_of(table.names, name, table.label)
    if not table.is_array(at):
        raise InputError(f"Column {name!r} holds {table.type_of(at)}. Name a column of arrays.")
    return column_named(table.names[at]), item_type_at(table, at, table.type_of(at).value_type)
