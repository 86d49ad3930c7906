"""Scans without Spark, over baskets in two blocks."""

from collections import Counter

import numpy as np
import pyarrow as pa

from sparkfcil.baskets import block_from_lists
from sparkfcil.items import Vocabulary
from sparkfcil.miner.encoding import counted, ranked
from sparkfcil.miner.root import Root


class Database:
    def __init__(self, baskets, count, weights=None):
        lists, self.scans = pa.array(baskets), []
        block, freq = counted(block_from_lists(lists, Counter(), weights), Counter())
        vocabulary = Vocabulary.sorted(block.labels.filter(freq >= count), freq[freq >= count])
        self.root = Root(vocabulary, len(baskets) if weights is None else int(weights.sum()), count)
        halves = slice(0, len(baskets) // 2), slice(len(baskets) // 2, None)
        blocks = (
            block_from_lists(lists[h], Counter(), None if weights is None else weights[h]) for h in halves
        )
        self._blocks = [counted(block, Counter())[0] for block in blocks if len(block)]

    def blocks(self):
        root = self.root
        return [
            ranked(block, root.class_of_code[root.vocabulary.codes_of(block.labels)])
            for block in self._blocks
        ]

    def scan(self, candidates):
        counts = np.zeros(candidates.size, np.int64)
        for baskets in self.blocks():
            candidates.count(baskets, counts)
        slots = np.flatnonzero(counts >= self.root.min_count)
        self.scans.append((candidates, candidates.by_layer(slots, counts[slots])))
        return self.scans[-1][1]
