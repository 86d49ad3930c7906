"""Two lattices in common terms, and each pattern of either with its counts in both.

Patterns that both list are matched by a shuffle. The others are looked up in a grid of tasks, as in
`questions.closures`: each task indexes one part of the closed itemsets and takes one slice of the patterns.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from sparkfcil.changes.counting import COUNTS, counted
from sparkfcil.changes.criteria import ITEMSETS, SIDES
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches, core_count, deal, map_batches, partition_keys
from sparkfcil.inputs.tables import FrameTable, chunks, listed
from sparkfcil.items import Vocabulary
from sparkfcil.lattice import Lattice
from sparkfcil.pipeline.coded import vocabulary_of
from sparkfcil.questions.columns import column_named
from sparkfcil.questions.grid import cell_keys
from sparkfcil.results.schemas import items_of

Patterns = Callable[[Batches], Iterator[pa.Table]]

_KEY = ["scope", "antecedent", "items"]  # an itemset has no antecedent, and a rule's items are its consequent
_FIGURES = [f"{side}_{name}" for side in SIDES for name in (*COUNTS, "listed")]
_MICROSECONDS = {
    "timestampFormat": "yyyy-MM-dd HH:mm:ss.SSSSSSXXX",
    "timestampNTZFormat": "yyyy-MM-dd HH:mm:ss.SSSSSS",
}


class Pair:
    def __init__(self, old: Lattice, new: Lattice) -> None:
        if sorted(map(str.lower, old.group_by)) != sorted(map(str.lower, new.group_by)):
            raise InputError(
                f"OLD is grouped by {listed(old.group_by) or 'nothing'} and NEW by "
                f"{listed(new.group_by) or 'nothing'}. Mine both with one --group-by, or choose a --group."
            )
        self.lattices = old, new
        self._group_names = [_spelt_as_in(each, new.group_by) for each in self.lattices]
        self.groups = pa.schema(zip(new.group_by, self._group_types(), strict=True))
        self.vocabulary = _merged(_vocabulary(old), _vocabulary(new))

    def patterns(
        self, kinds: Sequence[str], rules: Sequence[DataFrame], partition_rows: int
    ) -> tuple[DataFrame, Patterns]:
        """Rows for Spark, and what makes a partition of them into patterns with all their counts."""
        listings = [
            self._listed(side, self.lattices[side].closed_itemsets if kind == ITEMSETS else rules[side])
            for side in range(2)
            for kind in kinds
        ]
        matched = self._with_groups(_greatest(reduce(DataFrame.unionByName, listings), _KEY))
        parts = max(
            1, math.ceil(sum(each.rows["closed_itemsets"] for each in self.lattices) / partition_rows)
        )
        slices = math.ceil(core_count(matched.sparkSession) / parts)
        grid = partition_keys(parts * slices).reshape(parts, slices)
        rows = matched.select("*", cell_keys(", ".join(_KEY), grid.T))
        for side, lattice in enumerate(self.lattices):
            closed = lattice.closed_itemsets
            columns = (
                self._scope(side),
                self._items(closed, "items").alias("items"),
                F.lit(side).alias("side"),
            )
            rows = rows.unionByName(closed.select(*columns, "freq", cell_keys("id", grid)), True)
        dealt = deal(rows, parts * slices).sortWithinPartitions(F.isnull("side")).drop("key")
        vocabulary = self.vocabulary

        def count(batches: Batches) -> Iterator[pa.Table]:
            return counted(chunks(batches), vocabulary)

        if parts == 1:
            return dealt, count
        # Among the parts' answers, the greatest freq is that of the closure.
        table = FrameTable(matched, "the patterns")
        schema = pa.schema([(name, table.type_of(at)) for at, name in enumerate(table.names)])
        answers = map_batches(dealt, lambda rows: (b for t in count(rows) for b in t.to_batches()), schema)
        return _greatest(answers, [name for name in schema.names if name not in _FIGURES]), chunks

    def _listed(self, side: int, frame: DataFrame) -> DataFrame:
        """The itemsets or the rules of one lattice. Their counts in the other are 0."""
        if "consequent" in frame.columns:
            antecedent, items, counts = self._items(frame, "antecedent"), "consequent", list(COUNTS)
        else:
            antecedent, items, counts = F.lit(None), "items", ["freq"]
        own = {f"{SIDES[side]}_{name}": F.col(name) for name in counts} | {f"{SIDES[side]}_listed": F.lit(1)}
        return frame.where(F.size(items) > 0).select(
            self._scope(side),
            antecedent.cast(from_arrow_type(items_of(self.vocabulary.labels.type))).alias("antecedent"),
            self._items(frame, items).alias("items"),
            *(own.get(name, F.lit(0)).cast("long").alias(name) for name in _FIGURES),
        )

    def _items(self, frame: DataFrame, name: str) -> Column:
        wanted = from_arrow_type(items_of(self.vocabulary.labels.type))
        found = frame.schema[name].dataType
        return F.col(name) if found == wanted else F.array_sort(F.col(name).cast(wanted))

    def _group_types(self) -> Iterator[pa.DataType]:
        for names in zip(*self._group_names, strict=True):
            tables = [FrameTable(each.groups, "the groups") for each in self.lattices]
            yield _common(*(t.type_of(t.names.index(name)) for t, name in zip(tables, names, strict=True)))

    def _group_columns(self, side: int) -> list[Column]:
        return [
            column_named(name).cast(from_arrow_type(kind, prefer_timestamp_ntz=True)).alias(f"g{at}")
            for at, (name, kind) in enumerate(zip(self._group_names[side], self.groups.types, strict=True))
        ]

    def _scope(self, side: int) -> Column:
        """A row's group as one text."""
        columns = self._group_columns(side)
        return (F.to_json(F.struct(*columns), _MICROSECONDS) if columns else F.lit("")).alias("scope")

    def _with_groups(self, patterns: DataFrame) -> DataFrame:
        """Adds the group columns, as g0, g1 and so on, and both N. A group that a lattice lacks has N = 0."""
        sizes = [f"{side}_baskets" for side in SIDES]
        if not self.groups:
            counts = (F.lit(each.baskets).cast("long") for each in self.lattices)
            return patterns.withColumns(dict(zip(sizes, counts, strict=True)))
        old, new = (
            lattice.groups.select(
                self._scope(side),
                *self._group_columns(side),
                *((F.col("baskets") * int(at == side)).alias(name) for at, name in enumerate(sizes)),
            )
            for side, lattice in enumerate(self.lattices)
        )
        return patterns.join(_greatest(old.union(new), ["scope"]), "scope", "inner")


def _greatest(frame: DataFrame, key: Sequence[str]) -> DataFrame:
    return frame.groupBy(*key).agg(*(F.max(name).alias(name) for name in frame.columns if name not in key))


def _spelt_as_in(lattice: Lattice, names: Sequence[str]) -> list[str]:
    own = {name.lower(): name for name in lattice.group_by}
    return [own[name.lower()] for name in names]


def _common(old: pa.DataType, new: pa.DataType) -> pa.DataType:
    """Values of different types are matched as text, so that 42 from Parquet is 42 from a CSV file."""
    return old if old == new else pa.int64() if all(map(pa.types.is_integer, (old, new))) else pa.string()


def _vocabulary(lattice: Lattice) -> Vocabulary:
    if not lattice.group_by:
        return vocabulary_of(lattice)
    items = lattice.items.select(*lattice.items.columns[len(lattice.group_by) :]).drop("support")
    return vocabulary_of(Lattice(lattice.spark, {}, lambda _: _greatest(items, ["item"])))


def _merged(old: Vocabulary, new: Vocabulary) -> Vocabulary:
    """An item goes by its newer name, and one that has no name by its code."""
    kind = _common(old.labels.type, new.labels.type)
    labels = pc.unique(pa.concat_arrays([new.labels.cast(kind), old.labels.cast(kind)]))
    names = [
        each.names.take(pc.index_in(labels, each.labels.cast(kind)))
        for each in (new, old)
        if each.names is not None
    ]
    shown = pc.coalesce(*names, labels.cast(pa.string())) if names else None
    return Vocabulary.sorted(labels, np.zeros(len(labels), np.int64), shown)
