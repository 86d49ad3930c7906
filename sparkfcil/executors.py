"""Running Arrow functions on the executors, and dealing rows to chosen partitions."""

import gc
import os
import pickle
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import cloudpickle
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from sparkfcil import errors
from sparkfcil.redaction import redacted

Batches = Iterator[pa.RecordBatch]

_OWN_ERROR = re.compile(r"^sparkfcil\.errors\.(\w+): (.*?)(?:\n\n|\n\s+at |\Z)", re.MULTILINE | re.DOTALL)
_UNREADABLE_FILE = re.compile(
    r"(?:\[FAILED_READ_FILE[\w.]*\] [^\n]*?|Encountered error while reading) file (\S+?)\.(?:\s|$)"
    # Spark 3.5 does not name a text file that it fails to unpack.
    r"|(?:EOFException|ZipException|IOException).*\n\s+at org\.apache\.hadoop\.io\.compress\."
)
_MISSING_MODULE = re.compile(r"^ModuleNotFoundError: No module named '([\w.]+)'", re.MULTILINE)
_CAUSE = re.compile(r"^Caused by: [\w.$]+: (.*?)\.?$", re.MULTILINE)


def map_batches(
    frame: DataFrame, function: Callable[[Batches], Iterable[pa.RecordBatch]], schema: pa.Schema
) -> DataFrame:
    """`mapInArrow` with an Arrow schema. Dictionary-coded output is spelt out, as Spark requires."""
    # Spark Connect would pickle the function anew for each use of the frame. It would then see later
    # changes to what the function holds, and miss its cache of a persisted frame.
    pickled = cloudpickle.dumps((function, schema))
    return frame.mapInArrow(partial(_conforming, pickled), from_arrow_schema(schema))


def _conforming(pickled: bytes, batches: Batches) -> Batches:
    function, schema = pickle.loads(pickled)
    _freeze_imports()
    for batch in function(batches):
        yield batch if batch.schema == schema else batch.cast(schema)


@cache
def _freeze_imports() -> None:
    """Spark collects a worker's garbage after every task, which is slow with Numba loaded."""
    gc.freeze()


@contextmanager
def own_errors() -> Iterator[None]:
    """Around a Spark action: raise an executor's own error as itself, and a damaged file as bad input."""
    try:
        yield
    except errors.SparkfcilError:
        raise
    except Exception as wrapper:
        if found := _OWN_ERROR.search(str(wrapper)):
            raise getattr(errors, found[1])(found[2].strip()) from None
        if found := _UNREADABLE_FILE.search(str(wrapper)):
            file, cause = found[1] or "an input", ["", *_CAUSE.findall(str(wrapper))][-1]
            message = f"Spark cannot read {file}: {cause[:300]}. Repair the file, or leave it out."
            raise errors.InputError(redacted(message)) from None
        if found := _MISSING_MODULE.search(str(wrapper)):
            raise errors.SparkfcilError(
                f"The executors' Python has no {found[1]}. Install it there, or send it along: "
                "see `sparkfcil bundle --help`."
            ) from None
        raise


def collected_table(frame: DataFrame) -> pa.Table:
    """A small frame on the driver. `toArrow`, which Spark 3.5 lacks, with our own errors."""
    inner: Any = frame
    with own_errors():
        if hasattr(type(frame), "toArrow"):
            return inner.toArrow()
        batches = inner._collect_as_arrow()
    return pa.Table.from_batches(batches) if batches else to_arrow_schema(frame.schema).empty_table()


@contextmanager
def unlogged_queries() -> Iterator[None]:
    """PySpark 4 prints a stack trace for each query that fails, even if the error is caught."""
    with ExitStack() as restore:
        if find_spec("pyspark.logger"):
            from pyspark.logger import PySparkLogger

            for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
                logger, nothing = PySparkLogger.getLogger(name), lambda record: False
                logger.addFilter(nothing)
                restore.callback(logger.removeFilter, nothing)
        yield


def is_remote(spark: SparkSession) -> bool:
    """Whether the session is a Spark Connect client, which has no JVM of its own."""
    return any(kind.__module__ == "pyspark.sql.connect.session" for kind in type(spark).__mro__)


def is_local(spark: SparkSession) -> bool:
    """Whether tasks are known to run on this machine, and so see its disk."""
    return not is_remote(spark) and str(spark.sparkContext.master).partition("[")[0] == "local"


def core_count(spark: SparkSession) -> int:
    if not is_remote(spark):
        return spark.sparkContext.defaultParallelism
    # A range is split by the server's parallelism.
    found = re.search(r"splits=(\d+)", plan_text(spark.range(2), "simple"))
    return int(found[1]) if found else 2


def plan_text(frame: DataFrame, mode: str) -> str:
    """What `DataFrame.explain` prints."""
    inner: Any = frame
    if is_remote(frame.sparkSession):
        return inner._explain_string(mode=mode)
    return inner._sc._jvm.PythonSQLUtils.explainString(inner._jdf.queryExecution(), mode)


def spill_folder() -> str:
    """For a task's temporary files: where Spark itself spills."""
    folder = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")[0]
    return folder if os.path.isdir(folder) else tempfile.gettempdir()


def partition_keys(partitions: int) -> np.ndarray:
    """For each partition, an int32 that `deal` sends there.

    Plain numbers would leave a third of the partitions empty, so this inverts Spark's Murmur3 by search.
    """

    def rotated(value: np.ndarray, bits: int) -> np.ndarray:
        return (value << bits) | (value >> (32 - bits))

    keys = np.arange(32 * partitions + 256, dtype=np.uint32)
    hashes = rotated(rotated(keys * 0xCC9E2D51, 15) * 0x1B873593 ^ 42, 13) * 5 + 0xE6546B64 ^ 4
    hashes = (hashes ^ hashes >> 16) * 0x85EBCA6B
    hashes = (hashes ^ hashes >> 13) * 0xC2B2AE35
    hashes ^= hashes >> 16
    return np.unique(hashes.view(np.int32) % partitions, return_index=True)[1].astype(np.int32)


def deal(frame: DataFrame, partitions: int) -> DataFrame:
    """Shuffle rows whose int `key` is `partition_keys(partitions)[i]` to partition i.

    The explicit count keeps adaptive execution from merging partitions that are small but costly.
    """
    return frame.repartition(partitions, F.col("key"))
