"""The outputs that publishing refuses, because writing there could destroy something."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from sparkfcil.errors import InputError
from sparkfcil.redaction import redacted
from sparkfcil.results.manifest import MANIFEST, SUCCESS, find_manifest
from sparkfcil.results.store import Store

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")
_SCHEME_AND_PORT = re.compile(r"^[\w+.-]+://([^/]*?)(?::\d+)?(?=/|$)")


def is_litter(name: str) -> bool:
    """Files that Hadoop and file browsers leave in any folder."""
    return name in (".DS_Store", "Thumbs.db") or (name.startswith(".") and name.endswith(".crc"))


def refuse_overlap(output: str, source: str) -> None:
    """Both are qualified paths, and the source may be a glob."""
    ours = _steps_of(output)
    for spelling in (source, *_spellings_of(source)):
        theirs = _steps_of(spelling)
        if all(own == other or fnmatchcase(own, other) for own, other in zip(ours, theirs, strict=False)):
            relation = (
                "is" if len(ours) == len(theirs) else "holds" if len(ours) < len(theirs) else "lies inside"
            )
            raise InputError(
                f"The output {redacted(output)} {relation} the input {redacted(source)}. "
                "Name an output apart from the input."
            )


def refuse_existing(store: Store, output: str, *, overwrite: bool) -> None:
    """Only an empty folder, or a result with nothing added to it, may be replaced."""
    if not store.exists(output):
        return
    shown = redacted(output)
    manifest = find_manifest(store, output)
    if manifest is None and (not store.is_folder(output) or not all(map(is_litter, store.names(output)))):
        raise InputError(
            f"{shown} already exists and is not a sparkfcil result, so --overwrite does not replace it. "
            "Name another output."
        )
    if not overwrite:
        raise InputError(
            f"{shown} already exists. Name another output, or replace it with --overwrite "
            "(overwrite=True in Python)."
        )
    if manifest is not None and (
        added := next(_added_files(store, output, [*manifest.get("rows", ())]), None)
    ):
        raise InputError(
            f"{shown} holds {added}, which is not part of a sparkfcil result and would be lost. "
            "Move it away, or name another output."
        )


def _added_files(store: Store, output: str, tables: list[str]) -> Iterator[str]:
    for name in store.names(output):
        if name in tables:
            for inner in store.names(f"{output}/{name}"):
                # Some of Spark's committers leave marks such as _SUCCESS or _committed_1 in a table.
                if not (re.fullmatch(r"part-.*\.parquet|_.*", inner) or is_litter(inner)):
                    yield f"{name}/{inner}"
        elif name not in (MANIFEST, SUCCESS) and not is_litter(name):
            yield name


def _steps_of(path: str) -> list[str]:
    """The host, then the folders. One place has several schemes (s3, s3a) and may omit its port."""
    return _SCHEME_AND_PORT.sub(r"\1", path).rstrip("/").split("/")


def _spellings_of(glob: str) -> Iterator[str]:
    """Hadoop's `{a,b}` and `[^a]` in the terms of `fnmatch`."""
    if found := _ALTERNATIVES.search(glob):
        for choice in found[1].split(","):
            yield from _spellings_of(glob[: found.start()] + choice + glob[found.end() :])
    else:
        yield glob.replace("[^", "[!")
