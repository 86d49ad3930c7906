"""The few file operations that publishing needs, and their form on the driver's own disk."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Protocol

AnyPath = str | os.PathLike[str]

SCHEME = re.compile(r"([a-zA-Z][\w+.-]+):/")
GLOB_SIGNS = re.compile(r"[][{}*?\\]")


class Store(Protocol):
    """A file system. Paths are absolute and joined with "/". Failures are `OSError`s."""

    def uri(self, path: str) -> str:
        """The path as Spark must be given it."""

    def exists(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def names(self, folder: str) -> list[str]:
        """What the folder holds, sorted. A missing folder holds nothing."""

    def modified(self, path: str) -> float | None:
        """Seconds by the store's own clock, or None if the file is missing."""

    def read(self, path: str) -> bytes: ...

    def write(self, path: str, content: bytes = b"") -> None: ...

    def make_folder(self, folder: str) -> None: ...

    def move(self, source: str, target: str) -> None:
        """Rename to a path that does not exist. On an object store this copies and may stop half-way."""

    def remove(self, path: str) -> None:
        """Delete a file or a whole folder, if it is there."""

    def remove_if_empty(self, folder: str) -> None: ...


class LocalStore:
    def uri(self, path: str) -> str:
        return f"file:{path}"

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def names(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(folder))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def modified(self, path: str) -> float | None:
        try:
            return os.path.getmtime(path)
        except FileNotFoundError:
            return None

    def read(self, path: str) -> bytes:
        return Path(path).read_bytes()

    def write(self, path: str, content: bytes = b"") -> None:
        Path(path).write_bytes(content)

    def make_folder(self, folder: str) -> None:
        os.makedirs(folder, exist_ok=True)

    def move(self, source: str, target: str) -> None:
        if self.exists(target):
            raise FileExistsError(f"{target} exists")
        os.rename(source, target)

    def remove(self, path: str) -> None:
        if os.path.isdir(path) and not os.path.islink(path):
            # The first pass may meet files that cancelled tasks are still adding.
            shutil.rmtree(path, ignore_errors=True)
            if self.exists(path):
                shutil.rmtree(path)
        else:
            Path(path).unlink(missing_ok=True)

    def remove_if_empty(self, folder: str) -> None:
        with suppress(OSError):
            os.rmdir(folder)


def local_path(path: AnyPath) -> str:
    """The real, absolute form of a local path or `file:` URI."""
    text = os.fspath(path)
    if text.startswith("file:"):
        text = text.removeprefix("file:").removeprefix("//localhost")
    return os.path.realpath(os.path.expanduser(text))


def literal_glob(path: str) -> str:
    """The glob that matches `path` alone."""
    return GLOB_SIGNS.sub(r"\\\g<0>", path)


def parent_of(path: str) -> str | None:
    """None for the root of a file system or a bucket."""
    head, _, name = path.rpartition("/")
    if not name or head.endswith(":/"):
        return None
    return head if "/" in head.split("://")[-1] else f"{head}/"


def work_folder(output: str) -> str:
    """Where runs aimed at `output` stage their work: beside it, and hidden from Spark, Hive and pyarrow."""
    head, _, name = output.rpartition("/")
    return f"{head}/.{name}.sparkfcil"
