"""Storage as a Spark Connect server sees it. A client learns of it only through Spark's own readers."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn
from urllib.parse import unquote

from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import DataFrame, SparkSession

from sparkfcil.errors import InputError
from sparkfcil.executors import unlogged_queries
from sparkfcil.redaction import redacted
from sparkfcil.results.store import SCHEME, literal_glob

_FIRST_LINES = 64


def unseen(path: str) -> InputError:
    return InputError(
        f"{redacted(path)} is on this machine, but the Spark Connect server is not known to see it. "
        "Put it on storage that the server reads, and give the server's full path."
    )


def unwritable(path: str) -> InputError:
    return InputError(
        f"Cannot write {redacted(path)} over Spark Connect, which has no way to move files into place. "
        "Name a folder that you may write to and that the server mounts under the same path, "
        "use Lattice.save_tables, or run the job with spark-submit."
    )


class ServerView:
    """The counterpart of `JvmView`. Only reading a file takes a job."""

    def __init__(self, spark: SparkSession, options: dict[str, str]) -> None:
        self._spark = spark
        self._options = {key: value for key, value in options.items() if key.startswith(("fs.", "dfs."))}

    def default_system(self) -> str:
        # Unlike `spark.conf`, this also knows what core-site.xml says.
        return self._spark.sql("SET fs.defaultFS").collect()[0].value

    def shares(self, folder: str) -> bool:
        """Whether a file that appears in this machine's `folder`, or its nearest parent, does there too."""
        while not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        with ExitStack() as held:
            try:
                probe = held.enter_context(tempfile.NamedTemporaryFile(dir=folder, prefix=".sparkfcil-"))
            except OSError:
                return False
            with _os_errors():
                return self.exists(f"file:{probe.name}")

    def qualified(self, text: str) -> str:
        """A relative path is left for the server to resolve."""
        if text.startswith("/") and not SCHEME.match(text):
            text = self.default_system().rstrip("/") + os.path.normpath(text)
        return text.rstrip("/")

    def exists(self, path: str) -> bool:
        return self.matches(literal_glob(path))

    def is_folder(self, path: str) -> bool:
        """An empty folder is taken for a file."""
        return self.matches(f"{literal_glob(path)}/*")

    def matches(self, glob: str) -> bool:
        return self.files(glob, recursiveFileLookup=True) is not None

    def files(self, glob: str, **options: Any) -> list[str] | None:
        """The URIs of the files that Spark would read, or None if nothing matches."""
        try:
            with unlogged_queries():
                return self._text(glob, **options).inputFiles()
        except AnalysisException as error:
            if "PATH_NOT_FOUND" not in str(error):
                raise
            return None

    def content(self, path: str) -> bytes:
        """All of a small file, decompressed."""
        whole = self._text(literal_glob(path), wholetext=True)
        return b"".join(row[0] for row in whole.selectExpr("cast(value as binary)").collect())

    def head(self, uri: str, size: int) -> bytes:
        """Spark reads a file by lines or whole, so this asks for more lines until they are enough."""
        text = self._text(literal_glob(unquote(uri)), lineSep="\n").coalesce(1)
        starts, wanted = text.selectExpr(f"substring(cast(value as binary), 1, {size})"), _FIRST_LINES
        while True:
            lines = [row[0] for row in starts.limit(wanted).collect()]
            data = b"\n".join(lines)
            if len(data) >= size:
                return data[:size]
            if len(lines) < wanted:
                return self.content(unquote(uri))[:size]  # lines do not tell how the file ends
            wanted *= min(2 * size // len(data), 256)

    def _text(self, glob: str, **options: Any) -> DataFrame:
        return self._spark.read.options(**self._options).text(glob, **options)


@contextmanager
def _os_errors() -> Iterator[None]:
    try:
        yield
    except PySparkException as error:
        raise OSError(redacted(str(error).strip().partition("\n")[0])) from None


class ServerStore:
    """A `Store` for reading results. Its folders hold only the files that Spark does not hide."""

    def __init__(self, view: ServerView) -> None:
        self._view = view

    def uri(self, path: str) -> str:
        return path

    @_os_errors()
    def exists(self, path: str) -> bool:
        return self._view.exists(path)

    @_os_errors()
    def is_folder(self, path: str) -> bool:
        return self._view.is_folder(path)

    @_os_errors()
    def names(self, folder: str) -> list[str]:
        return sorted(unquote(uri.rpartition("/")[2]) for uri in self._view.files(literal_glob(folder)) or ())

    @_os_errors()
    def read(self, path: str) -> bytes:
        if not self._view.exists(path):
            raise FileNotFoundError(redacted(path))
        return self._view.content(path)

    def _refuse(self, path: str, *details: object) -> NoReturn:
        raise unwritable(path)

    modified = write = make_folder = move = remove = remove_if_empty = _refuse
