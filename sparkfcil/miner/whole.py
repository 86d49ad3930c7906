"""A whole database as one task and one bucket."""

from collections import Counter

import numpy as np
import pyarrow as pa

from sparkfcil.baskets import BasketBlock, block_from_lists
from sparkfcil.errors import InputError
from sparkfcil.items import Vocabulary
from sparkfcil.limits import RowLimit
from sparkfcil.miner.bucket import Bucket
from sparkfcil.miner.encoding import counted, project
from sparkfcil.miner.folding import SingleFaces
from sparkfcil.miner.root import Interval, Root
from sparkfcil.miner.search import Searcher
from sparkfcil.thresholds import Threshold


def whole_search(lists: pa.Array, threshold: Threshold, kind: type[Searcher] = Searcher) -> Searcher:
    block, freq = counted(block_from_lists(lists, Counter()), Counter())
    if not len(block):
        raise InputError("There are no baskets to mine.")
    count = threshold.count_among(len(block))
    root = Root(Vocabulary.sorted(block.labels.filter(freq >= count), freq[freq >= count]), len(block), count)
    return search_of(block, freq, root, kind)


def search_of(block: BasketBlock, freq: np.ndarray, root: Root, kind: type[Searcher] = Searcher) -> Searcher:
    """The block is `counted`, and holds all of the root's baskets."""
    everything = Interval.of_classes(0, len(root.classes))
    return kind(root, list(project(block, freq, root, [everything.classes])), everything)


def whole_bucket(searcher: Searcher, max_rows: int) -> Bucket:
    closed, singles, wide, limit = [], SingleFaces(), [], RowLimit(max_rows)
    for found in searcher.found():
        limit.add(found.rows)
        closed.append(found.closed)
        singles.add(found.single_targets, found.single_faces)
        wide.append(found.wide)
    return Bucket(searcher.root, closed, singles, wide)
