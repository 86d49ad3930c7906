"""From a merged bucket to result batches: items get their labels, and rows count against the limit."""

from collections.abc import Collection, Iterator

import pyarrow as pa

from sparkfcil.items import Vocabulary
from sparkfcil.limits import RowLimit
from sparkfcil.miner.arrays import taken
from sparkfcil.miner.bucket import Bucket
from sparkfcil.miner.root import Root
from sparkfcil.results.schemas import lattice_schemas


def schemas_for(vocabulary: Vocabulary) -> dict[str, pa.Schema]:
    return lattice_schemas(vocabulary.labels.type, named=vocabulary.names is not None)


def labelled(codes: pa.ListArray, labels: pa.Array, keep_coded: bool) -> pa.ListArray:
    if keep_coded and labels.type == pa.string():
        values = pa.DictionaryArray.from_arrays(codes.values, labels, safe=False)
    else:
        values = taken(labels, codes.values)
    return pa.ListArray.from_arrays(codes.offsets, values, pa.list_(pa.field("element", values.type)))


def table_batches(
    bucket: Bucket, vocabulary: Vocabulary, wanted: Collection[str], limit: RowLimit, keep_coded: bool
) -> Iterator[tuple[str, pa.RecordBatch]]:
    """With `keep_coded`, strings stay dictionary-coded, which is how Parquet will store them."""
    schemas = schemas_for(vocabulary)
    sources = {
        "closed_itemsets": bucket.closed_itemsets,
        "generators": bucket.generators,
        "edges": bucket.edges,
    }
    for name, source in sources.items():
        for columns in source() if name in wanted else ():
            limit.add(len(columns[0]))
            if name != "edges":
                codes = columns[1]
                columns[1] = labelled(codes, vocabulary.labels, keep_coded)
                if vocabulary.names is not None:
                    columns.append(labelled(codes, vocabulary.names, keep_coded=False))
            yield name, pa.record_batch(columns, names=schemas[name].names)


def items_batch(root: Root) -> pa.RecordBatch:
    vocabulary = root.vocabulary
    names = [] if vocabulary.names is None else [vocabulary.names]
    columns = [vocabulary.labels, vocabulary.freq, vocabulary.freq / root.baskets, *names]
    return pa.record_batch(columns, schema=schemas_for(vocabulary)["items"])
