"""The zip that brings sparkfcil, and if wanted its libraries, to executors that lack them."""

import marshal
import os
import uuid
import zipfile
from collections.abc import Iterator
from importlib import metadata, resources, util
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import TYPE_CHECKING

from sparkfcil.errors import InputError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# What tasks import, beside PySpark, which executors have.
LIBRARIES = ("filelock", "lark", "numba", "numpy", "pandas", "pyarrow", "scipy", "xxhash")

_MARK = b"sparkfcil bundle"
_UNCHECKED_PYC = util.MAGIC_NUMBER + (1).to_bytes(4, "little")


def write_bundle(path: Path, *, libraries: bool = False, overwrite: bool = False) -> None:
    """The file appears whole or not at all, and replaces nothing but an earlier bundle."""
    if path.suffix != ".zip":
        raise InputError(f"Spark knows a bundle by its ending. Name a file that ends in .zip, not {path}.")
    if path.exists() and not _is_bundle(path):
        raise InputError(f"{path} already exists and is not a sparkfcil bundle. Name another file.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Name another file, or replace it with --overwrite.")
    unfinished = path.with_name(f".{uuid.uuid4().hex}.zip")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(unfinished, "w") as bundle:
            bundle.comment = _MARK
            for name, content in _entries(libraries):
                # With no dates in it, the same files give the same bundle.
                entry = zipfile.ZipInfo(name)
                entry.external_attr = 0o100644 << 16
                bundle.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
        os.replace(unfinished, path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another file.") from None
    finally:
        if unfinished.exists():
            unfinished.unlink()


def send_bundle(spark: "SparkSession", folder: str) -> None:
    """Give this very code to a session's executors. `folder` must outlast the session."""
    from sparkfcil.executors import is_remote

    # A name of its own, since Spark refuses a second file of the same name.
    path = Path(folder, f"sparkfcil-{uuid.uuid4().hex[:8]}.zip")
    write_bundle(path)
    if is_remote(spark):
        spark.addArtifacts(str(path), pyfile=True)
    else:
        spark.sparkContext.addPyFile(str(path))


def _is_bundle(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as found:
            return found.comment == _MARK
    except (OSError, zipfile.BadZipFile):
        return False


def _entries(libraries: bool) -> Iterator[tuple[str, bytes]]:
    for name, content in _files_in(resources.files("sparkfcil"), "sparkfcil"):
        yield name, content
        if name.endswith(".py") and not libraries:
            # Python keeps no bytecode for a zip, so every worker would compile it again.
            code = compile(content, name, "exec", dont_inherit=True)
            yield f"{name}c", _UNCHECKED_PYC + util.source_hash(content) + marshal.dumps(code)
    for library in installed_libraries() if libraries else ():
        for file in library.files or ():
            if file.parts[0] != ".." and file.suffix != ".pyc" and "tests" not in file.parts:
                yield str(file), file.read_binary()


def _files_in(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _files_in(entry, f"{prefix}/{entry.name}") if entry.name != "__pycache__" else ()
        elif not entry.name.endswith(".pyc"):
            yield f"{prefix}/{entry.name}", entry.read_bytes()


def installed_libraries() -> list[metadata.Distribution]:
    """`LIBRARIES` and all that they require, in the versions that the driver runs."""
    from packaging.requirements import Requirement

    found: dict[str, metadata.Distribution] = {}
    wanted = list(LIBRARIES)
    while wanted:
        library = metadata.distribution(wanted.pop())
        if not library.files:
            raise InputError(f"{library.name} has no list of its files. Bundle from a pip installation.")
        if library.name not in found:
            found[library.name] = library
            needs = map(Requirement, library.requires or ())
            wanted += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return [found[name] for name in sorted(found)]
