"""Saving a result as catalog tables, without ever putting the previous tables at risk.

Every table is first written in full under a name of its own. Iceberg tables are then replaced by a
transaction each, which keeps their history. Other tables change places by renaming.
"""

import re
import uuid
from collections.abc import Iterable

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, DataFrameWriterV2, SparkSession

from sparkfcil.errors import InputError, SparkfcilError
from sparkfcil.executors import own_errors
from sparkfcil.results.manifest import FORMAT_VERSION

STAGED, PREVIOUS = "__staged", "__previous"
# Table properties. They mark a table as ours, and say which tables were saved with it.
VERSION, RUN, TABLES = "sparkfcil.format_version", "sparkfcil.run", "sparkfcil.tables"
SNAPSHOT = "current-snapshot-id"  # which only Iceberg tables have

_PREFIX = re.compile(r"((?:(?:[\w-]+|`[^`]+`)\.)*)(\w+)", re.ASCII)


def check_tables(spark: SparkSession, prefix: str, names: Iterable[str], *, overwrite: bool = False) -> None:
    """Refuse what `save_tables` would refuse, and change nothing."""
    _Family(spark, prefix).check(names, overwrite=overwrite)


def save_tables(
    frames: dict[str, DataFrame], prefix: str, *, overwrite: bool = False, format: str | None = None
) -> None:
    """Save each frame as the table `<prefix>_<name>`, in the catalog's default format unless one is named."""
    family = _Family(next(iter(frames.values())).sparkSession, prefix)
    family.settle(frames)
    family.check(frames, overwrite=overwrite)
    marks = {VERSION: str(FORMAT_VERSION), RUN: uuid.uuid4().hex, TABLES: ",".join(frames)}
    try:
        for name, frame in frames.items():
            # Created empty, because a killed CREATE TABLE AS leaves files that block the next one.
            _writer(frame.limit(0), family.table(name + STAGED), format, marks).create()
            with own_errors():
                frame.write.insertInto(family.table(name + STAGED))
        family.check(frames, overwrite=overwrite)
        family.install(list(frames), marks)
    finally:
        family.settle(frames, own_run=marks[RUN])


def _writer(frame: DataFrame, table: str, format: str | None, marks: dict[str, str]) -> DataFrameWriterV2:
    writer = frame.writeTo(table)
    for key, value in marks.items():
        writer = writer.tableProperty(key, value)
    return writer.using(format) if format else writer


class _Family:
    """The tables that share a prefix."""

    def __init__(self, spark: SparkSession, prefix: str) -> None:
        parsed = _PREFIX.fullmatch(prefix)
        if parsed is None:
            raise InputError(f"{prefix!r} cannot start a table name. Write it like shop.baskets.")
        parts = re.findall(r"`[^`]+`|[^.]+", parsed[1])
        self._spark, self._stem = spark, parsed[2]
        self._namespace = [f"`{part.strip('`')}`" for part in parts]
        try:
            if self._namespace:
                spark.sql(f"SHOW TABLES IN {'.'.join(self._namespace)} LIKE '{self._stem}'")
        except AnalysisException:
            raise InputError(f"The schema {parsed[1][:-1]} does not exist. Create it first.") from None

    def table(self, name: str) -> str:
        return ".".join([*self._namespace, f"`{self._stem}_{name}`"])

    def check(self, names: Iterable[str], *, overwrite: bool) -> None:
        for name in names:
            self._marks(name + STAGED)
            if (self._marks(name) or self._marks(name + PREVIOUS)) and not overwrite:
                raise InputError(
                    f"The table {self._shown(name)} already exists. Name another prefix, or replace it with "
                    "--overwrite (overwrite=True in Python)."
                )

    def install(self, names: list[str], marks: dict[str, str]) -> None:
        staged = [self._marks(name + STAGED) for name in names]
        if any(found.get(RUN) != marks[RUN] for found in staged):
            raise SparkfcilError(f"Another run is saving {self._shown('*')}. This one saved nothing.")
        # Tables that only the previous result has, such as its rules, must not pass for ours.
        previous = self._with_siblings(names, "")
        if all(SNAPSHOT in found for found in (*staged, *previous.values())):
            self._replace_in_place(names, marks, previous)
            return
        for name in previous:
            self._rename(name, name + PREVIOUS)
        for name in names:
            self._rename(name + STAGED, name)

    def settle(self, names: Iterable[str], *, own_run: str | None = None) -> None:
        """Undo an unfinished exchange and drop what is left over. It is finished once nothing is staged."""
        staged, previous = self._with_siblings(names, STAGED), self._with_siblings(names, PREVIOUS)
        runs = {found[RUN] for found in staged.values()}
        if own_run and runs - {own_run}:
            return  # a later run has taken over
        for name in {name for found in staged.values() for name in found[TABLES].split(",")} - staged.keys():
            arrived = self._properties(name)
            if arrived.get(RUN) in runs and (previous or SNAPSHOT not in arrived):
                self._drop(name)
        for name in previous:
            if staged:
                self._rename(name + PREVIOUS, name)
            else:
                self._drop(name + PREVIOUS)
        for name in staged:
            self._drop(name + STAGED)

    def _replace_in_place(
        self, names: list[str], marks: dict[str, str], previous: dict[str, dict[str, str]]
    ) -> None:
        read, replaced = self._spark.read, []
        try:
            for name in names:
                _writer(
                    read.table(self.table(name + STAGED)), self.table(name), "iceberg", marks
                ).createOrReplace()
                replaced.append(name)
        except BaseException:
            for name in replaced:
                if name not in previous:
                    self._drop(name)
                    continue
                snapshot = int(previous[name][SNAPSHOT])
                rows = self._spark.sql(f"SELECT * FROM {self.table(name)} VERSION AS OF {snapshot}")
                _writer(
                    rows, self.table(name), "iceberg", {key: previous[name][key] for key in marks}
                ).replace()
            raise
        for name in previous.keys() - names:
            self._drop(name)

    def _with_siblings(self, names: Iterable[str], suffix: str) -> dict[str, dict[str, str]]:
        """The properties of those tables that exist, and of the others that were saved with them."""
        found = {name: marks for name in names if (marks := self._marks(name + suffix))}
        for marks in list(found.values()):
            for sibling in set(marks[TABLES].split(",")) - found.keys():
                if (theirs := self._properties(sibling + suffix)).get(RUN) == marks[RUN]:
                    found[sibling] = theirs
        return found

    def _marks(self, name: str) -> dict[str, str]:
        """The properties of a table of ours, or none if there is no such table."""
        if not self._spark.catalog.tableExists(self.table(name)):
            return {}
        found = self._properties(name)
        if not {VERSION, RUN, TABLES} <= found.keys():
            raise InputError(
                f"The table {self._shown(name)} already exists and is not a sparkfcil result, "
                "so --overwrite does not replace it. Name another prefix."
            )
        return found

    def _properties(self, name: str) -> dict[str, str]:
        if not self._spark.catalog.tableExists(self.table(name)):
            return {}
        return {
            row.key: row.value for row in self._spark.sql(f"SHOW TBLPROPERTIES {self.table(name)}").collect()
        }

    def _rename(self, source: str, target: str) -> None:
        self._spark.sql(f"ALTER TABLE {self.table(source)} RENAME TO `{self._stem}_{target}`")

    def _drop(self, name: str) -> None:
        self._spark.sql(f"DROP TABLE {self.table(name)} PURGE")

    def _shown(self, name: str) -> str:
        return self.table(name).replace("`", "")
