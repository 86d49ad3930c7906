"""One group of a grouped lattice as an ordinary lattice."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import reduce
from operator import and_
from typing import TYPE_CHECKING, Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, TimestampType

from sparkfcil.errors import InputError
from sparkfcil.groups.columns import GROUPS, SIZES, group_text
from sparkfcil.inputs.tables import listed, matches
from sparkfcil.pipeline.highlights import top_of_frame
from sparkfcil.questions.columns import column_named

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice

TableOf = Callable[[str], DataFrame]

_OF_ALL_GROUPS = ("group_by", "floored_groups", "heavy_groups", "files", "schemas")


def one_group(lattice: "Lattice", given: Mapping[str, Any]) -> tuple[dict[str, Any], TableOf]:
    """The group's manifest and tables."""
    values = _by_column(lattice, given)
    found = lattice.groups.where(is_group(lattice.groups, values)).collect()
    if not found:
        largest = lattice.groups.orderBy(F.desc("baskets")).take(3)
        examples = "; ".join(group_text({name: row[name] for name in values}) for row in largest)
        raise InputError(
            f"There is no group {group_text(values)}. The largest are {examples}. "
            "The `groups` table lists them all."
        )
    group, table = found[0], tables_of(lattice.table, values)
    manifest = {key: value for key, value in lattice.manifest.items() if key not in _OF_ALL_GROUPS}
    sized = [name for name in lattice.rows if name != GROUPS]
    return manifest | {
        "group": {name: None if group[name] is None else str(group[name]) for name in values},
        "lattice": lattice.path,
        "rows": {name: group[SIZES[name]] if name in SIZES else table(name).count() for name in sized},
        **{name: group[name] for name in ("baskets", "min_count", "best_item_freq")},
        "top_itemsets": top_of_frame(table("closed_itemsets")),
        # These two are known only of the whole input.
        "first_basket": None,
        "dropped": {},
    }, table


def tables_of(table: TableOf, values: Mapping[str, Any]) -> TableOf:
    """The rows of one group, without the group columns."""

    def chosen(name: str) -> DataFrame:
        frame = table(name)
        return frame.where(is_group(frame, values)).select(*frame.columns[len(values) :])

    return chosen


def is_group(frame: DataFrame, values: Mapping[str, Any]) -> Column:
    """Never null."""
    return reduce(and_, (_equals(name, frame.schema[name].dataType, value) for name, value in values.items()))


def _equals(name: str, kind: DataType, value: Any) -> Column:
    column = column_named(name)
    if value is None or not str(value).strip(" \t\n\r\v\f"):
        return column.isNull()
    if isinstance(value, datetime) and isinstance(kind, TimestampType):
        value = value.astimezone()  # Spark's rows give times in Python's zone, and not in the session's
    # In hexadecimal, no text can be taken for SQL.
    text = f"cast(x'{str(value).encode(errors='replace').hex()}' as string)"
    typed = F.expr(f"try_cast({text} as {kind.simpleString()})")
    return typed.isNotNull() & column.eqNullSafe(typed)


def _by_column(lattice: "Lattice", given: Mapping[str, Any]) -> dict[str, Any]:
    """A column may be named as it is in the tables, or as it was in the input."""
    names = lattice.group_by
    if not names:
        raise InputError("This lattice has no groups. Leave out --group, or mine it with --group-by.")
    values = {}
    for typed, value in given.items():
        found = matches(names, typed) or matches(lattice.manifest["input"]["group_by"], typed)
        if not found:
            raise InputError(f"The lattice is grouped by {listed(names)}, and not by {typed!r}.")
        values[names[found[0]]] = value
    if len(values) < max(len(names), len(given)):
        raise InputError(f"The lattice is grouped by {listed(names)}. Give one value for each.")
    return {name: values[name] for name in names}
