"""Finding out whether pyarrow on the executors reaches the same folder as Spark does."""

import uuid
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from pyarrow import fs

from sparkfcil.executors import Batches, core_count, is_local, map_batches, own_errors
from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.store import LocalStore, Store

PROBE_TASKS = 16

# With any of these, S3A writes in a way that pyarrow would bypass.
_S3A_ONLY = (
    "encryption.algorithm",
    "server-side-encryption-algorithm",
    "acl.default",
    "create.storage.class",
    "proxy.host",
    "assumed.role.arn",
    "accesspoint.arn",
)


@dataclass(frozen=True)
class ArrowFolder:
    """A folder in pyarrow's terms, which executors can be sent."""

    path: str
    s3_options: dict[str, Any] | None = field(default=None, repr=False)

    def filesystem(self) -> fs.FileSystem:
        if self.s3_options is None:
            return fs.LocalFileSystem()
        return fs.S3FileSystem(**self.s3_options)


def reachable_folder(hadoop: Hadoop, store: Store, folder: str) -> ArrowFolder | None:
    """The existing `folder` as pyarrow can write to it, or None where only Spark's writer can."""
    if isinstance(store, LocalStore):
        candidate = ArrowFolder(folder)
        if is_local(hadoop.spark):
            return candidate
    elif folder.startswith("s3a://"):
        path = folder.removeprefix("s3a://")
        options = s3_options(hadoop.settings("fs.s3a."), bucket=path.partition("/")[0])
        if options is None:
            return None
        candidate = ArrowFolder(path, options)
    else:
        return None
    return candidate if executors_reach(hadoop, store, folder, candidate) else None


def s3_options(settings: dict[str, str], *, bucket: str) -> dict[str, Any] | None:
    """pyarrow's form of the `fs.s3a.` settings. Whatever they leave out, pyarrow would go and look for."""
    own = f"bucket.{bucket}."
    settings = settings | {name.removeprefix(own): value for name, value in settings.items() if own in name}
    settings = {name: value.strip() for name, value in settings.items() if value.strip()}
    needed = {"endpoint", "endpoint.region", "access.key", "secret.key"}
    if not needed <= settings.keys() or settings.keys() & _S3A_ONLY:
        return None
    scheme, _, host = settings["endpoint"].rpartition("://")
    encrypted = settings.get("connection.ssl.enabled", "true").lower() == "true"
    return {
        "endpoint_override": host.rstrip("/"),
        "scheme": scheme or ("https" if encrypted else "http"),
        "region": settings["endpoint.region"],
        "access_key": settings["access.key"],
        "secret_key": settings["secret.key"],
        "session_token": settings.get("session.token"),
        "force_virtual_addressing": settings.get("path.style.access", "false").lower() != "true",
    }


def executors_reach(hadoop: Hadoop, store: Store, folder: str, candidate: ArrowFolder) -> bool:
    """Each task must read a file from the driver, and answer with one that the driver sees and can move."""
    tasks = min(core_count(hadoop.spark), PROBE_TASKS)
    question = uuid.uuid4().bytes
    schema = pa.schema([("answered", pa.bool_())])

    def answer(batches: Batches) -> Batches:
        for batch in batches:
            try:
                system = candidate.filesystem()
                with system.open_input_stream(f"{candidate.path}/probe/question") as asked:
                    answered = asked.read() == question
                with system.open_output_stream(f"{candidate.path}/probe/{batch['id'][0]}") as reply:
                    reply.write(question)
            except (OSError, pa.ArrowException):
                answered = False
            yield pa.record_batch([[answered]], schema=schema)

    store.make_folder(f"{folder}/probe")
    store.write(f"{folder}/probe/question", question)
    with own_errors():
        replies = map_batches(hadoop.spark.range(tasks, numPartitions=tasks), answer, schema).collect()
    if not all(reply.answered for reply in replies) or len(store.names(f"{folder}/probe")) != tasks + 1:
        return False
    try:
        # Some S3 servers refuse S3A's conditional copy of an object that was uploaded in parts.
        store.move(f"{folder}/probe/0", f"{folder}/probe/moved")
    except OSError:
        return False
    return True
