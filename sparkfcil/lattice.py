"""The lattice as Python users hold it, and the two ways to get one: `mine` and `load`."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from pyspark.sql import DataFrame, SparkSession

from sparkfcil.errors import InputError
from sparkfcil.groups.choosing import one_group
from sparkfcil.groups.columns import GROUPS, refuse_groups
from sparkfcil.groups.job import groups_job
from sparkfcil.groups.rules import GroupRulesJob
from sparkfcil.groups.union import kept_table
from sparkfcil.inputs.options import ReadOptions, texts_of
from sparkfcil.inputs.read import read_baskets
from sparkfcil.inputs.source import BasketSource
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.pipeline.balance import Split
from sparkfcil.pipeline.job import MiningJob, mining_job
from sparkfcil.results.catalog import save_tables
from sparkfcil.results.publish import publishing
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.results.tables import Tables
from sparkfcil.rules.delivery import delivery
from sparkfcil.rules.derivation import Derivation
from sparkfcil.rules.job import RULES, RulesJob
from sparkfcil.rules.options import OPTION_NAMES, RuleOptions, requested_rules
from sparkfcil.rules.results import rules_of
from sparkfcil.thresholds import Share, Threshold

if TYPE_CHECKING:
    from sparkfcil.questions.lookup import Answer

KIND = "lattice"
_SET_BY_PUBLISHING = ("format_version", "sparkfcil_version", "kind", "rows", "files", "schemas")


class Lattice:
    """Closed itemsets, their generators and the edges between them. docs/output.md gives the columns.

    `manifest` says how it was mined, and `path` where it is stored, if it is.
    """

    def __init__(
        self,
        spark: SparkSession,
        manifest: dict[str, Any],
        table: Callable[[str], DataFrame],
        *,
        path: str | None = None,
        kept: Tables | None = None,
        inputs: tuple[str, ...] = (),
    ) -> None:
        self.spark, self.manifest, self.path = spark, manifest, path
        self.table = table
        self.kept, self.inputs = kept, inputs

    @cached_property
    def closed_itemsets(self) -> DataFrame:
        return self.table("closed_itemsets")

    @cached_property
    def generators(self) -> DataFrame:
        return self.table("generators")

    @cached_property
    def edges(self) -> DataFrame:
        return self.table("edges")

    @cached_property
    def items(self) -> DataFrame:
        """The frequent items."""
        return self.table("items")

    @property
    def baskets(self) -> int:
        """N, the number of baskets, in all groups together."""
        return self.manifest["baskets"]

    @property
    def min_count(self) -> int:
        """With groups, the least of their counts."""
        return self.manifest["min_count"]

    @property
    def rows(self) -> dict[str, int]:
        """The size of each table."""
        return self.manifest["rows"]

    @property
    def group_by(self) -> tuple[str, ...]:
        """The columns that come first in every table, if there is a lattice for each group."""
        return tuple(self.manifest.get("group_by", ()))

    @cached_property
    def groups(self) -> DataFrame:
        """Each group's N, count and sizes. See docs/groups.md."""
        if not self.group_by:
            raise InputError("This lattice has no groups. Mine it with group_by=.")
        return self.table(GROUPS)

    def group(self, /, **values: Any) -> "Lattice":
        """One group as an ordinary lattice. Give each group column's value, or that value as text."""
        return Lattice(self.spark, *one_group(self, values), inputs=self.inputs)

    def require_ungrouped(self, doing: str) -> None:
        """`doing` reads after "For", as in "a report"."""
        refuse_groups(self.group_by, doing)

    def rules(
        self,
        *,
        output: AnyPath | None = None,
        csv: AnyPath | None = None,
        overwrite: bool = False,
        max_rows: int = MAX_ROWS,
        **options: Any,
    ) -> DataFrame:
        """Association rules. `options` are `min_confidence`, `basis` and the others of docs/rules.md.

        With `output` they go straight to Parquet there, which is the quickest way, and `csv` exports them for
        a spreadsheet. With no argument at all, these are the rules that were mined with the lattice.
        """
        if RULES in self.rows and not options and output is None and csv is None:
            return self.table(RULES)
        chosen, limit = RuleOptions.of(**options), RowLimit(max_rows)
        return rules_of(self, chosen, output=output, csv=csv, overwrite=overwrite, max_rows=limit.max_rows)

    def look_up(self, *items: str | int) -> "Answer":
        """The freq, closure, generators and neighbours of one itemset, given by codes or display names."""
        from sparkfcil.questions.scanners import look_up_with_spark

        return look_up_with_spark(self, items)

    def support(
        self,
        itemsets: DataFrame,
        *,
        items_col: str = "items",
        generators: bool = False,
        neighbours: bool = False,
        prefix: str = "",
    ) -> DataFrame:
        """`itemsets` with each one's freq, support and closure. docs/questions.md gives the columns."""
        from sparkfcil.questions.closures import with_closures

        return with_closures(
            self, itemsets, items_col=items_col, generators=generators, neighbours=neighbours, prefix=prefix
        )

    def itemsets(
        self,
        *,
        kind: str = "frequent",
        min_support: Share | None = None,
        min_count: int | None = None,
        max_length: int | None = None,
        max_rows: int = MAX_ROWS,
        output: AnyPath | None = None,
        overwrite: bool = False,
    ) -> DataFrame:
        """The non-empty frequent or maximal itemsets, at the lattice's threshold or a higher one."""
        from sparkfcil.questions.itemsets import ItemsetOptions, itemsets_of

        options = ItemsetOptions(
            kind=kind, min_support=min_support, min_count=min_count, max_length=max_length, max_rows=max_rows
        )
        return itemsets_of(self, options, output, overwrite)

    def write(self, path: AnyPath, *, overwrite: bool = False) -> None:
        """Publish as Parquet. With `overwrite`, an earlier result there is replaced."""
        with publishing(self.spark, path, overwrite=overwrite, inputs=self.inputs) as staging:
            written = staging.write(self.kept) if self.kept else {}
            for name in self.rows:
                if name not in written:
                    staging.write_frame(name, self.table(name))
            details = {key: value for key, value in self.manifest.items() if key not in _SET_BY_PUBLISHING}
            staging.publish(KIND, details)

    def save_tables(self, prefix: str, *, overwrite: bool = False, format: str | None = None) -> None:
        """Save as the catalog tables `<prefix>_closed_itemsets` and so on."""
        save_tables(
            {name: self.table(name) for name in self.rows}, prefix, overwrite=overwrite, format=format
        )

    def unpersist(self) -> None:
        """Free what Spark keeps of a lattice that was mined without an output."""
        if self.kept:
            self.kept.frame.unpersist()

    def _repr_html_(self) -> str:
        from sparkfcil.reporting.summary import summary_html

        return summary_html(self)

    def __repr__(self) -> str:
        how = f"in {self.rows[GROUPS]:,} groups" if self.group_by else f"at count {self.min_count:,}"
        return (
            f"<Lattice of {self.baskets:,} baskets {how}: "
            f"{self.rows['closed_itemsets']:,} closed itemsets, {self.rows['generators']:,} generators, "
            f"{self.rows['edges']:,} edges>"
        )


def mine(
    source: DataFrame | AnyPath,
    *,
    min_support: Share | None = None,
    min_count: int | None = None,
    group_by: str | Sequence[str] | None = None,
    count_floor: int | None = None,
    output: AnyPath | None = None,
    overwrite: bool = False,
    max_rows: int = MAX_ROWS,
    spark: SparkSession | None = None,
    split: Split = Split(),  # noqa: B008 (it is frozen)
    **options: Any,
) -> Lattice:
    """Mine a DataFrame, a path or a table. Give `min_support` or `min_count`.

    With `output` the result goes straight to Parquet there, which is the quickest way. Without it, Spark
    keeps the result until `Lattice.unpersist`. `options` are those of docs/inputs.md, such as `items_col`, or
    `basket` and `item`; and `min_confidence` with the others of docs/rules.md, which add a table of rules.
    With `group_by`, each group of baskets gets a lattice of its own: see docs/groups.md.
    """
    group_by, limit = texts_of("group_by", group_by), RowLimit(max_rows)
    threshold = Threshold.of(min_support, min_count).floored(count_floor, bool(group_by))
    wanted_rules = requested_rules(options)
    reading = {name: value for name, value in options.items() if name not in OPTION_NAMES}
    spark = session_for(source, spark)
    baskets = read_baskets(spark, source, ReadOptions(**reading), group_by=group_by)
    if group_by:
        return _mine_groups(baskets, threshold, wanted_rules, output, overwrite, limit.max_rows, split)
    if output is None:
        with mining_job(baskets, threshold, limit.max_rows, split) as job:
            derivation = _derivation(job, wanted_rules, max_rows)
            tables, rows = job.keep()
        lattice = Lattice(
            spark, job.details | {"rows": rows}, tables.dataframe, kept=tables, inputs=baskets.paths
        )
        if derivation:
            wanted = derivation
            _add_rules(lattice, lambda: RulesJob.of(delivery(spark, tables, wanted.vocabulary, rows), wanted))
        return lattice
    with publishing(spark, output, overwrite=overwrite, inputs=baskets.paths) as staging:
        with mining_job(baskets, threshold, limit.max_rows, split) as job:
            derivation = _derivation(job, wanted_rules, max_rows)
            job.write(staging)
        if derivation:
            with job.stages.stage("rules", "Deriving rules"):
                rules = RulesJob.of(delivery(spark, staging.table, derivation.vocabulary), derivation)
                rules.write(staging)
            job.details.update(rules.details)
        staging.publish(KIND, job.details)
    return load(spark, output)


def _mine_groups(
    baskets: BasketSource,
    threshold: Threshold,
    wanted_rules: RuleOptions | None,
    output: AnyPath | None,
    overwrite: bool,
    max_rows: int,
    split: Split,
) -> Lattice:
    spark = baskets.frame.sparkSession
    if output is None:
        with groups_job(baskets, threshold, max_rows, split) as job:
            tables, rows = job.keep()
        manifest = job.details | {"rows": rows}
        lattice = Lattice(spark, manifest, partial(kept_table, tables), kept=tables, inputs=baskets.paths)
        if wanted_rules:
            _add_rules(lattice, lambda: GroupRulesJob.of(lattice, wanted_rules, max_rows, split))
        return lattice
    with publishing(spark, output, overwrite=overwrite, inputs=baskets.paths) as staging:
        with groups_job(baskets, threshold, max_rows, split) as job:
            staged = Lattice(spark, job.details | {"rows": job.write(staging)}, staging.table)
        if wanted_rules:
            with job.stages.stage("rules", "Deriving rules"):
                rules = GroupRulesJob.of(staged, wanted_rules, max_rows, split)
                rules.write(staging)
            job.details.update(rules.details)
        staging.publish(KIND, job.details)
    return load(spark, output)


def _derivation(job: MiningJob, options: RuleOptions | None, max_rows: int) -> Derivation | None:
    """Made before the mining, so that a mistyped item is refused early."""
    return Derivation.of(options, job.root.vocabulary, job.root.baskets, max_rows) if options else None


def _add_rules(lattice: Lattice, plan_rules: Callable[[], RulesJob | GroupRulesJob]) -> None:
    try:
        rules = plan_rules()
        lattice.manifest |= rules.details | {"rows": lattice.rows | {RULES: rules.count()}}
    except BaseException:
        lattice.unpersist()
        raise
    mined = lattice.table
    lattice.table = lambda name: rules.dataframe() if name == RULES else mined(name)


def load(spark: SparkSession, path: AnyPath) -> Lattice:
    """Open a stored lattice. An incomplete one, or one of a newer format, is refused."""
    stored = open_result(spark, path)
    if stored.manifest["kind"] != KIND:
        raise InputError(
            f"{stored.path} holds {stored.manifest['kind']}. Name the output of `sparkfcil mine`."
        )
    return Lattice(spark, stored.manifest, stored.table, path=stored.path, inputs=(stored.path,))


def session_for(source: DataFrame | AnyPath, spark: SparkSession | None) -> SparkSession:
    if isinstance(source, DataFrame):
        return source.sparkSession
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"Give a Spark DataFrame, a path or a table's name, not a {type(source).__name__}. "
            "sparkfcil.local.mine takes lists."
        )
    spark = spark or SparkSession.getActiveSession()
    if spark is None:
        raise InputError("There is no active SparkSession. Create one, or pass it as spark=.")
    return spark
