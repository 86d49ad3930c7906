"""Storage as Spark sees it, through the JVM's Hadoop file systems."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from typing import Any

from py4j.java_gateway import JavaClass
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sparkfcil.errors import InputError
from sparkfcil.redaction import redacted
from sparkfcil.results.store import SCHEME, AnyPath, LocalStore, Store, local_path


@lru_cache(maxsize=32)
def _java_class(name: str, client: Any) -> Any:
    """Spelling a class as `jvm.org.apache...` would cost a round trip for each dot."""
    return JavaClass(name, client)


@contextmanager
def _os_errors() -> Iterator[None]:
    """Java's failures as `OSError`s, without the stack trace and without secrets."""
    try:
        yield
    except Py4JJavaError as error:
        cause = redacted(error.java_exception.toString().splitlines()[0])
        raise (FileNotFoundError if "FileNotFoundException" in cause else OSError)(cause) from None
    except PySparkException as error:
        raise OSError(redacted(str(error))) from None


class Hadoop:
    """A session's Hadoop configuration, and what it makes of a path."""

    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark
        self.configuration = spark._jsparkSession.sessionState().newHadoopConf()

    def java(self, name: str) -> Any:
        return _java_class(name, self.configuration._gateway_client)

    def path(self, text: str) -> Any:
        return self.java("org.apache.hadoop.fs.Path")(text)

    def settings(self, prefix: str) -> dict[str, str]:
        """The settings whose names start with `prefix`, by the rest of their names."""
        entries = self.configuration.getPropsWithPrefix(prefix).entrySet().toArray()
        return dict(entry.partition("=")[::2] for entry in self.texts(entries))

    def texts(self, array: Any) -> list[str]:
        """A Java array as strings, in one round trip whatever its size."""
        joined = self.java("scala.Predef").genericWrapArray(array).mkString("\0")
        return joined.split("\0") if joined else []

    def paths_of(self, statuses: Any) -> list[str]:
        # py4j passes an array only as its exact type, and connectors return arrays of subclasses.
        count, status = len(statuses), self.java("org.apache.hadoop.fs.FileStatus")
        plain = self.java("java.lang.reflect.Array").newInstance(status._java_lang_class, count)
        self.java("java.lang.System").arraycopy(statuses, 0, plain, 0, count)
        return self.texts(self.java("org.apache.hadoop.fs.FileUtil").stat2Paths(plain))

    @cached_property
    def default_is_local(self) -> bool:
        return self.configuration.get("fs.defaultFS", "file:").startswith("file:")

    def qualified(self, path: AnyPath) -> str:
        """A real local path, or else a full URI. No store but the default one is contacted."""
        text = os.fspath(path)
        if text.startswith("file:") or (self.default_is_local and not SCHEME.match(text)):
            return local_path(text)
        with _os_errors():
            if SCHEME.match(text):
                default = self.java("org.apache.hadoop.fs.FileSystem").getDefaultUri(self.configuration)
                if text.startswith(f"{default.getScheme()}:"):
                    return self.path(text).makeQualified(default, self.path("/")).toString()
                return self.path(text).toString()
            system = self.java("org.apache.hadoop.fs.FileSystem").get(self.configuration)
            return system.makeQualified(self.path(text if text.startswith("/") else f"./{text}")).toString()

    def locate(self, path: AnyPath) -> tuple[Store, str]:
        """The store that Spark would use for `path`, and the path in that store's terms."""
        if not os.fspath(path).strip():
            raise InputError("The result's path is empty. Name a folder.")
        try:
            full = self.qualified(path)
            return (HadoopStore(self, full) if SCHEME.match(full) else LocalStore()), full
        except OSError as error:
            raise InputError(
                f"Spark cannot reach {redacted(os.fspath(path))}: {error}. "
                "Check the path, and that Spark has the connector and the credentials for it."
            ) from None

    def parquet_rows(self, uri: str) -> int:
        """The row count in a file's footer, read with Spark's own file system and Parquet library."""
        with _os_errors():
            opener = self.java("org.apache.parquet.hadoop.ParquetFileReader")
            reader = opener.open(self.configuration, self.path(uri))
            try:
                return reader.getRecordCount()
            finally:
                reader.close()


class HadoopStore:
    """A `Store` on any file system that Spark has a connector for."""

    @_os_errors()
    def __init__(self, hadoop: Hadoop, uri: str) -> None:
        self._hadoop = hadoop
        self._path = hadoop.path
        self._system = hadoop.path(uri).getFileSystem(hadoop.configuration)

    def uri(self, path: str) -> str:
        return path

    @_os_errors()
    def exists(self, path: str) -> bool:
        return self._system.exists(self._path(path))

    @_os_errors()
    def is_folder(self, path: str) -> bool:
        return self._system.isDirectory(self._path(path))

    def names(self, folder: str) -> list[str]:
        with suppress(FileNotFoundError), _os_errors():
            paths = self._hadoop.paths_of(self._system.listStatus(self._path(folder)))
            return sorted(path.rpartition("/")[2] for path in paths)
        return []

    def modified(self, path: str) -> float | None:
        with suppress(FileNotFoundError), _os_errors():
            return self._system.getFileStatus(self._path(path)).getModificationTime() / 1000
        return None

    @_os_errors()
    def read(self, path: str) -> bytes:
        stream = self._system.open(self._path(path))
        try:
            return bytes(stream.readAllBytes())
        finally:
            stream.close()

    @_os_errors()
    def write(self, path: str, content: bytes = b"") -> None:
        stream = self._system.create(self._path(path), True)
        try:
            if content:
                stream.write(content)
        finally:
            stream.close()

    @_os_errors()
    def make_folder(self, folder: str) -> None:
        if not self._system.mkdirs(self._path(folder)):
            raise OSError(f"could not create {redacted(folder)}")

    @_os_errors()
    def move(self, source: str, target: str) -> None:
        # Hadoop would nest the source in an existing folder, and report success.
        if self.exists(target):
            raise FileExistsError(f"{redacted(target)} exists")
        if not self._system.rename(self._path(source), self._path(target)):
            raise OSError(f"could not move {redacted(source)} to {redacted(target)}")
        self._remove_hollow(source)

    @_os_errors()
    def remove(self, path: str) -> None:
        if not self._system.delete(self._path(path), True) and self.exists(path):
            raise OSError(f"could not delete {redacted(path)}")
        self._remove_hollow(path)

    def remove_if_empty(self, folder: str) -> None:
        with suppress(OSError), _os_errors():
            if not self.is_folder(folder):
                return
            for inner in (f"{folder}/{name}" for name in self.names(folder)):
                if self.exists(inner):
                    return
                # SeaweedFS lists empty folders that S3A cannot find, or delete, until it has made them.
                self.make_folder(inner)
                self._system.delete(self._path(inner), False)
            self._system.delete(self._path(folder), False)

    def _remove_hollow(self, folder: str) -> None:
        """S3 servers that keep real folders leave them standing when S3A moves or deletes their files."""
        if self.is_folder(folder):
            for name in self.names(folder):
                self._remove_hollow(f"{folder}/{name}")
            self.remove_if_empty(folder)
