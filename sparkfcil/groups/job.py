"""The job that mines every group: light groups share tasks, and a heavy one gets the ordinary job."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.errors import InputError, IntegrityError, LimitError
from sparkfcil.executors import Batches, core_count, partition_keys
from sparkfcil.groups.blocks import GroupedBlock
from sparkfcil.groups.columns import GROUP_FIGURES, GROUPS, group_text
from sparkfcil.groups.frames import table_of
from sparkfcil.groups.mining import UNREACHABLE, GroupMiner, figures_of
from sparkfcil.groups.output import gathered
from sparkfcil.groups.packing import NO_TASK
from sparkfcil.groups.plan import GroupPlan, plan_groups
from sparkfcil.groups.scan import Scanned, scanning
from sparkfcil.groups.union import Named, grouped_schemas, kept, united, with_group
from sparkfcil.inputs.selection import MAX_LOOKUP_ITEMS
from sparkfcil.inputs.source import BasketSource
from sparkfcil.keeping import kept_until
from sparkfcil.limits import RowLimit
from sparkfcil.parcels import unpacked
from sparkfcil.pipeline.balance import Split
from sparkfcil.pipeline.job import mining_job
from sparkfcil.pipeline.stages import Stages
from sparkfcil.results.schemas import lattice_schemas
from sparkfcil.results.staging import Staging
from sparkfcil.results.tables import Tables
from sparkfcil.thresholds import Threshold

_LIMITED = ("closed_itemsets", "generators", "edges")


@dataclass(frozen=True)
class GroupsJob:
    """A planned job. One of its two methods runs it, and gives the tables' row counts."""

    details: dict[str, Any]  # for the manifest
    stages: Stages
    _tables: Tables
    _groups: int
    _max_rows: int

    def write(self, staging: Staging) -> dict[str, int]:
        with self.stages.stage("mine", f"Mining {self._groups:,} groups"):
            return self._checked(staging.write(self._tables))

    def keep(self) -> tuple[Tables, dict[str, int]]:
        with self.stages.stage("mine", f"Mining {self._groups:,} groups"):
            tables, rows = kept(self._tables)
        try:
            return tables, self._checked(rows)
        except BaseException:
            tables.frame.unpersist()
            raise

    def _checked(self, rows: dict[str, int]) -> dict[str, int]:
        RowLimit(self._max_rows).add(sum(rows[name] for name in _LIMITED))
        if rows[GROUPS] != self._groups:
            raise IntegrityError("The input changed while it was being mined. Mine a copy that stays still.")
        return rows


@contextmanager
def groups_job(
    source: BasketSource, threshold: Threshold, max_rows: int, split: Split
) -> Iterator[GroupsJob]:
    stages, cores = Stages(), core_count(source.frame.sparkSession)
    with ExitStack() as held:
        with stages.stage("encode", "Reading baskets"):
            scanned = held.enter_context(scanning(source))
        counts, census = _counts(threshold, scanned.baskets), scanned.census
        with stages.stage("plan", f"Planning for {census.baskets:,} baskets in {len(counts):,} groups"):
            plan = plan_groups(scanned, counts, cores, max_rows, split, held)
        own = lattice_schemas(source.item_type, named=source.names is not None) | {GROUPS: GROUP_FIGURES}
        schemas, heavy = grouped_schemas(scanned.values.schema, own), plan.packing.heavy
        parts = [_light(source, scanned, counts, plan, schemas, max_rows)] if len(heavy) < len(counts) else []
        if heavy:
            with stages.stage("heavy", f"Mining the largest groups, {len(heavy):,} in all"):
                parts += _heavy(source, scanned, heavy, threshold, max_rows, split, held)
        details = {
            "parameters": threshold.describe() | {"max_rows": max_rows},
            "input": source.description,
            "group_by": scanned.values.schema.names,
            "baskets": census.baskets,
            "min_count": int(counts.min()),
            "floored_groups": int((counts > _counts(replace(threshold, floor=1), scanned.baskets)).sum()),
            "first_basket": census.first and asdict(census.first),
            "dropped": dict(census.dropped),
            "tasks": plan.packing.tasks,
            "heavy_groups": len(heavy),
            "seconds": stages.seconds,
        }
        yield GroupsJob(details, stages, united(parts, schemas), len(counts), max_rows)


def _counts(threshold: Threshold, baskets: np.ndarray) -> np.ndarray:
    sizes, size_of = np.unique(baskets, return_inverse=True)
    return np.array([min(threshold.count_among(size), UNREACHABLE) for size in sizes.tolist()])[size_of]


def _light(
    source: BasketSource,
    scanned: Scanned,
    counts: np.ndarray,
    plan: GroupPlan,
    schemas: dict[str, pa.Schema],
    max_rows: int,
) -> Tables:
    run, is_light, names = plan.light.runner(), plan.packing.task_of != NO_TASK, _names(source)
    baskets, values = scanned.baskets, scanned.values

    def produce(batches: Batches, wanted: Collection[str]) -> Named:
        if blocks := [GroupedBlock.of(parcel.batch) for parcel in run(batches)]:
            miner = GroupMiner(blocks, baskets, counts, names)
            blocks.clear()
            parts = miner.mine(miner.groups_among(is_light), RowLimit(max_rows))
            yield from gathered((part for part in parts if part[0] in wanted), miner.items, values, schemas)

    return Tables(plan.light.frame, produce, schemas)


def _names(source: BasketSource) -> pa.Table | None:
    """Every task needs all names, since it alone finds out which items are frequent."""
    if source.names is None:
        return None
    names = table_of(source.names.limit(MAX_LOOKUP_ITEMS + 1))
    if len(names) > MAX_LOOKUP_ITEMS:
        raise InputError(f"With --group-by, --lookup may name at most {MAX_LOOKUP_ITEMS:,} items.")
    return names


def _heavy(
    source: BasketSource,
    scanned: Scanned,
    heavy: list[int],
    threshold: Threshold,
    max_rows: int,
    split: Split,
    held: ExitStack,
) -> Iterator[Tables]:
    """Mines each group now, and Spark keeps its packed result. The last part has their rows of `groups`."""
    part_of = np.full(len(scanned.keys), NO_TASK)
    part_of[heavy] = np.arange(len(heavy))
    pieces = kept_until(held, scanned.divided(part_of).pieces(len(heavy)))
    limit, figures = RowLimit(max_rows), []
    for group, key in zip(heavy, partition_keys(len(heavy)).tolist(), strict=True):
        values = scanned.values.take([group])
        own = replace(source, frame=pieces.where(F.col("key") == key), decode=_decode, group_schema=None)
        try:
            with mining_job(own, threshold, max_rows, split) as job:
                tables, rows = job.keep()
        except LimitError as error:
            raise LimitError(f"In the group {group_text(values.to_pylist()[0])}: {error}") from None
        held.callback(tables.frame.unpersist)
        limit.add(sum(rows[name] for name in _LIMITED))
        figures.append(figures_of(job.root, job.details["best_item_freq"], rows))
        yield with_group(tables, values)
    found = pa.Table.from_batches(figures).combine_chunks().to_batches()[0]
    values = scanned.values.take(heavy)
    batch = pa.record_batch(values.columns + found.columns, names=values.schema.names + found.schema.names)
    one_task = source.frame.sparkSession.range(1, numPartitions=1)
    yield Tables(one_task, lambda batches, wanted: ((GROUPS, batch) for _ in batches if GROUPS in wanted), {})


def _decode(batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
    return (GroupedBlock.of(parcel.batch).baskets for parcel in unpacked(batches))
