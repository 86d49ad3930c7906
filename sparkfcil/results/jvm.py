"""Storage through the Hadoop file systems of a classic session's JVM, which takes no job."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

from py4j.java_gateway import JavaClass
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sparkfcil.redaction import redacted
from sparkfcil.results.store import SCHEME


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


class JvmView:
    """A session's Hadoop configuration, with a reader's `options` on top."""

    def __init__(self, spark: SparkSession, options: dict[str, str]) -> None:
        self.configuration = spark._jsparkSession.sessionState().newHadoopConf()
        for key, value in options.items():
            self.configuration.set(key, value)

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

    def default_system(self) -> str:
        return self.configuration.get("fs.defaultFS", "file:")

    @_os_errors()
    def qualified(self, text: str) -> str:
        systems = self.java("org.apache.hadoop.fs.FileSystem")
        if not SCHEME.match(text):
            path = self.path(text if text.startswith("/") else f"./{text}")
            return systems.get(self.configuration).makeQualified(path).toString()
        default = systems.getDefaultUri(self.configuration)
        if text.startswith(f"{default.getScheme()}:"):
            return self.path(text).makeQualified(default, self.path("/")).toString()
        return self.path(text).toString()

    def exists(self, text: str) -> bool:
        path = self.path(text)
        return path.getFileSystem(self.configuration).exists(path)

    def is_folder(self, text: str) -> bool:
        path = self.path(text)
        return path.getFileSystem(self.configuration).isDirectory(path)

    def matches(self, glob: str) -> bool:
        path = self.path(glob)
        return bool(path.getFileSystem(self.configuration).globStatus(path))

    def head(self, uri: str, size: int) -> bytes:
        path = self.java("org.apache.hadoop.fs.Path")(self.java("java.net.URI")(uri))
        codecs = self.java("org.apache.hadoop.io.compress.CompressionCodecFactory")(self.configuration)
        stream = path.getFileSystem(self.configuration).open(path)
        try:
            if codec := codecs.getCodec(path):
                stream = codec.createInputStream(stream)
            return bytes(stream.readNBytes(size))
        finally:
            stream.close()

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
    def __init__(self, view: JvmView, uri: str) -> None:
        self._view = view
        self._path = view.path
        self._system = view.path(uri).getFileSystem(view.configuration)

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
            paths = self._view.paths_of(self._system.listStatus(self._path(folder)))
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
