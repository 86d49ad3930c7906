"""Counting where the data lies: every task adds its blocks to counters, and only the counters travel."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa

from sparkfcil.counting.candidates import Candidates, Counted
from sparkfcil.executors import core_count
from sparkfcil.kernels.counting.baskets import Baskets
from sparkfcil.miner.arrays import narrowed
from sparkfcil.miner.encoding import ranked
from sparkfcil.miner.root import Root
from sparkfcil.parcels import Flow, Parcel, Parcels, collected
from sparkfcil.pipeline.encode import Encoded, block_of

# A task takes many blocks, because what it sends on does not grow with them.
LEAST_ENTRIES, MOST_ENTRIES = 2_000_000, 500_000_000
COUNTERS_PER_TASK = 4_000_000


class Scanner:
    """Scans of the encoded baskets. `codes` are the items to keep, in the order of their ranks."""

    def __init__(self, encoded: Encoded, root: Root, codes: np.ndarray) -> None:
        self._root, self._codes = root, codes
        frame, entries = encoded.blocks.frame, encoded.census.entries
        cores = core_count(frame.sparkSession)
        self._tasks = max(1, min(entries // LEAST_ENTRIES, cores * math.ceil(entries / cores / MOST_ENTRIES)))
        self._blocks = Flow(frame.coalesce(self._tasks))

    def through(self, step: Callable[[Iterator[Baskets], list[int]], Parcels]) -> Flow:
        """`step` gets a task's blocks, and a list that fills with their checksums."""
        root, rank_of_code = self._root, np.full(len(self._root.vocabulary) + 1, -1, np.int32)
        rank_of_code[self._codes] = np.arange(len(self._codes))

        def run(parcels: Parcels) -> Parcels:
            def blocks() -> Iterator[Baskets]:
                for block, freq in map(block_of, parcels):
                    codes = root.vocabulary.codes_of(block.labels)
                    ranks = rank_of_code[codes]
                    checksums.append(root.checksum(codes[ranks >= 0], freq[ranks >= 0]))
                    yield ranked(block, ranks)

            checksums: list[int] = []
            return step(blocks(), checksums)

        return self._blocks.then(run)

    def frequent_counters(self, size: int, count: Callable[[Baskets, np.ndarray], None]) -> Flow:
        """Parcels of `slot` and `freq`, for the counters that reach the root's count."""
        root, codes = self._root, self._codes
        summers = 1 if self._tasks == 1 else min(size, math.ceil(size * self._tasks / COUNTERS_PER_TASK / 8))
        cuts = [size * number // summers for number in range(summers + 1)]

        def add_blocks(blocks: Iterator[Baskets], checksums: list[int]) -> Parcels:
            counts = np.zeros(size, np.int64)
            for baskets in blocks:
                count(baskets, counts)
            for to, (start, stop) in enumerate(pairwise(cuts)):
                about = {"start": str(start), "checksum": str(sum(checksums))}
                part = narrowed(counts[start:stop], counts[start:stop].max())
                yield Parcel(0, pa.record_batch({"counts": part}, metadata=about), to)

        def add_tasks(parcels: Parcels) -> Parcels:
            checksums: list[int] = []
            sums = np.zeros(0, np.int64)
            for _, batch, _ in parcels:
                sums = sums if checksums else np.zeros(len(batch), np.int64)
                np.add(sums, batch["counts"].to_numpy(), out=sums, casting="unsafe", dtype=np.int64)
                start = int(batch.schema.metadata[b"start"])
                checksums.append(int(batch.schema.metadata[b"checksum"]))
            root.verify(codes, root.vocabulary.freq[codes], checksums)
            slots = np.flatnonzero(sums >= root.min_count)
            yield Parcel(0, pa.record_batch({"slot": start + slots, "freq": sums[slots]}))

        counts = self.through(add_blocks)
        return (counts if self._tasks == 1 else counts.dealt(summers)).then(add_tasks)

    def scan(self, candidates: Candidates) -> list[Counted]:
        counters = self.frequent_counters(candidates.size, candidates.count)
        return candidates.by_layer(*slots_in(collected(counters.pieces())))


def slots_in(parcels: list[Parcel]) -> tuple[np.ndarray, np.ndarray]:
    """The rising slots of `frequent_counters`, and their freq."""
    table = pa.Table.from_batches([parcel.batch for parcel in parcels]).sort_by("slot")
    return table["slot"].to_numpy(), table["freq"].to_numpy()
