"""From a path, a table's name or a DataFrame to a table or to text files."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from sparkfcil.errors import InputError
from sparkfcil.executors import is_remote, unlogged_queries
from sparkfcil.inputs.files import (
    Files,
    anchored,
    extension_of,
    list_files,
    locate,
    one_of_each_folder,
    table_format,
)
from sparkfcil.inputs.options import ReadOptions, flag
from sparkfcil.inputs.tables import FrameTable, listed
from sparkfcil.redaction import redacted
from sparkfcil.results.server import unseen

Source = str | os.PathLike[str] | DataFrame

_FORMATS = {
    **dict.fromkeys(("csv", "tsv", "txt", "text", "dat", "spmf"), "text"),
    **dict.fromkeys(("json", "jsonl", "ndjson"), "json"),
    **dict.fromkeys(("parquet", "parq", "pq"), "parquet"),
    **{name: name for name in ("orc", "avro", "cxt")},
}
_NOT_DATA = ("xlsx", "xls", "ods", "zip", "7z", "rar", "xz", "tar", "tgz", "md", "pdf")
_TABLE_NAME = re.compile(r"(\w+|`[^`]+`)(\.(\w+|`[^`]+`))*")


@dataclass(frozen=True)
class Opened:
    format: str
    content: FrameTable | Files  # files are text, which the layout decides how to cut
    paths: tuple[str, ...]


def open_source(spark: SparkSession, source: Source, options: ReadOptions) -> Opened:
    if isinstance(source, DataFrame):
        if source.isStreaming:
            raise InputError("A streaming DataFrame cannot be mined. Read the data with spark.read.")
        if options.format or options.option:
            raise InputError("--format and --option do not apply to a DataFrame.")
        return _of_frame("DataFrame", FrameTable(source, "the DataFrame"), options)
    if not isinstance(source, str | os.PathLike) or not os.fspath(source):
        raise InputError(f"The input must be a path, a table's name or a DataFrame, not {source!r:.60}.")
    path = os.fspath(source)
    label, given, settings = redacted(path), (options.format or "").lower(), dict(options.option)
    if given and given != "table" and given not in _FORMATS:
        reader = spark.read.format(options.format or given).options(**settings)
        if path == "-":
            return _of_frame(given, FrameTable(reader.load(), f"the {given} source"), options)
        return _of_frame(given, FrameTable(reader.load(path), label, columnar=True), options, (path,))
    place = path if given == "table" else anchored(spark, path)
    found = None if given == "table" else locate(spark, place, settings)
    if found is None:
        may_be_table = not given and _TABLE_NAME.fullmatch(path) and extension_of(path) not in _FORMATS
        if given == "table" or (may_be_table and spark.catalog.tableExists(path)):
            table = FrameTable(spark.read.options(**settings).table(path), f"table {label}", columnar=True)
            return _of_frame("table", table, options)
        if is_remote(spark) and os.path.exists(path):
            raise unseen(path)
        raise InputError(
            f"There is no {'file, folder or table' if may_be_table else 'file or folder'} {label}."
        )
    pattern, several = found
    if several and not given and (managed := table_format(spark, pattern, settings)):
        raise InputError(
            f"{label} is a {managed} table. Read it with --format {managed}, or by its catalog name."
        )
    files = list_files(spark, label, pattern, several, settings)
    is_glob = pattern == place and re.search(r"[][{}*?]", path)
    paths = one_of_each_folder(files.uris) if is_glob else (place,)
    name = _FORMATS[given] if given else _format_of(files)
    if name in ("text", "cxt"):
        return Opened(name, files, paths)
    reader = files.reader().format(name)
    if name == "json":
        is_one_array = files.head(256)[0].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[")
        reader = reader.options(mode="FAILFAST", multiLine=is_one_array)
        if options.encoding != "utf-8":
            reader = reader.option("encoding", options.encoding)
    elif options.layout in ("onehot", "table", "baskets"):
        reader = reader.option("mergeSchema", True)  # or one file would decide which items there are
    frame = reader.options(**settings).load(pattern)
    return _of_frame(name, FrameTable(frame, label, files.partition_columns, name != "json"), options, paths)


@contextmanager
def spark_errors(label: str, options: ReadOptions) -> Iterator[None]:
    """Spark's refusal to open a source, as one line without secrets."""
    try:
        with unlogged_queries():
            yield
    except (PySparkException, Py4JJavaError) as error:
        causes = re.findall(r"^Caused by: (.*)", str(error), re.MULTILINE)
        first = error.java_exception.toString() if isinstance(error, Py4JJavaError) else str(error)
        cause = re.split(r" SQLSTATE|\n", (causes[-1] if causes else first).strip())[0]
        cause = re.sub(r"^([a-z]\w*\.)+", "", cause)
        for key, shown in redacted(options.option).items():
            if options.option.get(key) not in (shown, "", None):
                cause = cause.replace(options.option[key], shown)
        raise InputError(f"Spark cannot read {redacted(label)}: {redacted(cause)[:400]}") from None


def _of_frame(name: str, table: FrameTable, options: ReadOptions, paths: tuple[str, ...] = ()) -> Opened:
    for option in ("separator", "skip_lines"):
        if getattr(options, option):
            raise InputError(f"{flag(option)} applies to text files, which {table.label} is not.")
    if not table.names:
        raise InputError(f"{table.label} has no rows or no columns.")
    return Opened(name, table, paths or one_of_each_folder(table.frame.inputFiles()))


def _format_of(files: Files) -> str:
    # Unknown endings, such as dates and part numbers, say nothing of a file's kind.
    extensions = sorted(
        {each if each in _FORMATS or each in _NOT_DATA else "" for each in files.extensions()}
    )
    if len(extensions) > 1:
        raise InputError(
            f"{files.label} holds files of several kinds: {listed(extensions)}. "
            "Choose some with a glob such as 'folder/*.csv', or give --format."
        )
    name = _FORMATS.get(extensions[0], extensions[0])
    if name in _NOT_DATA:
        raise InputError(f"{files.label} is a .{name} file, which Spark cannot read. Save its data as CSV.")
    if name:
        return name
    start = files.head(16)[0]
    return "parquet" if start.startswith(b"PAR1") else "orc" if re.match(b"ORC[^ -~]", start) else "text"
