"""The columns of every result table."""

import pyarrow as pa


def items_of(item_type: pa.DataType) -> pa.DataType:
    return pa.list_(pa.field("element", item_type))


def lattice_schemas(item_type: pa.DataType, named: bool = False) -> dict[str, pa.Schema]:
    """With `named`, display names stand beside the items, in the items' order."""
    items = ("items", items_of(item_type))
    freq, support = ("freq", pa.int64()), ("support", pa.float64())
    names = [("names", items_of(pa.string()))] if named else []
    name = [("name", pa.string())] if named else []
    return {
        "closed_itemsets": pa.schema(
            [("id", pa.int64()), items, freq, support, ("is_maximal", pa.bool_()), *names]
        ),
        "generators": pa.schema([("closed_id", pa.int64()), items, freq, *names]),
        "edges": pa.schema([("src", pa.int64()), ("dst", pa.int64())]),
        "items": pa.schema([("item", item_type), freq, support, *name]),
    }
