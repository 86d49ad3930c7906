"""Deriving rules on Spark. Unless a test count or a ranking is wanted, it is one stage with no shuffle."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from sparkfcil.executors import Batches, deal, map_batches, own_errors
from sparkfcil.limits import RowLimit
from sparkfcil.parcels import PIECES, Parcel, packed, unpacked
from sparkfcil.results.staging import Staging
from sparkfcil.results.tables import Tables
from sparkfcil.rules.delivery import Delivery
from sparkfcil.rules.derivation import Derivation
from sparkfcil.rules.size import REMEDY, too_many

RULES = "rules"  # the table, and the kind of a result that holds only it


@dataclass(frozen=True)
class RulesJob:
    """`write` and `count` run the job, and give the number of rules unless it is over the limit."""

    _delivery: Delivery
    _derivation: Derivation

    @classmethod
    def of(cls, delivery: Delivery, derivation: Derivation) -> "RulesJob":
        if derivation.options.needs_test_count:
            derivation = replace(derivation, tests=max(1, _examined(delivery, derivation)))
        return cls(delivery, derivation)

    @property
    def details(self) -> dict[str, Any]:
        """For the manifest."""
        derivation = self._derivation
        tests = {"tests": derivation.tests} if derivation.options.needs_test_count else {}
        return {"rule_parameters": derivation.options.describe() | tests}

    def write(self, staging: Staging) -> int:
        return self._within_limit(staging.write(self.tables())[RULES])

    def count(self) -> int:
        if not self._derivation.options.is_filtered:
            return _examined(self._delivery, self._derivation)
        return self._within_limit(row_count(self.tables()))

    def dataframe(self) -> DataFrame:
        """Lazy: every action derives the rules again."""
        return self.tables().dataframe(RULES)

    def _within_limit(self, rows: int) -> int:
        RowLimit(self._derivation.max_rows, REMEDY).add(rows)
        return rows

    def tables(self) -> Tables:
        frame, tasks, load = self._delivery.frame, self._delivery.tasks, self._delivery.load
        derivation = self._derivation
        is_merged = derivation.options.top is not None and tasks > 1

        def share(batches: Batches) -> Batches:
            return derivation.rules(*load(batches), tasks)

        def produce(batches: Batches, wanted: Collection[str]) -> Iterator[tuple[str, pa.RecordBatch]]:
            rules = (
                derivation.top(parcel.batch for parcel in unpacked(batches)) if is_merged else share(batches)
            )
            return ((RULES, batch) for batch in derivation.labelled(rules))

        if is_merged:
            frame = deal(
                map_batches(frame, lambda rows: packed(Parcel(0, part) for part in share(rows)), PIECES), 1
            )
        return Tables(frame, produce, {RULES: derivation.schema})


def row_count(tables: Tables) -> int:
    produce = tables.produce
    return _summed(tables.frame, lambda batches: sum(len(part) for _, part in produce(batches, [RULES])))


def _examined(delivery: Delivery, derivation: Derivation) -> int:
    load, tasks = delivery.load, delivery.tasks
    count = _summed(delivery.frame, lambda batches: derivation.count_examined(*load(batches), tasks))
    if count > derivation.most_examined:
        raise too_many(derivation.most_examined)
    return count


def _summed(frame: DataFrame, count: Callable[[Batches], int]) -> int:
    schema = pa.schema([("rows", pa.int64())])
    counts = map_batches(frame, lambda batches: [pa.record_batch([[count(batches)]], schema=schema)], schema)
    with own_errors():
        return sum(row.rows for row in counts.collect())
