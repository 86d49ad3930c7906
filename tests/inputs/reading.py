"""Runs a reader to its end, and gives what it read as plain Python values."""

from collections import Counter
from dataclasses import dataclass

from sparkfcil.executors import own_errors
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
    """Spark scans, and `decode` runs here on all the partitions' rows, which saves a Python stage."""
    found = read_baskets(spark, source, ReadOptions(**options), keys=keys)
    with own_errors():
        batches = found.frame._collect_as_arrow()
    tally = Counter()
    return contents(list(found.decode(iter(batches), tally)), tally)
