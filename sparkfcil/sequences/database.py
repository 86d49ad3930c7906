"""Customers encoded once and kept by Spark, to be mined at any threshold and for any pattern."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import Any

from pyspark.sql import DataFrame

from sparkfcil.errors import InputError
from sparkfcil.inputs.options import flag
from sparkfcil.inputs.sequences.source import SequenceSource
from sparkfcil.items import Vocabulary
from sparkfcil.keeping import kept_rows
from sparkfcil.pipeline.balance import Split
from sparkfcil.pipeline.coded import require_items
from sparkfcil.pipeline.stages import Stages, roughly
from sparkfcil.results.publish import publishing
from sparkfcil.results.staging import Staging
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.results.tables import Tables
from sparkfcil.sequences.encode import encoding
from sparkfcil.sequences.goal import EmptyRoot, Goal, Pattern, simplified
from sparkfcil.sequences.options import DURATIONS, SequenceOptions
from sparkfcil.sequences.plan import plan
from sparkfcil.sequences.tasks import NAME, mined


class SequenceDatabase:
    """Made by `of`. Close it, or use it in a `with`, to free what Spark keeps."""

    def __init__(self, source: SequenceSource, split: Split) -> None:
        self.source, self._split = source, split
        self._held, self._reading = ExitStack(), Stages()
        with self._reading.stage("encode", "Reading visits"):
            self._encoded = self._held.enter_context(encoding(source))
        self.customers = self._encoded.purchases.census.baskets

    @classmethod
    def of(cls, source: SequenceSource, *, split: Split = Split()) -> "SequenceDatabase":  # noqa: B008 (frozen)
        return cls(source, split)

    def close(self) -> None:
        self._held.close()

    def __enter__(self) -> "SequenceDatabase":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def item_counts(self) -> DataFrame:
        """`item`, and its `freq` in customers, for every item."""
        return self._encoded.purchases.item_counts()

    def mine(
        self,
        options: SequenceOptions,
        pattern: Pattern | None = None,
        *,
        output: AnyPath | None = None,
        overwrite: bool = False,
    ) -> DataFrame:
        """The sequences that match `pattern`. Without `output`, Spark keeps them until their `unpersist`."""
        if output is None:
            return self._kept(options, pattern)
        spark = self.source.frame.sparkSession
        with publishing(spark, output, overwrite=overwrite, inputs=self.source.paths) as staging:
            self.publish(staging, options, pattern)
        return open_result(spark, output).table(NAME)

    def publish(self, staging: Staging, options: SequenceOptions, pattern: Pattern | None = None) -> None:
        """For a caller who has claimed the output before reading the input."""
        goal, stages = self._goal(options, pattern), Stages()
        tables, tasks, doing = self._planned(goal, options, stages)
        with stages.stage("mine", doing):
            options.limit().add(staging.write(tables)[NAME])
        asked = (
            {} if pattern is None else {"pattern": [None if side is None else vars(side) for side in pattern]}
        )
        details: dict[str, Any] = {
            "parameters": options.describe() | asked,
            "input": self.source.description,
            "customers": self.customers,
            "visits": self._encoded.visits,
            "min_count": goal.root.min_count,
            "dropped": dict(self._encoded.purchases.census.dropped),
            "tasks": tasks,
            "seconds": self._reading.seconds | stages.seconds,
        }
        staging.publish(NAME, details)

    def _kept(self, options: SequenceOptions, pattern: Pattern | None) -> DataFrame:
        stages = Stages()
        tables, _, doing = self._planned(self._goal(options, pattern), options, stages)
        with stages.stage("mine", doing):
            return kept_rows(tables.dataframe(NAME), options.limit())

    def _planned(self, goal: Goal, options: SequenceOptions, stages: Stages) -> tuple[Tables, int, str]:
        """The table, its number of tasks, and what to call the making of it."""
        with stages.stage(
            "plan", f"Planning for {self.customers:,} customers at count {goal.root.min_count:,}"
        ):
            planned = plan(self._encoded, goal, options.limit(), self._split)
        tables = mined(self._encoded.purchases.blocks, goal, planned.tasks, options.limit())
        doing = f"Mining about {roughly(planned.sequences)} {goal.kind} sequences"
        return tables, len(planned.tasks), doing

    @cached_property
    def _all_items(self) -> Vocabulary:
        return self._encoded.purchases.root(1).vocabulary

    def _goal(self, options: SequenceOptions, pattern: Pattern | None) -> Goal:
        count, sides = options.threshold().count_among(self.customers), simplified(pattern)
        goal = Goal(
            root=EmptyRoot(self._frequent_items(count, has_pattern=bool(sides)), self.customers, count),
            kind=options.kind,
            max_length=options.max_length,
            **durations_in_ticks(self.source, options),
        )
        numbered = []
        for side in sides:
            if side is not None:
                required, barred = (self._classes_of(goal, items) for items in (side.required, side.barred))
                if -1 in required:
                    nothing = self._frequent_items(self.customers + 1, has_pattern=True)
                    return replace(goal, root=replace(goal.root, vocabulary=nothing))
                side = replace(side, required=tuple(required), barred=tuple(barred - {-1}))
            numbered.append(side)
        return replace(goal, pattern=numbered)

    def _frequent_items(self, count: int, has_pattern: bool) -> Vocabulary:
        """A pattern's items are looked up among all items. Having those, a further search needs no job."""
        if not has_pattern:
            return self._encoded.purchases.root(count).vocabulary
        known = self._all_items
        is_frequent = known.freq >= min(count, self.customers + 1)
        names = None if known.names is None else known.names.filter(is_frequent)
        return Vocabulary(known.labels.filter(is_frequent), known.freq[is_frequent], names)

    def _classes_of(self, goal: Goal, typed_items: tuple[str | int, ...]) -> set[int]:
        """With -1 for an item that is not frequent."""
        labels = self._all_items.labels.take(require_items(self._all_items, typed_items, self.source.label))
        return set(goal.root.class_of_code[goal.root.vocabulary.codes_of(labels)].tolist())


def durations_in_ticks(source: SequenceSource, options: SequenceOptions) -> dict[str, Any]:
    """The gaps and the span that are given, in the unit of the source's times."""
    given = {name: getattr(options, name) for name in DURATIONS if getattr(options, name) is not None}
    ticks = {name: source.clock.ticks(duration, flag(name)) for name, duration in given.items()}
    for name in ("max_gap", "max_span"):
        if name in ticks and ticks.get("min_gap", 0) > ticks[name]:
            raise InputError(
                f"--min-gap {options.min_gap} is more than {flag(name)} {given[name]}, "
                "so no visit could follow another. Change one of them."
            )
    return ticks
