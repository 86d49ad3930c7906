"""Writing Parquet with pyarrow, with options chosen for what result tables hold."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

# Hashes, and ratios of several counts: a dictionary or a codec would take long and gain little.
RANDOM_COLUMNS = {"id", "closed_id", "src"} | {
    "confidence",
    "lift",
    "leverage",
    "conviction",
    "jaccard",
    "kulczynski",
    "zhang",
}
# Hashes in runs, which a codec shortens more cheaply than a dictionary would.
RUN_COLUMNS = {"dst"}

MIN_GROUP_ROWS = 1 << 17
MAX_GROUP_ROWS = 1 << 20
MAX_PENDING_BYTES = 32 << 20


def writer_options(schema: pa.Schema) -> dict[str, Any]:
    leaves = [leaf for field in schema for leaf in _leaves(field.name, field.type)]
    repetitive = [leaf for leaf in leaves if leaf not in RANDOM_COLUMNS | RUN_COLUMNS]
    return {
        "use_dictionary": repetitive,
        # Readers skip row groups by plain columns such as freq, never by a list's elements.
        "write_statistics": [leaf for leaf in repetitive if leaf in schema.names],
        "compression": {leaf: "none" if leaf in RANDOM_COLUMNS else "snappy" for leaf in leaves},
        # Without Arrow's own schema in the footer, dictionary-coded items read back as plain strings.
        "store_schema": False,
        "write_batch_size": 1 << 14,
    }


def _leaves(path: str, kind: pa.DataType) -> Iterator[str]:
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        yield from _leaves(f"{path}.list.element", kind.value_type)
    elif pa.types.is_struct(kind):
        for field in kind:
            yield from _leaves(f"{path}.{field.name}", field.type)
    else:
        yield path


def _stored_type(declared: pa.DataType, given: pa.DataType) -> pa.DataType:
    """The declared type, but with strings left dictionary-coded where they come so."""
    if pa.types.is_dictionary(given) and given.value_type == declared == pa.string():
        return pa.dictionary(pa.int32(), declared)
    if pa.types.is_list(declared) and hasattr(given, "value_field"):
        return pa.list_(declared.value_field.with_type(_stored_type(declared.value_type, given.value_type)))
    return declared


def empty_file(schema: pa.Schema) -> bytes:
    """A table without rows still needs a file, from which readers learn its columns."""
    sink = pa.BufferOutputStream()
    pq.ParquetWriter(sink, schema, **writer_options(schema)).close()
    return sink.getvalue().to_pybytes()


class PartWriter:
    """One Parquet file. Small batches are gathered into row groups and large ones are split."""

    def __init__(self, sink: pa.NativeFile, declared: pa.Schema, first: pa.Schema) -> None:
        self.rows = 0
        fields = zip(declared, first.types, strict=True)
        self._schema = pa.schema(
            [field.with_type(_stored_type(field.type, given)) for field, given in fields]
        )
        self._writer = pq.ParquetWriter(sink, self._schema, **writer_options(declared))
        self._pending: list[pa.RecordBatch] = []
        self._pending_rows = self._pending_bytes = 0

    def write(self, batch: pa.RecordBatch) -> None:
        if batch.schema != self._schema:
            batch = batch.cast(self._schema)
        self.rows += batch.num_rows
        self._pending_rows += batch.num_rows
        self._pending_bytes += batch.get_total_buffer_size()
        if self._pending_rows >= MIN_GROUP_ROWS or self._pending_bytes >= MAX_PENDING_BYTES:
            self._pending.append(batch)
            self._flush()
        else:
            # A copy, because the producer may fill the same buffers again.
            self._pending.append(batch.copy_to(pa.default_cpu_memory_manager()))

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        pending, self._pending = self._pending, []
        self._pending_rows = self._pending_bytes = 0
        if pending:
            self._writer.write_table(pa.Table.from_batches(pending), row_group_size=MAX_GROUP_ROWS)
