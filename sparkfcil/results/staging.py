"""A result under construction: its tables are written, confirmed through Spark, and then published."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, reduce
from typing import Any, Literal

from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparkfcil.errors import InputError, IntegrityError, SparkfcilError
from sparkfcil.redaction import redacted
from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.jvm import JvmView
from sparkfcil.results.lease import Lease
from sparkfcil.results.manifest import MANIFEST, Manifest, WrittenTable, data_files, manifest_text
from sparkfcil.results.reach import ArrowFolder, reachable_folder
from sparkfcil.results.store import Store, work_folder
from sparkfcil.results.stored import read_table
from sparkfcil.results.tables import NOTES, Tables
from sparkfcil.results.writers import write_with_arrow, write_with_spark

Writer = Literal["auto", "arrow", "spark"]
Installer = Callable[[str, Callable[[], None]], None]

# Up to here, asking the JVM for each file's footer is cheaper than a Spark job.
MAX_FOOTERS_ON_DRIVER = 64

_SHARED_STORAGE = (
    "Nothing was published. On a cluster, the output must be on storage that all machines share."
)


class Staging:
    """Made by `publishing`. Nothing shows at the output until `publish` is called."""

    def __init__(
        self, hadoop: Hadoop, store: Store, output: str, *, lease: Lease, writer: Writer, install: Installer
    ) -> None:
        self._hadoop, self._store, self._output = hadoop, store, output
        self._lease, self._writer, self._install = lease, writer, install
        self._run_folder = f"{work_folder(output)}/{lease.run}"
        self._folder = f"{self._run_folder}/result"
        self._tables: dict[str, WrittenTable] = {}
        self.notes: list[str] = []
        store.make_folder(self._folder)

    def write(self, tables: Tables) -> dict[str, int]:
        """Write every table of `tables.schemas`, and give their row counts. Their notes go to `notes`."""
        target = self._arrow_folder
        if target is None:
            return self._write_each(tables)
        written, self.notes = write_with_arrow(tables, self._store, self._folder, target, self._lease.run)
        self._tables |= written
        return {name: table.rows for name, table in written.items()}

    def write_frame(self, name: str, frame: DataFrame) -> int:
        self._tables[name] = write_with_spark(frame, self._store, f"{self._folder}/{name}")
        return self._tables[name].rows

    def table(self, name: str) -> DataFrame:
        """A table written earlier. The DataFrame is valid until `publish`."""
        self._keep_reported_files(self._folder, name)
        return read_table(self._hadoop.spark, self._uri_of(name), self._tables[name].schema)

    def publish(self, kind: str, details: dict[str, Any]) -> Manifest:
        text = manifest_text(kind, self._tables, details)
        try:
            self._lease.confirm()
            self._check_files(self._folder)
            self._check_rows()
            self._store.write(f"{self._folder}/{MANIFEST}", text.encode())
            self._install(self._folder, lambda: self._check_files(self._output))
        except OSError as error:
            raise SparkfcilError(f"Could not publish {redacted(self._output)}: {error}") from None
        return json.loads(text)

    def _write_each(self, tables: Tables) -> dict[str, int]:
        """Spark's writer takes a pass for each table, and what they share must not be computed again."""
        with ExitStack() as cached:
            if len(tables.schemas) > 1 and not tables.frame.is_cached:
                cached.callback(tables.frame.persist(StorageLevel.DISK_ONLY).unpersist)
            rows = {name: self.write_frame(name, tables.dataframe(name)) for name in tables.schemas}
            self.notes = [row.note for row in tables.dataframe(NOTES).collect()] if tables.has_notes else []
        return rows

    @cached_property
    def _arrow_folder(self) -> ArrowFolder | None:
        if self._writer == "spark":
            return None
        reached = reachable_folder(self._hadoop, self._store, self._run_folder)
        if reached is None and self._writer == "arrow":
            raise InputError('pyarrow on the executors cannot reach the output. Use the writer "auto".')
        return reached and replace(reached, path=f"{reached.path}/result")

    def _uri_of(self, name: str) -> str:
        return self._store.uri(f"{self._folder}/{name}")

    def _check_files(self, folder: str) -> None:
        for name in self._tables:
            self._keep_reported_files(folder, name)

    def _keep_reported_files(self, folder: str, name: str) -> None:
        """Delete what failed and speculative attempts wrote, as late as they may have written it."""
        reported = set(self._tables[name].files)
        found = set(data_files(self._store, f"{folder}/{name}"))
        for stray in found - reported:
            self._store.remove(f"{folder}/{name}/{stray}")
        if not reported or reported - found:
            raise IntegrityError(f"Files that the executors wrote for {name} are missing. {_SHARED_STORAGE}")

    def _check_rows(self) -> None:
        for name, found in self._rows_seen_by_spark().items():
            if found != (written := self._tables[name].rows):
                raise IntegrityError(
                    f"Spark finds {found:,} rows in {name}, but {written:,} were written. {_SHARED_STORAGE}"
                )

    def _rows_seen_by_spark(self) -> dict[str, int]:
        view, files = self._hadoop.view, sum(len(table.files) for table in self._tables.values())
        if isinstance(view, JvmView) and files <= MAX_FOOTERS_ON_DRIVER:
            try:
                return {
                    name: sum(view.parquet_rows(f"{self._uri_of(name)}/{file}") for file in table.files)
                    for name, table in self._tables.items()
                }
            except OSError as error:
                raise IntegrityError(f"Spark cannot read what was written: {error}") from None
        # One query, which reads no column and so touches only the footers.
        marked = [self.table(name).select(F.lit(i).alias("table")) for i, name in enumerate(self._tables)]
        counts = [F.count_if(F.col("table") == i) for i in range(len(marked))]
        return dict(
            zip(self._tables, reduce(lambda a, b: a.union(b), marked).agg(*counts).collect()[0], strict=True)
        )
