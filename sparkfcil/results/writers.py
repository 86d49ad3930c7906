"""The two ways to write tables: pyarrow in the producing task, and Spark's own writer."""

from contextlib import ExitStack, closing

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sparkfcil.executors import Batches, map_batches, own_errors
from sparkfcil.results.manifest import WrittenTable, data_files
from sparkfcil.results.parquet import PartWriter, empty_file
from sparkfcil.results.reach import ArrowFolder
from sparkfcil.results.store import Store
from sparkfcil.results.tables import NOTES, Tables

_REPORT = pa.schema(
    [("table", pa.string()), ("file", pa.string()), ("rows", pa.int64()), ("note", pa.string())]
)


def write_with_arrow(
    tables: Tables, store: Store, folder: str, target: ArrowFolder, run: str
) -> tuple[dict[str, WrittenTable], list[str]]:
    """All tables, and their notes, in one job. `target` is `folder` in pyarrow's terms.

    Each attempt at a task writes files of its own name and reports them. Spark passes on one report for
    each partition, so the files of failed and speculative attempts are those that are not listed.
    """
    produce, schemas = tables.produce, tables.schemas
    wanted = [*schemas, NOTES] if tables.has_notes else list(schemas)

    def write_partition(batches: Batches) -> Batches:
        task = TaskContext.get()
        assert task is not None
        file = f"part-{task.partitionId():05}-{run}-{task.taskAttemptId()}.parquet"
        system = target.filesystem()
        parts: dict[str, PartWriter] = {}
        report = []
        with ExitStack() as opened:
            for name, batch in produce(batches, wanted):
                if name == NOTES:
                    report += batch.to_pylist()
                    continue
                if name not in parts:
                    sink = opened.enter_context(system.open_output_stream(f"{target.path}/{name}/{file}"))
                    parts[name] = opened.enter_context(closing(PartWriter(sink, schemas[name], batch.schema)))
                parts[name].write(batch)
        report += [{"table": name, "file": file, "rows": part.rows} for name, part in parts.items()]
        yield pa.RecordBatch.from_pylist(report, _REPORT)

    for name in schemas:
        store.make_folder(f"{folder}/{name}")
    with own_errors():
        reports = map_batches(tables.frame, write_partition, _REPORT).collect()
    written = {}
    for name, schema in schemas.items():
        rows_by_file = {report.file: report.rows for report in reports if report.table == name}
        if not rows_by_file:
            rows_by_file = {f"part-00000-{run}.parquet": 0}
            store.write(f"{folder}/{name}/part-00000-{run}.parquet", empty_file(schema))
        columns = from_arrow_schema(schema).jsonValue()
        written[name] = WrittenTable(columns, sum(rows_by_file.values()), sorted(rows_by_file))
    return written, [report.note for report in reports if report.note is not None]


def write_with_spark(frame: DataFrame, store: Store, folder: str) -> WrittenTable:
    """One table. Spark's commit protocol keeps one attempt at each task."""
    seen = Observation()
    writer = frame.observe(seen, F.count(F.lit(1)).alias("rows")).write
    with own_errors():
        # Only the whole result is marked as complete.
        writer.option("mapreduce.fileoutputcommitter.marksuccessfuljobs", "false").parquet(store.uri(folder))
    return WrittenTable(frame.schema.jsonValue(), seen.get["rows"], data_files(store, folder))
