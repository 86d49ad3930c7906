"""The Python interface of the query language: `query` for one question, and `Queries` for many."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from sparkfcil.errors import InputError
from sparkfcil.inputs.opening import spark_errors
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets
from sparkfcil.inputs.sequences.options import SequenceReadOptions
from sparkfcil.inputs.sequences.read import read_sequences
from sparkfcil.keeping import kept_on_success
from sparkfcil.lattice import load
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.pipeline.balance import Split
from sparkfcil.queries.answer import Answer, Destination
from sparkfcil.queries.kept_baskets import KeptBaskets
from sparkfcil.queries.parsing import Origin, Query, RuleQuery, SequenceQuery, parse
from sparkfcil.queries.rule_answers import RuleSearch
from sparkfcil.queries.sequence_answers import sequence_answer
from sparkfcil.queries.settings import SEQUENCE_SEARCH, Settings
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import is_result
from sparkfcil.sequences.database import SequenceDatabase
from sparkfcil.sequences.options import SequenceOptions


def query(
    spark: SparkSession,
    text: str,
    *,
    output: AnyPath | None = None,
    overwrite: bool = False,
    max_rows: int = MAX_ROWS,
    **options: Any,
) -> DataFrame:
    """Answer one query. `options` are the flags of `sparkfcil query`: see docs/queries.md.

    With `output` the answer goes straight to Parquet there. Without it, Spark may keep the answer until its
    `unpersist`.
    """
    asked = parse(text)
    with Queries(spark, max_rows=max_rows, **options) as queries:
        queries.settings.refuse_unused_by(asked)
        answer = queries.answer(asked, output=output, overwrite=overwrite)
        if answer.release and not answer.frame.is_cached:
            # The caller can free the answer itself, but not what it is derived from.
            try:
                with kept_on_success(answer.frame):
                    answer.frame.count()
            finally:
                answer.release()
        return answer.frame


@dataclass(frozen=True)
class _Kept:
    data: Any  # KeptBaskets or SequenceDatabase
    table: DataFrame | None  # what the name stood for when it was read


class Queries:
    """Answers queries, and keeps each source encoded in Spark from its first question until `close`."""

    def __init__(
        self,
        spark: SparkSession,
        *,
        max_rows: int = MAX_ROWS,
        split: Split = Split(),  # noqa: B008 (it is frozen)
        **options: Any,
    ) -> None:
        self.spark, self.settings = spark, Settings(**options)
        self._max_rows, self._split = RowLimit(max_rows).max_rows, split
        self._sources: dict[tuple[type, Origin], _Kept] = {}
        self._answers = ExitStack()

    def __enter__(self) -> "Queries":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def ask(
        self, text: str, *, output: AnyPath | None = None, overwrite: bool = False, **search: Any
    ) -> DataFrame:
        """`search` takes `kind`, `max_length`, the gaps and the span, for this question alone."""
        asked = parse(text)
        for name in search.keys() - SEQUENCE_SEARCH:
            raise InputError(f"`ask` takes {', '.join(SEQUENCE_SEARCH)}, and not {name}.")
        Settings(**search).refuse_unused_by(asked)
        answer = self.answer(asked, output=output, overwrite=overwrite, **search)
        if answer.release:
            self._answers.callback(answer.release)
        return answer.frame

    def answer(self, asked: Query, *, output: AnyPath | None, overwrite: bool, **search: Any) -> Answer:
        """The caller releases it."""
        destination = Destination(output=output, overwrite=overwrite)
        if isinstance(asked, RuleQuery):
            return self._rule_search(asked).answer(destination)
        chosen = self.settings.among(SEQUENCE_SEARCH) | Settings(**search).given
        return self._sequences(asked, destination, chosen)

    def close(self) -> None:
        """Free all that Spark keeps. Answers stay valid, and a further question reads its source again."""
        with self._answers as closing:
            while self._sources:
                closing.callback(self._sources.popitem()[1].data.close)

    def _rule_search(self, asked: RuleQuery) -> RuleSearch:
        origin, group = asked.origin, self.settings.given.get("group")
        is_known = origin.is_table or (RuleQuery, origin) in self._sources
        if not is_known and is_result(self.spark, origin.name):
            self.settings.refuse_choosing_in(origin)
            lattice = load(self.spark, origin.name)
            return RuleSearch.in_lattice(lattice.group(**group) if group else lattice, asked, self._max_rows)
        if group:
            raise InputError(
                f"--group applies to a stored lattice. To choose baskets of {origin}, use --where."
            )
        reading = ReadOptions(**self.settings.reading(asked))
        kept = self._kept(asked, lambda: KeptBaskets(read_baskets(self.spark, origin.name, reading)))
        return RuleSearch.in_baskets(kept, asked, self._max_rows, self._split)

    def _sequences(self, asked: SequenceQuery, destination: Destination, search: dict[str, Any]) -> Answer:
        threshold, name = asked.threshold, asked.origin.name
        options = SequenceOptions(
            min_support=threshold.support, min_count=threshold.count, max_rows=self._max_rows, **search
        )
        reading = SequenceReadOptions(**self.settings.reading(asked))
        database = self._kept(
            asked, lambda: SequenceDatabase.of(read_sequences(self.spark, name, reading), split=self._split)
        )
        return sequence_answer(database, asked, options, destination)

    def _kept(self, asked: Query, read: Callable[[], Any]) -> Any:
        key, table = (type(asked), asked.origin), self._table(asked.origin)
        kept = self._sources.get(key)
        if kept and table is not None and kept.table is not None and not table.sameSemantics(kept.table):
            self._sources.pop(key).data.close()
        if key not in self._sources:
            self._sources[key] = _Kept(read(), table)
        return self._sources[key].data

    def _table(self, origin: Origin) -> DataFrame | None:
        """The grammar lets only an identifier through, and Spark takes it as nothing else."""
        if not origin.is_table:
            return None
        with spark_errors(origin.name, ReadOptions()):
            if self.spark.catalog.tableExists(origin.name):
                return self.spark.table(origin.name)
        raise InputError(
            f"There is no table or view {origin}. For a file or folder, write '{origin}' in quotes."
        )
