"""The group columns, which come first in every table of a grouped result, and the table of groups."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from sparkfcil.errors import InputError
from sparkfcil.results.schemas import lattice_schemas
from sparkfcil.rules.options import MEASURES

GROUPS = "groups"
_PREFIX = "group_"
# For each table, the column of `groups` that has a group's number of rows in it.
SIZES = {"items": "frequent_items"} | {name: name for name in ("closed_itemsets", "generators", "edges")}
GROUP_FIGURES = pa.schema(
    dict.fromkeys(("baskets", "min_count", "best_item_freq", *SIZES.values()), pa.int64())
)

# Every column of a lattice, its rules and its recommendations.
OWN_COLUMNS = {
    *(name for schema in lattice_schemas(pa.string(), named=True).values() for name in schema.names),
    *GROUP_FIGURES.names,
    *(side + end for side in ("antecedent", "consequent") for end in ("", "_freq", "_names", "_codes")),
    *MEASURES,
    *("p_value", "basket", "rank", "score"),
}


def renamed_apart(fields: Iterable[pa.Field], taken: Collection[str], prefix: str) -> pa.Schema:
    """A name that is taken gets the prefix. Spark ignores letter case."""
    used, renamed = {name.lower() for name in taken}, []
    for field in fields:
        name = field.name
        while name.lower() in used:
            name = prefix + name
        used.add(name.lower())
        renamed.append(field.with_name(name))
    return pa.schema(renamed)


def result_columns(groups: pa.Schema) -> pa.Schema:
    """The input's group columns under the names that they have in a result."""
    return renamed_apart(groups, OWN_COLUMNS, _PREFIX)


def input_name(name: str) -> str:
    """The reverse of `result_columns`."""
    return name.removeprefix(_PREFIX) if name.removeprefix(_PREFIX).lower() in OWN_COLUMNS else name


def group_text(values: Mapping[str, Any]) -> str:
    """As --group takes it. A value that could move a terminal's cursor is quoted."""
    texts = {name: "" if value is None else str(value) for name, value in values.items()}
    return ", ".join(f"{name}={text if text.isprintable() else repr(text)}" for name, text in texts.items())


def refuse_groups(group_by: Sequence[str], doing: str) -> None:
    if group_by:
        flags = " ".join(f"--group {name}=VALUE" for name in group_by)
        raise InputError(
            f"This lattice was mined with --group-by. For {doing}, choose one group: {flags}, "
            "or Lattice.group in Python."
        )
