"""Finding files and looking at their first bytes as Spark sees them, wherever they lie."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from pyspark.sql import DataFrame, DataFrameReader, SparkSession

from sparkfcil.errors import InputError
from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.store import GLOB_SIGNS, literal_glob

_COMPRESSION = re.compile(r"\.(gz|bz2|zst|zstd|lz4|snappy|deflate)$")
_LISTING_OPTIONS = ("basepath", "pathglobfilter", "modifiedafter", "modifiedbefore", "recursivefilelookup")
# Such a folder keeps deleted rows in old files, so only its own reader gives the right rows.
_TABLE_MARKERS = {"_delta_log": "delta", ".hoodie": "hudi", "metadata/*.metadata.json": "iceberg"}


@dataclass(frozen=True)
class Files:
    """The files that Spark reads for a path, a folder or a glob."""

    spark: SparkSession
    label: str
    pattern: str
    options: dict[str, str]
    uris: list[str]
    partition_columns: list[str]
    listing: DataFrame  # never scanned: its plan knows the files' size

    def reader(self) -> DataFrameReader:
        return self.spark.read.options(**self.options)

    def extensions(self) -> set[str]:
        return {extension_of(uri) for uri in self.uris}

    def compressed(self) -> bool:
        """Whether Spark reads every file in one task anyway. Only bzip2 can be split."""
        return all(_COMPRESSION.search(uri) and not uri.endswith(".bz2") for uri in self.uris)

    def head(self, size: int) -> tuple[bytes, bool]:
        """The first bytes of the first file that has any, decompressed, and whether they are all of it."""
        view = Hadoop(self.spark, self.options).view
        for uri in self.uris:
            if data := view.head(uri, size):
                return data, len(data) < size
        return b"", True


def extension_of(name: str) -> str:
    name = _COMPRESSION.sub("", name.rpartition("/")[2].lower())
    return name.rpartition(".")[2] if "." in name else ""


def file_name(uri: str) -> str:
    return unquote(uri.rpartition("/")[2])


def one_of_each_folder(uris: list[str]) -> tuple[str, ...]:
    """Enough paths to keep an output from replacing any of the files."""
    return tuple({uri.rpartition("/")[0]: unquote(uri) for uri in uris}.values())


def anchored(spark: SparkSession, path: str) -> str:
    return Hadoop(spark).anchored(path)


def locate(spark: SparkSession, path: str, options: dict[str, str]) -> tuple[str, bool] | None:
    """The glob that stands for `path` and whether it may hold several files, or None where nothing is."""
    hadoop = Hadoop(spark, options)
    path = hadoop.anchored(path)
    if hadoop.view.exists(path):
        return literal_glob(path), hadoop.view.is_folder(path)
    return (path, True) if GLOB_SIGNS.search(path) and hadoop.view.matches(path) else None


def table_format(spark: SparkSession, pattern: str, options: dict[str, str]) -> str | None:
    """The table format that manages a folder, if any."""
    view = Hadoop(spark, options).view
    return next((name for mark, name in _TABLE_MARKERS.items() if view.matches(f"{pattern}/{mark}")), None)


def list_files(
    spark: SparkSession, label: str, pattern: str, several: bool, options: dict[str, str]
) -> Files:
    listing = {key: value for key, value in options.items() if _is_listing_option(key)}
    found = spark.read.options(**listing).text(pattern)
    uris, partition_columns = list(found.inputFiles()), found.columns[1:]
    if several and not any(key.lower() == "recursivefilelookup" for key in listing):
        # Spark passes silently over subfolders that are not named column=value.
        nested = spark.read.options(**listing).text(pattern, recursiveFileLookup=True)
        if unseen := sorted(set(nested.inputFiles()) - set(uris)):
            found, uris, listing = nested, uris + unseen, listing | {"recursiveFileLookup": "true"}
    for uri in uris if partition_columns else ():
        if f"/{partition_columns[0]}=" not in unquote(uri):  # Spark would leave it out
            raise InputError(
                f"{label} holds partition folders and also {file_name(uri)}. "
                "Move that file, or name the partitions with a glob."
            )
    if not uris:
        raise InputError(f"{label} holds no files. Spark skips names that start with _ or a dot.")
    return Files(spark, label, pattern, listing, sorted(uris), partition_columns, found)


def _is_listing_option(key: str) -> bool:
    return key.lower() in _LISTING_OPTIONS or key.startswith(("fs.", "dfs."))
