"""The size of a lattice, as surveys estimate it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.executors import Batches
from sparkfcil.inputs.source import BasketSource
from sparkfcil.miner.encoding import Rows
from sparkfcil.miner.root import Interval, Root, Top
from sparkfcil.miner.search import Searcher
from sparkfcil.parcels import Parcel, Parcels, collected, unpacked
from sparkfcil.pipeline.balance import ENTRIES_PER_TASK, Part, digest_of, total
from sparkfcil.pipeline.encode import Encoded, block_of, encoding
from sparkfcil.pipeline.project import Sharded
from sparkfcil.pipeline.shards import fits_one_task

LEAST_SAMPLED_COUNT = 10  # below it, a sample of baskets says little


@dataclass(frozen=True)
class Estimate:
    closed: float
    edges: float
    items: float  # in all closed itemsets together

    @classmethod
    def of(cls, digests: Sequence[pa.RecordBatch], trunk: Sequence[Top] = ()) -> "Estimate":
        return cls(
            total(digests, "closed") + len(trunk),
            total(digests, "edges") + sum(top.earlier + top.heavy for top in trunk),
            total(digests, "items") + sum(len(top.items) for top in trunk),
        )

    @property
    def rows(self) -> float:
        """At one generator for each closed itemset, which is the least."""
        return 2 * self.closed + self.edges


def lattice_digest(samples: np.ndarray, points: int) -> pa.RecordBatch:
    return digest_of(samples, points, closed=1.0, edges=samples["edges"], items=samples["length"])


def estimates_at(
    encoded: Encoded, root: Root, counts: Sequence[int], give_up_at: float, entries: int = ENTRIES_PER_TASK
) -> dict[int, Estimate]:
    """Estimates for falling counts, none below the root's, up to the first with over `give_up_at` rows.

    A database of over `entries` items is sampled, and counts that are too low for the sample are left out.
    """
    if fits_one_task(encoded, root, entries):
        return _surveyed(encoded, root, counts, give_up_at)
    with encoding(_sample_of(encoded, entries / encoded.census.entries)) as sample:
        least = LEAST_SAMPLED_COUNT * sample.census.baskets / sample.census.rows
        scaled = {count: math.ceil(count * sample.census.baskets / root.baskets) for count in counts}
        usable = sorted({count for count in scaled.values() if count >= least}, reverse=True)
        found = _surveyed(sample, sample.root(usable[-1]), usable, give_up_at) if usable else {}
    return {count: found[scaled[count]] for count in counts if scaled[count] in found}


def _surveyed(encoded: Encoded, root: Root, counts: Sequence[int], give_up_at: float) -> dict[int, Estimate]:
    def survey(everything: Interval, rows: list[Rows]) -> Parcels:
        searcher = Searcher(root, rows, everything)
        for count in counts:
            frequent = Interval.of_classes(
                int(np.searchsorted(root.top.class_freq, count)), len(root.classes)
            )
            searcher.state["min_count"] = min(count, root.baskets)
            digest = lattice_digest(searcher.survey(1000, within=frequent), points=1)
            yield Parcel(0, digest)
            if Estimate.of([digest]).rows > give_up_at:
                break

    whole = Interval.of_classes(0, len(root.classes))
    surveys = Sharded(root, [root.top], [whole], encoded.blocks).run([[Part(0, 0, whole)]], survey)
    estimates = (Estimate.of([parcel.batch]) for parcel in collected(surveys.pieces()))
    return dict(zip(counts, estimates, strict=False))


def _sample_of(encoded: Encoded, share: float) -> BasketSource:
    def decode(batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
        for block, freq in map(block_of, unpacked(batches)):
            kept = np.random.default_rng(freq[:8]).random(len(block)) < share
            lengths, weights = np.diff(block.offsets), None if block.weights is None else block.weights[kept]
            codes = block.codes[np.repeat(kept, lengths)]
            yield BasketBlock(np.append(0, np.cumsum(lengths[kept])), codes, block.labels, weights)

    return BasketSource(encoded.blocks.frame, decode, encoded.source.item_type)
