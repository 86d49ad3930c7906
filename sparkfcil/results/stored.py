"""Opening a published result as DataFrames."""

from collections.abc import Sequence
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from sparkfcil.errors import InputError
from sparkfcil.executors import is_remote
from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.manifest import CheckedResult, checked_result, find_manifest
from sparkfcil.results.store import AnyPath, literal_glob


class StoredResult:
    def __init__(self, spark: SparkSession, checked: CheckedResult) -> None:
        self.spark = spark
        self.path = checked.store.uri(checked.path)
        self.manifest = checked.manifest
        self._checked = checked

    def table(self, name: str) -> DataFrame:
        folder = self._checked.store.uri(self._checked.folder_of(name))
        # Spark Connect lists a folder again for each query, and would read a later result in its place.
        files = self._checked.files[name] if is_remote(self.spark) else ()
        return read_table(self.spark, folder, self.manifest["schemas"][name], files=files)


def open_result(spark: SparkSession, path: AnyPath) -> StoredResult:
    """Refuses a missing, foreign, incomplete or newer result, and says which."""
    return StoredResult(spark, checked_result(*Hadoop(spark).locate(path, writing=False)))


def is_result(spark: SparkSession, path: AnyPath) -> bool:
    """Whether `path` holds a sparkfcil manifest. `open_result` says whether the result is usable."""
    try:
        return find_manifest(*Hadoop(spark).locate(path, writing=False)) is not None
    except (InputError, OSError):
        return False


def read_table(
    spark: SparkSession, uri: str, schema: dict[str, Any], *, files: Sequence[str] = ()
) -> DataFrame:
    """The known schema saves a job. A session that skips bad files must not skip ours."""
    reader = spark.read.schema(StructType.fromJson(schema))
    paths = [f"{uri}/{file}" for file in files] or [uri]
    reader = reader.options(ignoreCorruptFiles=False, ignoreMissingFiles=False)
    if is_remote(spark):
        return reader.parquet(*map(literal_glob, paths))
    # The option by which Spark's own streaming source takes "[" and "*" literally. No glob may hold a colon.
    return reader.option("__globPaths__", False).parquet(*paths)
