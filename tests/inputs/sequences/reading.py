"""Runs a reader of sequences to its end, and gives what it read as plain Python values."""

import pickle
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from pyspark import cloudpickle

from sparkfcil.executors import own_errors
from sparkfcil.inputs.sequences.options import SequenceReadOptions
from sparkfcil.inputs.sequences.read import read_sequences


@dataclass
class Read:
    customers: list  # sorted, each as text: `a b|c` is the visit {a, b} and then {c}
    times: list  # of each one's visits
    tally: dict
    source: object = None


def contents(blocks, tally, source=None):
    found = []
    for block in blocks:
        visits, labels = block.visits, block.visits.labels.to_pylist()
        assert len(set(labels)) == len(labels) and None not in labels
        assert [each.dtype for each in (block.starts, block.times, visits.offsets)] == ["int64"] * 3
        assert visits.codes.dtype == "int32" and visits.offsets[-1] == len(visits.codes)
        assert block.starts[0] == 0 and block.starts[-1] == len(visits) == len(block.times)
        words = [
            " ".join(sorted({str(labels[code]) for code in visits.codes[first:end] if code >= 0}))
            for first, end in pairwise(visits.offsets)
        ]
        for first, end in pairwise(block.starts):
            times = block.times[first:end].tolist()
            assert times == sorted(set(times))
            found.append(("|".join(words[first:end]), times))
    found.sort()
    return Read([words for words, _ in found], [times for _, times in found], dict(tally), source)


def read(spark, source, **options):
    """Spark scans, and a shipped copy of `decode` runs here, which saves a Python stage."""
    found = read_sequences(spark, source, SequenceReadOptions(**options))
    with own_errors():
        batches = found.frame._collect_as_arrow()
    decode, tally = pickle.loads(cloudpickle.dumps(found.decode)), Counter()
    return contents(list(decode(iter(batches), tally)), tally, found)
