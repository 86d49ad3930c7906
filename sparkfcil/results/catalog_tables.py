"""The catalog tables that share a prefix, and the properties that mark them as a sparkfcil result."""

import re
from collections.abc import Iterable

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, DataFrameWriterV2, SparkSession

from sparkfcil.errors import InputError

# Table properties: the result's format, the run that saved the table, and all the tables of that run.
VERSION, RUN, TABLES = "sparkfcil.format_version", "sparkfcil.run", "sparkfcil.tables"
MARKS = (VERSION, RUN, TABLES)

Properties = dict[str, str]

_OWN_CATALOG = "spark_catalog"
_PREFIX = re.compile(r"((?:(?:[\w-]+|`[^`]+`)\.)*)(\w+)", re.ASCII)


class TableFamily:
    """Its methods know a table by what follows `<prefix>_`."""

    def __init__(self, spark: SparkSession, prefix: str) -> None:
        parsed = _PREFIX.fullmatch(prefix)
        if parsed is None:
            raise InputError(f"{prefix!r} cannot start a table name. Write it like shop.baskets.")
        self.spark, self._stem = spark, parsed[2]
        self._schema = ".".join(f"`{part.strip('`')}`" for part in re.findall(r"`[^`]+`|[^.]+", parsed[1]))
        try:
            self.names()
        except AnalysisException:
            raise InputError(f"The schema {parsed[1][:-1]} does not exist. Create it first.") from None

    def table(self, name: str) -> str:
        return f"{self._schema}.`{self._stem}_{name}`".removeprefix(".")

    def shown(self, name: str) -> str:
        return self.table(name).replace("`", "")

    def names(self) -> list[str]:
        place = f"IN {self._schema}" if self._schema else ""
        listed = self.spark.sql(f"SHOW TABLES {place} LIKE '{self._stem}_*'").collect()
        return [row.tableName[len(self._stem) + 1 :] for row in listed]

    def properties(self, name: str) -> Properties | None:
        """None if there is no such table."""
        if not self.spark.catalog.tableExists(self.table(name)):
            return None
        listed = self.spark.sql(f"SHOW TBLPROPERTIES {self.table(name)}").collect()
        return {row.key: row.value for row in listed}

    def own_properties(self, name: str) -> Properties | None:
        """The same, but a table that sparkfcil did not save is refused."""
        found = self.properties(name)
        if found is not None and not all(mark in found for mark in MARKS):
            raise InputError(
                f"The table {self.shown(name)} already exists and is not a sparkfcil result, "
                "so --overwrite does not replace it. Name another prefix."
            )
        return found

    def with_siblings(self, names: Iterable[str], suffix: str = "") -> dict[str, Properties]:
        """Those of the tables that exist, and the others that were saved with them."""
        found = {name: marks for name in names if (marks := self.own_properties(name + suffix))}
        for marks in list(found.values()):
            for sibling in set(marks[TABLES].split(",")) - found.keys():
                if (theirs := self.properties(sibling + suffix)) and theirs.get(RUN) == marks[RUN]:
                    found[sibling] = theirs
        return found

    def writer(self, frame: DataFrame, name: str, format: str | None, marks: Properties) -> DataFrameWriterV2:
        writer = frame.writeTo(self.table(name))
        for mark in MARKS:
            writer = writer.tableProperty(mark, marks[mark])
        format = format or self._default_format()
        return writer.using(format) if format else writer

    def _default_format(self) -> str | None:
        """In its own catalog, Spark 3.5 would make a Hive table of delimited text. Others have a default."""
        first = self._schema.partition("`.`")[0].strip("`")
        is_catalog = first == _OWN_CATALOG or self.spark.conf.get(f"spark.sql.catalog.{first}", None)
        catalog = first if is_catalog else self.spark.catalog.currentCatalog()
        return self.spark.conf.get("spark.sql.sources.default") if catalog == _OWN_CATALOG else None

    def rename(self, source: str, target: str) -> None:
        self.spark.sql(f"ALTER TABLE {self.table(source)} RENAME TO `{self._stem}_{target}`")

    def drop(self, name: str) -> None:
        self.spark.sql(f"DROP TABLE IF EXISTS {self.table(name)} PURGE")
