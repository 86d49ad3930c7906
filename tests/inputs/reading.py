"""Runs a reader to its end, and gives what it read as plain Python values."""

import pickle
from collections import Counter
from dataclasses import dataclass

import pyarrow as pa
from pyspark import cloudpickle

from sparkfcil.executors import collected_table, map_batches, own_errors
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets


@dataclass
class Read:
    baskets: Counter  # how often each set of items occurs
    tally: dict
    keyed: dict  # each key's items


def bag(text):
    """`bag("a b / c / ")` is the baskets {a, b}, {c} and an empty one."""
    return Counter(frozenset(basket.split()) for basket in text.split("/"))


def contents(blocks, tally):
    baskets, keyed = Counter(), {}
    for block in blocks:
        labels = block.labels.to_pylist()
        assert len(set(labels)) == len(labels) and None not in labels
        assert (block.offsets.dtype, block.codes.dtype, block.offsets[0]) == ("int64", "int32", 0)
        keys = None if block.keys is None else block.keys.to_pylist()
        for index in range(len(block)):
            codes = block.codes[block.offsets[index] : block.offsets[index + 1]]
            items = frozenset(labels[code] for code in codes if code >= 0)
            baskets[items] += 1 if block.weights is None else int(block.weights[index])
            if keys:
                keyed[tuple(keys[index].values())] = items
    return Read(baskets, dict(tally), keyed)


def read(spark, source, keys=False, **options):
    """Spark scans, and a shipped copy of `decode` runs here, which saves a Python stage."""
    found = read_baskets(spark, source, ReadOptions(**options), keys=keys)
    batches = collected_table(found.frame).to_batches()
    decode, tally = pickle.loads(cloudpickle.dumps(found.decode)), Counter()
    return contents(list(decode(iter(batches), tally)), tally)


def read_in_tasks(spark, source, keys=False, **options):
    """As the pipeline does it: `decode` runs once for each partition, on the executors."""
    found = read_baskets(spark, source, ReadOptions(**options), keys=keys)
    decode = found.decode

    def run(batches):
        tally = Counter()
        yield pa.record_batch({"read": [pickle.dumps((list(decode(batches, tally)), tally))]})

    with own_errors():
        rows = map_batches(found.frame, run, pa.schema([("read", pa.binary())])).collect()
    tasks = [pickle.loads(row.read) for row in rows]
    return contents([block for blocks, _ in tasks for block in blocks], sum((t for _, t in tasks), Counter()))
