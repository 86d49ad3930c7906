"""Publishing a result: all of it or none of it, one run at a time, and never at the previous one's cost."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import get_args

from pyspark.sql import SparkSession

from sparkfcil.errors import InputError, SparkfcilError
from sparkfcil.redaction import redacted
from sparkfcil.results.guards import refuse_existing, refuse_overlap
from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.lease import Lease
from sparkfcil.results.staging import Staging, Writer
from sparkfcil.results.store import AnyPath, Store, parent_of, work_folder
from sparkfcil.results.swap import Swap

log = logging.getLogger(__name__)


@contextmanager
def publishing(
    spark: SparkSession,
    path: AnyPath,
    *,
    overwrite: bool = False,
    inputs: Iterable[AnyPath] = (),
    writer: Writer = "auto",
) -> Iterator[Staging]:
    """Stage a result for `path`. Leaving the block without `Staging.publish` changes nothing.

    Entering refuses an output that may not be written, and restores what a killed run had moved aside.
    """
    if writer not in get_args(Writer):
        raise InputError(f"The writer must be auto, arrow or spark, not {writer!r}.")
    hadoop = Hadoop(spark)
    store, output = hadoop.locate(path)
    if parent_of(output) is None:
        raise InputError(f"The output {redacted(output)} is the root of its storage. Name a folder in it.")
    for source in inputs:
        refuse_overlap(output, hadoop.qualified(source))
    claim = _Claim(store, output, overwrite=overwrite)
    # Ctrl-C reaches only the main thread. So it cannot start a rollback while the JVM is still moving files.
    with ThreadPoolExecutor(1) as mover:

        def install(staged: str, check_arrival: Callable[[], None]) -> None:
            mover.submit(claim.install, staged, check_arrival).result()
            # Spark would otherwise answer for this path from a cached copy of the previous result.
            spark.catalog.refreshByPath(store.uri(output))

        try:
            claim.take()
            yield Staging(hadoop, store, output, lease=claim.lease, writer=writer, install=install)
        finally:
            mover.submit(claim.give_up).result()


class _Claim:
    """A run's hold on an output, from the first check to the last cleaning."""

    def __init__(self, store: Store, output: str, *, overwrite: bool) -> None:
        self.lease = Lease(store, output)
        self._store, self._output, self._overwrite = store, output, overwrite
        self._swap = Swap(store, output, self.lease)
        self._new_folders: list[str] = []
        self._settled = False

    def take(self) -> None:
        store, work = self._store, work_folder(self._output)
        try:
            if not store.exists(work):
                refuse_existing(store, self._output, overwrite=self._overwrite)
            self._new_folders = [work, *self._missing_parents()]
            self.lease.acquire()
            self._swap.settle()
            self._settled = True
            refuse_existing(store, self._output, overwrite=self._overwrite)
        except OSError as error:
            raise InputError(
                f"Cannot write beside {redacted(self._output)}: {error.strerror or error}. "
                "Name an output in a folder that you may write to."
            ) from None

    def install(self, staged: str, check_arrival: Callable[[], None]) -> None:
        self.lease.confirm()
        # Mining takes a while, and other programs take no lease.
        refuse_existing(self._store, self._output, overwrite=self._overwrite)
        self._swap.install(staged, check_arrival)

    def give_up(self) -> None:
        """A failure here must neither hide the run's own error nor fail a run that has published."""
        if not self._new_folders:
            return
        try:
            try:
                if self._settled and self.lease.is_held():
                    self._swap.settle()
                elif self._settled:
                    self._store.remove(f"{work_folder(self._output)}/{self.lease.run}")
            finally:
                self.lease.release()
        except (OSError, SparkfcilError) as error:
            if self._settled:
                log.warning("The next run on %s will finish cleaning up: %s", redacted(self._output), error)
        for folder in self._new_folders:
            self._store.remove_if_empty(folder)

    def _missing_parents(self) -> Iterator[str]:
        folder = parent_of(self._output)
        while folder is not None and not self._store.exists(folder):
            yield folder
            folder = parent_of(folder)
