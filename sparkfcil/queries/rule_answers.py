"""Answering a query for rules, from kept baskets or from a stored lattice. Few rules come to the driver."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from sparkfcil.executors import Batches, map_batches
from sparkfcil.lattice import Lattice
from sparkfcil.parcels import PIECES, packed
from sparkfcil.pipeline.balance import Split
from sparkfcil.pipeline.coded import vocabulary_of
from sparkfcil.pipeline.stages import Stages
from sparkfcil.queries.answer import Answer, Destination, Rows, first_rows
from sparkfcil.queries.asking import Question
from sparkfcil.queries.focused_mining import focused_lattice, quick_rules, report, reports_in
from sparkfcil.queries.in_one_task import Few, few_rules
from sparkfcil.queries.kept_baskets import KeptBaskets
from sparkfcil.queries.parsing import RuleQuery
from sparkfcil.results.publish import publishing
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.results.tables import Tables
from sparkfcil.rules.delivery import Delivery, delivery
from sparkfcil.rules.derivation import Derivation
from sparkfcil.rules.job import RULES, RulesJob
from sparkfcil.rules.ranking import best
from sparkfcil.rules.size import too_many
from sparkfcil.rules.spreadsheet import ranked


@dataclass(frozen=True)
class RuleSearch:
    """A question and the way to its lattice."""

    spark: SparkSession
    question: Question
    find: Callable[[ExitStack, ExitStack | None], Few | Delivery]  # takes the stacks of `focused_lattice`
    inputs: tuple[str, ...]
    details: dict[str, Any]  # for the manifest
    is_stored: bool = False

    @classmethod
    def in_baskets(cls, kept: KeptBaskets, query: RuleQuery, max_rows: int, split: Split) -> "RuleSearch":
        encoded, source, baskets = kept.encoded, kept.source, kept.encoded.census.baskets
        typed = query.antecedent.required + query.consequent.required
        known = kept.items(query.threshold.count_among(baskets), typed)
        question = Question.of_baskets(query, known, baskets, max_rows, source.label)

        def find(mining: ExitStack, lasting: ExitStack | None) -> Few | Delivery:
            rules = quick_rules(encoded, question) if split == Split() else None
            return focused_lattice(encoded, question, split, mining, lasting) if rules is None else rules

        details = {"query": query.text, "input": source.description, "dropped": dict(encoded.census.dropped)}
        return cls(source.frame.sparkSession, question, find, source.paths, details)

    @classmethod
    def in_lattice(cls, lattice: Lattice, query: RuleQuery, max_rows: int) -> "RuleSearch":
        lattice.require_ungrouped("a query")
        items = vocabulary_of(lattice)
        question = Question.of_lattice(query, items, lattice.baskets, lattice.min_count, max_rows)

        def find(mining: ExitStack, lasting: ExitStack | None) -> Delivery:
            return delivery(lattice.spark, lattice.table, items, lattice.rows)

        details = {"query": query.text, "lattice": lattice.path}
        return cls(lattice.spark, question, find, lattice.inputs, details, is_stored=True)

    def answer(self, destination: Destination) -> Answer:
        if destination.output is not None:
            return self._published(destination.output, destination.overwrite)
        derivation = self.question.derivation
        with ExitStack() as lasting, ExitStack() as mining, Stages().stage("rules", "Finding rules"):
            found = [] if self.question.obstacle else self.find(mining, lasting)
            if isinstance(found, Delivery):
                rows, few = _first_look(found, derivation)
                if few is None:
                    answer = self._answer(RulesJob.of(found, derivation).dataframe(), rows)
                    return answer if self.is_stored else replace(answer, release=lasting.pop_all().close)
                found = few
        answer = self._answer(self._tables(found).dataframe(RULES), sum(map(len, found)))
        return replace(answer, ranked=partial(_ranked_here, derivation, found))

    def _published(self, output: AnyPath, overwrite: bool) -> Answer:
        question, derivation, stages = self.question, self.question.derivation, Stages()
        with publishing(self.spark, output, overwrite=overwrite, inputs=self.inputs) as staging:
            with ExitStack() as mining, stages.stage("rules", "Finding rules"):
                found = [] if question.obstacle else self.find(mining, None)
                if isinstance(found, Delivery):
                    rows = RulesJob.of(found, derivation).write(staging)
                else:
                    rows = staging.write(self._tables(found))[RULES]
            counts = {"baskets": derivation.baskets, "min_count": question.min_count}
            options = {"rule_parameters": derivation.options.describe(), "seconds": stages.seconds}
            staging.publish(RULES, self.details | counts | options)
        return self._answer(open_result(self.spark, output).table(RULES), rows)

    def _answer(self, rules: DataFrame, rows: int) -> Answer:
        return Answer(
            frame=rules,
            rows=rows,
            total=self.question.derivation.baskets,
            min_count=self.question.min_count,
            ranked=lambda count: first_rows(ranked(rules, "confidence"), count),
            remark=self.question.obstacle,
        )

    def _tables(self, few: Few) -> Tables:
        """The rules travel with the function, so they depend on nothing that Spark keeps."""
        derivation = self.question.derivation

        def produce(batches: Batches, wanted: Collection[str]) -> Iterator[tuple[str, pa.RecordBatch]]:
            list(batches)
            return ((RULES, batch) for batch in derivation.labelled(few))

        return Tables(self.spark.range(1, numPartitions=1), produce, {RULES: derivation.schema})


def _first_look(delivered: Delivery, derivation: Derivation) -> tuple[int, Few | None]:
    """One job, which counts the rules and brings them along if they are few."""
    load, tasks = delivered.load, delivered.tasks

    def look(batches: Batches) -> Batches:
        lattice, share = load(batches)
        rules = few_rules(derivation.rules(lattice, share, tasks), tasks)
        count = derivation.count_examined(lattice, share, tasks) if rules is None else sum(map(len, rules))
        return packed(report(count, rules))

    counts, few = reports_in(map_batches(delivered.frame, look, PIECES))
    if (rows := sum(counts)) > derivation.max_rows:
        raise too_many(derivation.max_rows)
    return rows, few if sum(map(len, few)) == rows else None


def _ranked_here(derivation: Derivation, few: Few, count: int) -> Rows:
    return [row for batch in derivation.labelled(best(few, count, "confidence")) for row in batch.to_pylist()]
