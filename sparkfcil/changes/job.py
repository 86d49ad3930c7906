"""`sparkfcil.diff`: the changes between two lattices, as DataFrames or as a published result."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from sparkfcil.changes.criteria import ITEMSETS, RULES, SIDES, Bar, Criteria, LeastChange, stated_share
from sparkfcil.changes.highlights import Highlights
from sparkfcil.changes.pairing import Pair
from sparkfcil.changes.tables import ChangeTables
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches
from sparkfcil.lattice import Lattice
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.pipeline.stages import Stages
from sparkfcil.questions.index import PARTITION_ROWS
from sparkfcil.results.publish import publishing
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.results.tables import NOTES, Tables
from sparkfcil.rules.options import OPTION_NAMES, requested_rules
from sparkfcil.thresholds import Share

KIND = "diff"


@dataclass
class Changes:
    """docs/diff.md gives the columns. The `manifest` of a published diff also counts the changes."""

    manifest: dict[str, Any]
    table: Callable[[str], DataFrame]

    @cached_property
    def itemsets(self) -> DataFrame:
        return self.table(ITEMSETS)

    @cached_property
    def rules(self) -> DataFrame:
        if self.manifest["parameters"]["min_confidence"] is None:
            raise InputError("Rules were not compared, as a lattice has none. Give diff a min_confidence.")
        return self.table(RULES)


def diff(
    old: Lattice,
    new: Lattice,
    *,
    min_change: Share | None = None,
    min_ratio: Share | None = None,
    output: AnyPath | None = None,
    overwrite: bool = False,
    max_rows: int = MAX_ROWS,
    partition_rows: int = PARTITION_ROWS,
    **rule_options: Any,
) -> Changes:
    """The itemsets and rules that are new, gone, rising or falling.

    `rule_options` are `min_confidence` and the others of docs/rules.md. Without them, the rules that both
    lattices were mined with are compared. Without `output`, each action on a DataFrame compares again.
    """
    for given in (old, new):
        if not isinstance(given, Lattice):
            raise InputError(f"diff takes two lattices, not a {type(given).__name__}. Use sparkfcil.load.")
    for unknown in rule_options.keys() - OPTION_NAMES:
        raise TypeError(f"diff() got an unexpected keyword argument {unknown!r}")
    least, limit = LeastChange.of(min_change, min_ratio), RowLimit(max_rows, "Raise --min-change")
    if output is None:
        job = _Job(Pair(old, new), least, rule_options, max_rows, partition_rows)
        return Changes(job.details, lambda kind: job.tables([kind]).dataframe(kind))
    stages = Stages()
    with publishing(new.spark, output, overwrite=overwrite, inputs=old.inputs + new.inputs) as staging:
        with stages.stage("compare", "Comparing the lattices"):
            job = _Job(Pair(old, new), least, rule_options, max_rows, partition_rows)
            limit.add(sum(staging.write(job.tables(job.kinds)).values()))
        highlights = Highlights(job.kinds)
        for note in staging.notes:
            highlights.add(note)
        staging.publish(KIND, job.details | highlights.details() | {"seconds": stages.seconds})
    stored = open_result(new.spark, output)
    return Changes(stored.manifest, stored.table)


class _Job:
    def __init__(
        self, pair: Pair, least: LeastChange, rule_options: dict[str, Any], max_rows: int, partition_rows: int
    ) -> None:
        self._pair, self._partition_rows = pair, partition_rows
        self._rules, confidence = _rules_of(pair.lattices, rule_options, max_rows)
        self.kinds = [ITEMSETS, RULES] if self._rules else [ITEMSETS]
        old, new = (Bar.of(lattice.manifest) for lattice in pair.lattices)
        self._rows = ChangeTables(Criteria(least, (old, new), confidence), pair.vocabulary, pair.groups)
        derived = requested_rules(rule_options)
        self.details: dict[str, Any] = {
            **{side: _described(lattice) for side, lattice in zip(SIDES, pair.lattices, strict=True)},
            "parameters": {
                "min_change": float(least.difference),
                "min_ratio": float(least.ratio),
                "min_confidence": None if confidence is None else float(confidence),
            },
            **({"rule_parameters": derived.describe()} if derived else {}),
            **({"group_by": self._rows.schema(ITEMSETS).names[: len(pair.groups)]} if pair.groups else {}),
        }

    def tables(self, kinds: Sequence[str]) -> Tables:
        frame, patterns = self._pair.patterns(kinds, self._rules, self._partition_rows)
        changed = self._rows

        def produce(batches: Batches, wanted: Collection[str]) -> Iterator[tuple[str, pa.RecordBatch]]:
            highlights = Highlights(kinds)
            for some in patterns(batches):
                for kind in kinds:
                    rows = changed.rows(kind, some)
                    if NOTES in wanted and len(rows):
                        highlights.see(kind, rows)
                    if kind in wanted and len(rows):
                        yield from ((kind, batch) for batch in rows.combine_chunks().to_batches())
            if NOTES in wanted:
                yield NOTES, pa.record_batch({"note": [highlights.note()]})

        return Tables(frame, produce, {kind: changed.schema(kind) for kind in kinds}, has_notes=True)


def _rules_of(
    lattices: Sequence[Lattice], options: dict[str, Any], max_rows: int
) -> tuple[list[DataFrame], Fraction | None]:
    """The rules of each lattice, and the confidence from which one holds."""
    if wanted := requested_rules(options):
        return [lattice.rules(max_rows=max_rows, **options) for lattice in lattices], wanted.min_confidence
    if not all("rules" in lattice.rows for lattice in lattices):
        return [], None
    stated = max(lattice.manifest["rule_parameters"]["min_confidence"] for lattice in lattices)
    return [lattice.rules() for lattice in lattices], stated_share(stated)


def _described(lattice: Lattice) -> dict[str, Any]:
    manifest = lattice.manifest
    threshold = {key: manifest["parameters"].get(key) for key in ("min_support", "min_count", "count_floor")}
    return {
        "lattice": lattice.path or manifest.get("lattice"),
        "baskets": lattice.baskets,
        **{key: value for key, value in (threshold | {"group": manifest.get("group")}).items() if value},
    }
