"""A result's manifest, and the checks that tell a complete result from anything else."""

import json
from dataclasses import dataclass
from typing import Any

import sparkfcil
from sparkfcil.errors import InputError
from sparkfcil.redaction import redacted
from sparkfcil.results.store import Store, work_folder

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SUCCESS = "_SUCCESS"

Manifest = dict[str, Any]


@dataclass(frozen=True)
class WrittenTable:
    schema: dict[str, Any]  # in Spark's JSON form
    rows: int
    files: list[str]


def manifest_text(kind: str, tables: dict[str, WrittenTable], details: dict[str, Any]) -> str:
    head = {
        "format_version": FORMAT_VERSION,
        "sparkfcil_version": sparkfcil.__version__,
        "kind": kind,
        "rows": {name: table.rows for name, table in tables.items()},
    }
    tail = {
        "files": {name: len(table.files) for name, table in tables.items()},
        "schemas": {name: table.schema for name, table in tables.items()},
    }
    if taken := details.keys() & (head | tail).keys():
        raise ValueError(f"The manifest sets {sorted(taken)} itself.")
    # Paths, fractions and the like become text first, so that they are redacted too.
    plain = json.loads(json.dumps(details, default=lambda value: getattr(value, "tolist", value.__str__)()))
    return json.dumps(head | redacted(plain) | tail, indent=2) + "\n"


def find_manifest(store: Store, path: str) -> Manifest | None:
    """The manifest in `path`, if sparkfcil wrote one there."""
    if not store.is_folder(path) or store.is_folder(f"{path}/{MANIFEST}"):
        return None
    try:
        manifest = json.loads(store.read(f"{path}/{MANIFEST}"))
    except (FileNotFoundError, ValueError):
        return None
    ours = isinstance(manifest, dict) and {"format_version", "sparkfcil_version"} <= manifest.keys()
    return manifest if ours else None


def data_files(store: Store, folder: str) -> list[str]:
    """The names in a table's folder that Spark and pyarrow would read."""
    return [name for name in store.names(folder) if not name.startswith((".", "_"))]


@dataclass(frozen=True)
class CheckedResult:
    """A result that was complete when it was opened."""

    store: Store
    path: str
    manifest: Manifest
    files: dict[str, list[str]]

    def folder_of(self, table: str) -> str:
        if table not in self.files:
            raise InputError(f"{redacted(self.path)} has no table {table}. It has {', '.join(self.files)}.")
        folder = f"{self.path}/{table}"
        if data_files(self.store, folder) != self.files[table]:
            raise InputError(f"{redacted(self.path)} has changed since it was loaded. Load it again.")
        return folder


def checked_result(store: Store, path: str) -> CheckedResult:
    try:
        return _checked_result(store, path)
    except OSError as error:
        raise InputError(f"Cannot read {redacted(path)}: {error}") from None


def _checked_result(store: Store, path: str) -> CheckedResult:
    shown = redacted(path)
    manifest = find_manifest(store, path)
    if manifest is not None and not isinstance(manifest["format_version"], int):
        raise InputError(f"{shown} has a damaged {MANIFEST}. Produce the result again.")
    if manifest is not None and manifest["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{shown} has the newer format version {manifest['format_version']}, and this sparkfcil reads "
            f"version {FORMAT_VERSION}. Upgrade to sparkfcil {manifest['sparkfcil_version']} or later."
        )
    if manifest is None or not store.exists(f"{path}/{SUCCESS}"):
        if store.names(work_folder(path)):
            raise InputError(
                f"{shown} is incomplete: a run is writing it, or was stopped. "
                "Wait for that run or start it again, which first restores any previous result."
            )
        if manifest is not None:
            raise InputError(f"{shown} is incomplete: it has no {SUCCESS} file. Produce or copy it again.")
        if not store.exists(path):
            raise InputError(f"{shown} does not exist. Name the folder that a sparkfcil command wrote.")
        raise InputError(
            f"{shown} is not a sparkfcil result: it has no {MANIFEST} written by sparkfcil. "
            "Name the folder that a sparkfcil command wrote."
        )
    if not all(isinstance(manifest.get(key), dict) for key in ("rows", "files", "schemas")):
        raise InputError(f"{shown} has a damaged {MANIFEST}. Produce the result again.")
    files = {table: data_files(store, f"{path}/{table}") for table in manifest["files"]}
    for table, expected in manifest["files"].items():
        if len(files[table]) != expected:
            state = "is incomplete" if len(files[table]) < expected else "was altered"
            raise InputError(
                f"{shown} {state}: {table} has {len(files[table])} files, and was published with {expected}. "
                "Produce or copy it again."
            )
    return CheckedResult(store, path, manifest, files)
