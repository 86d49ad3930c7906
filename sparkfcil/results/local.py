"""Opening a published result on the local disk with pyarrow alone: no pyspark and no JVM."""

import pyarrow.dataset as ds

from sparkfcil.results.manifest import CheckedResult, checked_result
from sparkfcil.results.store import AnyPath, LocalStore, local_path


class LocalResult:
    def __init__(self, checked: CheckedResult) -> None:
        self.path = checked.path
        self.manifest = checked.manifest
        self._checked = checked

    def dataset(self, name: str) -> ds.Dataset:
        return ds.dataset(self._checked.folder_of(name), format="parquet")


def open_local_result(path: AnyPath) -> LocalResult:
    """Refuses a missing, foreign, incomplete or newer result, and says which."""
    return LocalResult(checked_result(LocalStore(), local_path(path)))
