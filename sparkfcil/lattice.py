"""The lattice as Python users hold it, and the two ways to get one: `mine` and `load`."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from sparkfcil.errors import InputError
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.pipeline.job import mining_job
from sparkfcil.pipeline.plan import Split
from sparkfcil.results.catalog import save_tables
from sparkfcil.results.publish import publishing
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.results.tables import Tables
from sparkfcil.thresholds import Share, Threshold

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
        self._kept, self._inputs = kept, inputs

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
        """N, the number of baskets."""
        return self.manifest["baskets"]

    @property
    def min_count(self) -> int:
        return self.manifest["min_count"]

    @property
    def rows(self) -> dict[str, int]:
        """The size of each table."""
        return self.manifest["rows"]

    def write(self, path: AnyPath, *, overwrite: bool = False) -> None:
        """Publish as Parquet. With `overwrite`, an earlier result there is replaced."""
        with publishing(self.spark, path, overwrite=overwrite, inputs=self._inputs) as staging:
            if self._kept:
                staging.write(self._kept)
            else:
                for name in self.rows:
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
        if self._kept:
            self._kept.frame.unpersist()

    def __repr__(self) -> str:
        return (
            f"<Lattice of {self.baskets:,} baskets at count {self.min_count:,}: "
            f"{self.rows['closed_itemsets']:,} closed itemsets, {self.rows['generators']:,} generators, "
            f"{self.rows['edges']:,} edges>"
        )


def mine(
    source: DataFrame | AnyPath,
    *,
    min_support: Share | None = None,
    min_count: int | None = None,
    output: AnyPath | None = None,
    overwrite: bool = False,
    max_rows: int = MAX_ROWS,
    spark: SparkSession | None = None,
    split: Split = Split(),  # noqa: B008 (it is frozen)
    **reading: Any,
) -> Lattice:
    """Mine a DataFrame, a path or a table. Give `min_support` or `min_count`.

    With `output` the result goes straight to Parquet there, which is the quickest way. Without it, Spark
    keeps the result until `Lattice.unpersist`. `reading` takes the options of docs/inputs.md, such as
    `items_col`, or `basket` and `item`.
    """
    threshold, limit = Threshold.of(min_support, min_count), RowLimit(max_rows)
    spark = session_for(source, spark)
    baskets = read_baskets(spark, source, ReadOptions(**reading))
    if output is None:
        with mining_job(baskets, threshold, limit.max_rows, split) as job:
            tables, rows = job.keep()
        return Lattice(
            spark, job.details | {"rows": rows}, tables.dataframe, kept=tables, inputs=baskets.paths
        )
    with publishing(spark, output, overwrite=overwrite, inputs=baskets.paths) as staging:
        with mining_job(baskets, threshold, limit.max_rows, split) as job:
            job.write(staging)
        staging.publish(KIND, job.details)
    return load(spark, output)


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
