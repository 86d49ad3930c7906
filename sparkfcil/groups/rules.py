"""The rules of every group on Spark: light groups share tasks, and a heavy one gets the ordinary job."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparkfcil.executors import Batches, core_count, deal, map_batches
from sparkfcil.groups.choosing import is_group, tables_of
from sparkfcil.groups.columns import GROUPS, SIZES
from sparkfcil.groups.deriving import NEEDED, GroupDeriver, by_label, constrained_items, within
from sparkfcil.groups.frames import schema_of, table_of
from sparkfcil.groups.keys import key_texts, numbers_of, runs
from sparkfcil.groups.output import gathered
from sparkfcil.groups.packing import NO_TASK, Packing, packed_groups, worth_a_job
from sparkfcil.groups.union import Named, grouped_schemas, united, with_group
from sparkfcil.inputs.tables import chunks
from sparkfcil.items import Vocabulary
from sparkfcil.limits import RowLimit
from sparkfcil.parcels import PIECES, Parcel, Parcels, packed, unpacked
from sparkfcil.pipeline.balance import Split
from sparkfcil.pipeline.coded import vocabulary_from
from sparkfcil.questions.columns import column_named
from sparkfcil.results.staging import Staging
from sparkfcil.results.tables import Tables
from sparkfcil.rules.delivery import delivery
from sparkfcil.rules.derivation import Derivation
from sparkfcil.rules.job import RULES, RulesJob, row_count
from sparkfcil.rules.options import RuleOptions
from sparkfcil.rules.size import REMEDY

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice

# Of all four tables. A task holds them with their items spelt out.
MOST_ROWS_PER_TASK = 4_000_000
# In about nanoseconds.
GROUP_WORK, ROW_WORK = 2e6, 1000

_TABLES = list(NEEDED)


@dataclass(frozen=True)
class GroupRulesJob:
    """Like `RulesJob`. Filters, rankings and tests apply to each group by itself."""

    details: dict[str, Any]
    _tables: Tables
    _max_rows: int

    @classmethod
    def of(cls, lattice: "Lattice", options: RuleOptions, max_rows: int, split: Split) -> "GroupRulesJob":
        details = {"group_by": list(lattice.group_by), "rule_parameters": options.describe()}
        # Only a constraint needs the items of all groups on the driver.
        all_items = _all_items(lattice, is_needed=bool(constrained_items(options)))
        own_schema = Derivation.of(options, all_items, lattice.baskets, max_rows).schema
        options = by_label(options, all_items)
        listed = lattice.table(GROUPS).where("frequent_items > 0")
        groups = table_of(listed).combine_chunks()
        values = pa.record_batch({name: groups[name].combine_chunks() for name in lattice.group_by})
        schemas = grouped_schemas(values.schema, {RULES: own_schema})
        packing = _packing(groups, core_count(lattice.spark), split)
        baskets = groups["baskets"].to_numpy()
        parts = [_light(lattice, values, baskets, packing, options, schemas, max_rows)]
        for group in packing.heavy:
            if tables := _heavy(lattice, groups.slice(group, 1).to_pylist()[0], options, max_rows):
                parts.append(with_group(tables, values.take([group])))
        return cls(details, united(parts, schemas), max_rows)

    def write(self, staging: Staging) -> int:
        return self._within_limit(staging.write(self._tables)[RULES])

    def count(self) -> int:
        return self._within_limit(row_count(self._tables))

    def dataframe(self) -> DataFrame:
        """Lazy: every action derives the rules again."""
        return self._tables.dataframe(RULES)

    def _within_limit(self, rows: int) -> int:
        RowLimit(self._max_rows, REMEDY).add(rows)
        return rows


def _all_items(lattice: "Lattice", is_needed: bool) -> Vocabulary:
    columns = [name for name in ("item", "name") if name in lattice.items.columns]
    items = lattice.items.groupBy(*columns).agg(F.sum("freq").alias("freq"))
    return vocabulary_from(table_of(items) if is_needed else schema_of(items).empty_table())


def _packing(groups: pa.Table, cores: int, split: Split) -> Packing:
    rows = np.sum([groups[name].to_numpy() for name in SIZES.values()], axis=0)
    work, budget = GROUP_WORK + ROW_WORK * rows, min(MOST_ROWS_PER_TASK, split.entries_per_task)
    is_heavy = worth_a_job(work, rows > budget, cores)
    return packed_groups(work, rows, is_heavy, budget=budget, cores=cores, tasks=split.tasks)


def _heavy(lattice: "Lattice", group: dict[str, Any], options: RuleOptions, max_rows: int) -> Tables | None:
    table = tables_of(lattice.table, {name: group[name] for name in lattice.group_by})
    vocabulary = vocabulary_from(table_of(table("items")))
    labels = constrained_items(options)
    codes = vocabulary.codes_of(pa.array(labels, vocabulary.labels.type))
    own = within(options, {label: label for label, code in zip(labels, codes, strict=True) if code >= 0})
    if own is None:
        return None
    brought = delivery(lattice.spark, table, vocabulary, {name: group[size] for name, size in SIZES.items()})
    return RulesJob.of(brought, Derivation.of(own, vocabulary, group["baskets"], max_rows)).tables()


def _light(
    lattice: "Lattice",
    values: pa.RecordBatch,
    baskets: np.ndarray,
    packing: Packing,
    options: RuleOptions,
    schemas: dict[str, pa.Schema],
    max_rows: int,
) -> Tables:
    rows, tasks = _all_rows(lattice), packing.tasks
    for heavy in values.take(pa.array(packing.heavy, pa.int64())).to_pylist():
        rows = rows.where(~is_group(rows, {f"group{at}": value for at, value in enumerate(heavy.values())}))
    address = _addresser(values, packing)

    def produce(batches: Batches, wanted: Collection[str]) -> Named:
        tables = defaultdict(list)
        for kind, batch, _ in unpacked(batches):
            tables[_TABLES[kind]].append(batch)
        if not tables:
            return
        deriver, limit = GroupDeriver(tables), RowLimit(max_rows, REMEDY)
        parts = deriver.rules(options, baskets, max_rows)
        for name, batch in gathered(parts, deriver.items, values, schemas):
            limit.add(len(batch))
            yield name, batch

    sent = map_batches(rows, lambda batches: packed(address(batches), tasks), PIECES)
    return Tables(deal(sent, tasks), produce, schemas)


def _all_rows(lattice: "Lattice") -> DataFrame:
    """The four tables as one: the group columns, `kind`, and whatever any table needs."""
    groups = [column_named(name).alias(f"group{at}") for at, name in enumerate(lattice.group_by)]
    marked = []
    for kind, name in enumerate(_TABLES):
        frame = lattice.table(name)
        needed = [column for column in NEEDED[name] if column in frame.columns]
        marked.append(frame.select(*groups, F.lit(kind).alias("kind"), *needed))
    return reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), marked)


def _addresser(values: pa.RecordBatch, packing: Packing) -> Callable[[Batches], Parcels]:
    keys, width, task_of = key_texts(values), values.num_columns, np.append(packing.task_of, NO_TASK)

    def address(batches: Batches) -> Parcels:
        for chunk in chunks(batches):
            for batch in chunk.combine_chunks().to_batches():
                groups = numbers_of(keys, batch.select(range(width)))
                for kind, rows in runs(batch["kind"].to_numpy()):
                    needed = [column for column in NEEDED[_TABLES[kind]] if column in batch.schema.names]
                    table, tasks = (
                        batch.select(needed).append_column("group", pa.array(groups))[rows],
                        task_of[groups[rows]],
                    )
                    order = np.argsort(tasks, kind="stable")
                    for task, run in runs(tasks[order]):
                        if task != NO_TASK:
                            yield Parcel(kind, table.take(order[run]), task)

    return address
