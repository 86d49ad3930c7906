"""Storage as Spark sees it: what a path means to a session, classic or Connect, and how to get there."""

import os
from functools import cached_property

from pyspark.sql import SparkSession

from sparkfcil.errors import InputError
from sparkfcil.executors import is_remote
from sparkfcil.redaction import redacted
from sparkfcil.results.jvm import HadoopStore, JvmView
from sparkfcil.results.server import ServerStore, ServerView, unseen, unwritable
from sparkfcil.results.store import SCHEME, AnyPath, LocalStore, Store, local_path


class Hadoop:
    """`options` are a reader's own settings. `view` looks at files with the eyes of Spark's driver."""

    def __init__(self, spark: SparkSession, options: dict[str, str] | None = None) -> None:
        self.spark = spark
        self.view = ServerView(spark, options or {}) if is_remote(spark) else JvmView(spark, options or {})

    def settings(self, prefix: str) -> dict[str, str]:
        """The settings whose names start with `prefix`, by the rest of their names."""
        return self.view.settings(prefix) if isinstance(self.view, JvmView) else {}

    @cached_property
    def default_is_local(self) -> bool:
        return self.view.default_system().startswith("file:")

    def anchored(self, path: str) -> str:
        """A relative local path from Python's working folder, if Spark has that. Its own cannot change."""
        if os.path.isabs(path) or ":/" in path or not self.default_is_local:
            return path
        if isinstance(self.view, JvmView) or self.view.shares(os.getcwd()):
            return os.path.abspath(path)
        if os.path.exists(path):  # the server may have another file of this name
            raise unseen(path)
        return path

    def qualified(self, path: AnyPath) -> str:
        """A real local path, or else a full URI. No store but the default one is contacted."""
        text = os.fspath(path)
        if text.startswith("file:") or (not SCHEME.match(text) and self.default_is_local):
            return local_path(text)
        return self.view.qualified(text)

    def locate(self, path: AnyPath, *, writing: bool = True) -> tuple[Store, str]:
        """The store that Spark would use for `path`, and the path in that store's terms.

        A Spark Connect client reads whatever its server does, but writes only to a disk that they share.
        """
        text, view = os.fspath(path), self.view
        if not text.strip():
            raise InputError("The result's path is empty. Name a folder.")
        try:
            full = self.qualified(text)
            if isinstance(view, JvmView):
                return (HadoopStore(view, full) if SCHEME.match(full) else LocalStore()), full
            is_here = os.path.isabs(full) and (writing or os.path.exists(full))
            if is_here and view.shares(os.path.dirname(full)):
                return LocalStore(), full
            if writing:
                raise unwritable(full)
            return ServerStore(view), view.qualified(self.anchored(text))
        except OSError as error:
            raise InputError(
                f"Spark cannot reach {redacted(text)}: {error}. "
                "Check the path, and that Spark has the connector and the credentials for it."
            ) from None
