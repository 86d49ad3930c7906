"""The columns of --group-by: which ones a table may have, and the one spelling of a missing value."""

from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.pandas.types import from_arrow_schema

from sparkfcil.errors import InputError
from sparkfcil.inputs.tables import Table, position_of

_NO_ZONE = "struct<at:timestamp_ntz>"
_PLAIN = (
    pa.types.is_string,
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_decimal,
    pa.types.is_boolean,
    pa.types.is_date,
    pa.types.is_timestamp,
)


def group_positions(table: Table, group_by: Sequence[str], others: Collection[str | None]) -> list[int]:
    """`others` name the columns of items and weights."""
    positions = [position_of(table.names, name, table.label) for name in group_by]
    taken = {position_of(table.names, name, table.label) for name in others if name}
    for at in positions:
        name, kind = table.names[at], table.type_of(at)
        if at in taken:
            raise InputError(f"Column {name!r} holds the items or the weights. Group by another.")
        if not name.strip():
            raise InputError(f"Column {at + 1} of {table.label} has no name. To group by it, give it one.")
        if not any(is_plain(kind) for is_plain in _PLAIN):
            raise InputError(f"--group-by {name} holds {kind}. Name columns of text, numbers or dates.")
        if (
            kind == pa.timestamp("us")
            and from_arrow_schema(pa.schema({"at": kind})).simpleString() != _NO_ZONE
        ):
            raise InputError(
                f"--group-by {name} holds timestamp_ntz, to which this PySpark would add a time zone. "
                "Cast it to date, timestamp or string."
            )
    return list(dict.fromkeys(positions))


def schema_at(table: Table, positions: Sequence[int]) -> pa.Schema | None:
    return pa.schema([(table.names[at], table.type_of(at)) for at in positions]) if positions else None


def key_values(column: pa.Array) -> pa.Array:
    """Null where there is no key: pandas writes NaN for that, and exports write blanks."""
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_nan(column), None, pc.add(column, pa.scalar(0, column.type)))
    if pa.types.is_string(column.type):
        blank = pc.or_(pc.ascii_is_space(column), pc.equal(column, ""))
        return pc.if_else(blank, None, column) if blank.true_count else column
    return column
