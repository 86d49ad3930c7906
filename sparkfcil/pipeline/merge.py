"""Stage 4: check each bucket, derive its generators, and give its part of every table."""

from collections.abc import Collection, Iterator

import pyarrow as pa

from sparkfcil.executors import Batches, map_batches, own_errors
from sparkfcil.limits import RowLimit
from sparkfcil.miner.bucket import Bucket
from sparkfcil.miner.folding import SingleFaces
from sparkfcil.miner.labelling import schemas_for, table_batches
from sparkfcil.miner.root import Root
from sparkfcil.parcels import Flow, Parcels
from sparkfcil.pipeline.highlights import note_on
from sparkfcil.pipeline.mine import CLOSED, ITEMS, SINGLE_FACES, WIDE_FACES
from sparkfcil.results.tables import NOTES, Tables

_COUNTED = ("closed_itemsets", "generators", "edges")


def merged(buckets: Flow, root: Root, max_rows: int) -> Tables:
    run = buckets.runner()

    def produce(batches: Batches, wanted: Collection[str]) -> Iterator[tuple[str, pa.RecordBatch]]:
        held = _by_kind(run(batches))
        if "items" in wanted:
            yield from (("items", batch) for batch in held[ITEMS] if len(batch))
        if NOTES in wanted:
            yield NOTES, pa.record_batch({"note": [note_on(held[CLOSED], root.vocabulary)]})
        if set(wanted) & set(_COUNTED):
            bucket = _bucket(held, root)
            yield from table_batches(bucket, root.vocabulary, wanted, RowLimit(max_rows), keep_coded=True)

    return Tables(buckets.frame, produce, schemas_for(root.vocabulary), has_notes=True)


def bucket_of(parcels: Parcels, root: Root) -> Bucket:
    return _bucket(_by_kind(parcels), root)


def checked(buckets: Flow, root: Root, max_rows: int) -> tuple[dict[str, int], list[str]]:
    """Check every bucket without making its rows. Returns the tables' row counts and the notes."""
    run = buckets.runner()
    schema = pa.schema(dict.fromkeys(_COUNTED, pa.int64()) | {"note": pa.string()})

    def count(batches: Batches) -> Batches:
        held = _by_kind(run(batches))
        bucket, generators = _bucket(held, root), RowLimit(max_rows)
        for columns in bucket.generators():
            generators.add(len(columns[0]))
        values = (
            bucket.closed_count,
            generators.rows,
            bucket.edge_count,
            note_on(held[CLOSED], root.vocabulary),
        )
        yield pa.record_batch([[value] for value in values], schema=schema)

    with own_errors():
        reports = map_batches(buckets.frame, count, schema).collect()
    rows = {name: sum(report[name] for report in reports) for name in _COUNTED}
    return rows | {"items": len(root.vocabulary)}, [report.note for report in reports]


def _by_kind(parcels: Parcels) -> dict[int, list[pa.RecordBatch]]:
    held: dict[int, list[pa.RecordBatch]] = {CLOSED: [], SINGLE_FACES: [], WIDE_FACES: [], ITEMS: []}
    for kind, batch, _ in parcels:
        held[kind].append(batch)
    return held


def _bucket(held: dict[int, list[pa.RecordBatch]], root: Root) -> Bucket:
    # Folded faces arrive in slot order, which is quick only if the table has its final size.
    singles = SingleFaces(sum(map(len, held[CLOSED])))
    while held[SINGLE_FACES]:
        singles.add(*held[SINGLE_FACES].pop().columns)
    return Bucket(root, held[CLOSED], singles, held[WIDE_FACES])
