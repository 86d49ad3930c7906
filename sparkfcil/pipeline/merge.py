"""Stage 4: check each bucket, derive its generators, and give its part of every table."""

from collections.abc import Collection, Iterator

import pyarrow as pa

from sparkfcil.executors import Batches, map_batches, own_errors
from sparkfcil.limits import RowLimit
from sparkfcil.miner.bucket import Bucket
from sparkfcil.miner.folding import SingleFaces
from sparkfcil.miner.labelling import items_batch, schemas_for, table_batches
from sparkfcil.miner.root import Root
from sparkfcil.pipeline.mine import CLOSED, SINGLE_FACES, WIDE_FACES
from sparkfcil.pipeline.parcels import Flow, Parcels
from sparkfcil.pipeline.project import partition_number
from sparkfcil.results.tables import Tables


def merged(buckets: Flow, root: Root, max_rows: int) -> Tables:
    run = buckets.runner()

    def produce(batches: Batches, wanted: Collection[str]) -> Iterator[tuple[str, pa.RecordBatch]]:
        if "items" in wanted and len(root.vocabulary) and partition_number() == 0:
            yield "items", items_batch(root)
        if set(wanted) - {"items"}:
            bucket = _bucket(run(batches), root)
            yield from table_batches(bucket, root.vocabulary, wanted, RowLimit(max_rows), keep_coded=True)

    return Tables(buckets.frame, produce, schemas_for(root.vocabulary))


def row_counts(buckets: Flow, root: Root, max_rows: int) -> dict[str, int]:
    """Check every bucket and count its rows, without making them."""
    run = buckets.runner()
    schema = pa.schema(dict.fromkeys(["closed_itemsets", "generators", "edges"], pa.int64()))

    def count(batches: Batches) -> Batches:
        bucket, generators = _bucket(run(batches), root), RowLimit(max_rows)
        for columns in bucket.generators():
            generators.add(len(columns[0]))
        yield pa.record_batch([[bucket.closed_count], [generators.rows], [bucket.edge_count]], schema=schema)

    with own_errors():
        counts = map_batches(buckets.frame, count, schema).collect()
    return {name: sum(row[name] for row in counts) for name in schema.names} | {"items": len(root.vocabulary)}


def _bucket(parcels: Parcels, root: Root) -> Bucket:
    held: dict[int, list[pa.RecordBatch]] = {CLOSED: [], SINGLE_FACES: [], WIDE_FACES: []}
    for kind, batch, _ in parcels:
        held[kind].append(batch)
    # Folded faces arrive in slot order, which is quick only if the table has its final size.
    singles = SingleFaces(sum(map(len, held[CLOSED])))
    while held[SINGLE_FACES]:
        singles.add(*held[SINGLE_FACES].pop().columns)
    return Bucket(root, held[CLOSED], singles, held[WIDE_FACES])
