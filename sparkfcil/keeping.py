"""Having Spark keep frames, and freeing them again."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pyspark import StorageLevel
from pyspark.sql import DataFrame

from sparkfcil.executors import own_errors
from sparkfcil.limits import RowLimit


def kept_until(closing: ExitStack, frame: DataFrame) -> DataFrame:
    closing.callback(frame.persist(StorageLevel.MEMORY_AND_DISK).unpersist)
    return frame


@contextmanager
def kept_on_success(frame: DataFrame) -> Iterator[DataFrame]:
    """The block fills the cache. If it fails, the frame is freed."""
    with ExitStack() as on_failure, own_errors():
        yield kept_until(on_failure, frame)
        on_failure.pop_all()


def kept_rows(frame: DataFrame, limit: RowLimit) -> DataFrame:
    """Computed now, for the caller to `unpersist`."""
    with kept_on_success(frame):
        limit.add(frame.count())
    return frame
