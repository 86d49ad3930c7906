"""CSV and TSV files as a table, in which every column is text."""

import json
from collections.abc import Iterator, Sequence

import pyarrow as pa
from pyspark.sql import functions as F

from sparkfcil.baskets import Tally
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches, map_batches
from sparkfcil.inputs.tables import Columns, Scan, chunks, matches, removal_mark, size_of, without_removed
from sparkfcil.inputs.text.columns import ColumnReader
from sparkfcil.inputs.text.head import Head
from sparkfcil.inputs.text.header import find_header
from sparkfcil.inputs.where import condition, names_in


class DelimitedTable:
    """`named` are the columns that options name. With `every_column`, the layout uses all the others."""

    def __init__(self, head: Head, named: Sequence[str], *, every_column: bool = False) -> None:
        self.label = head.files.label
        self.partition_columns = head.files.partition_columns
        self._has_header = head.options.header is not False
        named = [name for name in named if not matches(self.partition_columns, name)]
        self.head, self._header = find_header(head, named if self._has_header else [])
        if not self._has_header:
            self._header = [str(position + 1) for position in range(len(self._header))]
        if every_column and len(self._header) == 1 and not head.dialect.separator:
            raise InputError(f"{head.name} seems to have one column:{head.shown()}Add --separator.")
        self._every_column = every_column
        items = head.options.item or head.options.items_col
        self._labelled = every_column or (items is not None and not matches([self._header[0], "1"], items))
        self._partitions = [
            at for at, name in enumerate(self.partition_columns) if not matches(self._header, name)
        ]
        self.names = self._header + [self.partition_columns[at] for at in self._partitions]

    def type_of(self, position: int) -> pa.DataType:
        return pa.string()

    def is_array(self, position: int) -> bool:
        return False

    def size(self) -> int | None:
        return size_of(self.head.files.listing)

    def scan(self, positions: Sequence[int], where: str | None) -> Scan:
        tested = sorted({at for name in names_in(where or "") if name for at in matches(self.names, name)})
        frame, lines = self.head.scan()
        reader = ColumnReader(
            lines=lines,
            dialect=self.head.dialect,
            header=self._header,
            has_header=self._has_header,
            labelled=self._labelled,
            partitions=self._partitions,
            positions=[*positions, *(at for at in tested if at not in positions)],
            every_column=self._every_column,
        )
        if where is None:
            return Scan(frame, reader.read)
        # Only Spark can evaluate the condition, so the cells go back to it, and the tally in a last row.
        names = [f"__{index}" for index in range(len(reader.positions))]
        schema = pa.schema([(name, pa.string()) for name in [*names, "__tally"]])

        def parse(batches: Batches) -> Batches:
            tally = Tally()
            for columns in reader.read(batches, tally):
                yield pa.record_batch([*columns, pa.nulls(len(columns[0]), pa.string())], schema=schema)
            yield pa.RecordBatch.from_pylist([{"__tally": json.dumps(tally)}], schema)

        cells = [F.col(names[reader.positions.index(at)]).alias(self.names[at]) for at in tested]
        parsed = map_batches(frame, parse, schema).select("*", *cells)
        keep = F.when(F.col("__tally").isNull(), condition(parsed, where, self.names)).otherwise(True)
        return Scan(parsed.select(*names[: len(positions)], "__tally", removal_mark(keep)), _read_filtered)


def _read_filtered(batches: Batches, tally: Tally) -> Iterator[Columns]:
    for chunk in chunks(batches):
        for counts in chunk["__tally"].drop_null().to_pylist():
            tally.update(json.loads(counts))
        chunk = without_removed(chunk.filter(chunk["__tally"].is_null()), tally)
        if chunk.num_rows:
            yield [column.combine_chunks().cast(pa.string()) for column in chunk.columns[:-2]]
