"""Finding files and looking at their first bytes through Hadoop, wherever they lie and without a job."""

import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from pyspark.sql import DataFrame, DataFrameReader, SparkSession

from sparkfcil.errors import InputError
from sparkfcil.results.hadoop import Hadoop

_COMPRESSION = re.compile(r"\.(gz|bz2|zst|zstd|lz4|snappy|deflate)$")
_GLOB_SIGNS = re.compile(r"[][{}*?\\]")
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
        jvm: Any = self.spark._jvm
        for uri in self.uris:
            path = jvm.org.apache.hadoop.fs.Path(jvm.java.net.URI(uri))
            settings = _hadoop_settings(self.spark, self.options)
            stream = path.getFileSystem(settings).open(path)
            try:
                if codec := jvm.org.apache.hadoop.io.compress.CompressionCodecFactory(settings).getCodec(
                    path
                ):
                    stream = codec.createInputStream(stream)
                data = bytes(stream.readNBytes(size))
            finally:
                stream.close()
            if data:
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
    """A relative local path from Python's working folder, as outputs are. The JVM's cannot change."""
    if os.path.isabs(path) or ":/" in path or not Hadoop(spark).default_is_local:
        return path
    return os.path.abspath(path)


def locate(spark: SparkSession, path: str, options: dict[str, str]) -> tuple[str, bool] | None:
    """The glob that stands for `path` and whether it may hold several files, or None where nothing is."""
    place, system = _place(spark, path, options)
    if system.exists(place):
        return _GLOB_SIGNS.sub(r"\\\g<0>", path), system.getFileStatus(place).isDirectory()
    return (path, True) if _GLOB_SIGNS.search(path) and system.globStatus(place) else None


def table_format(spark: SparkSession, pattern: str, options: dict[str, str]) -> str | None:
    """The table format that manages a folder, if any."""
    for marker, name in _TABLE_MARKERS.items():
        place, system = _place(spark, f"{pattern}/{marker}", options)
        if system.globStatus(place):
            return name
    return None


def list_files(
    spark: SparkSession, label: str, pattern: str, several: bool, options: dict[str, str]
) -> Files:
    listing = {key: value for key, value in options.items() if _is_listing_option(key)}
    found = spark.read.options(**listing).text(pattern)
    uris, partition_columns = found.inputFiles(), found.columns[1:]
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


def _place(spark: SparkSession, path: str, options: dict[str, str]) -> tuple[Any, Any]:
    jvm: Any = spark._jvm
    place = jvm.org.apache.hadoop.fs.Path(path)
    return place, place.getFileSystem(_hadoop_settings(spark, options))


def _hadoop_settings(spark: SparkSession, options: dict[str, str]) -> Any:
    settings = spark._jsparkSession.sessionState().newHadoopConf()
    for key, value in options.items():
        settings.set(key, value)
    return settings
