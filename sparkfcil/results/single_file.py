"""An output that is one file, on any store. It appears whole or not at all."""

import uuid
from collections.abc import Iterable

from pyspark.sql import SparkSession

from sparkfcil.errors import InputError
from sparkfcil.redaction import redacted
from sparkfcil.results.guards import refuse_overlap
from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.store import AnyPath, parent_of


class SingleFile:
    """A file that is yet to be written. Making one refuses a path that may not be."""

    def __init__(
        self, spark: SparkSession, path: AnyPath, *, overwrite: bool, apart_from: Iterable[AnyPath]
    ) -> None:
        hadoop = Hadoop(spark)
        self._store, self._path = hadoop.locate(path)
        self._overwrite = overwrite
        for result in apart_from:
            try:
                refuse_overlap(self._path, hadoop.qualified(result))
            except InputError:
                raise InputError(
                    f"{redacted(self._path)} would lie in a result or an input. Name a file beside it."
                ) from None
        self._refuse_existing()

    def write(self, content: bytes) -> None:
        store, folder = self._store, parent_of(self._path) or "/"
        unfinished = f"{folder.rstrip('/')}/.{uuid.uuid4().hex}.part"
        try:
            store.make_folder(folder)
            store.write(unfinished, content)
            # Something may have taken the name while the content was being made.
            self._refuse_existing()
            store.remove(self._path)
            store.move(unfinished, self._path)
        except OSError as error:
            raise InputError(f"Cannot write {redacted(self._path)}: {error.strerror or error}.") from None
        finally:
            if store.exists(unfinished):
                store.remove(unfinished)

    def _refuse_existing(self) -> None:
        shown = redacted(self._path)
        if self._store.is_folder(self._path):
            raise InputError(f"{shown} is a folder. Name a file.")
        if self._store.exists(self._path) and not self._overwrite:
            raise InputError(f"{shown} already exists. Name another file, or replace it with --overwrite.")
