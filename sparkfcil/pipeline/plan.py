"""Stage 2: estimate the lattice by a survey of the search tree, and cut the search into even tasks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from sparkfcil.errors import LimitError
from sparkfcil.executors import core_count
from sparkfcil.miner.encoding import Rows
from sparkfcil.miner.root import Interval, Root
from sparkfcil.miner.search import Searcher
from sparkfcil.parcels import Parcel, Parcels, collected
from sparkfcil.pipeline.balance import (
    ENTRIES_PER_TASK,
    ESTIMATE_MARGIN,
    Split,
    digest_of,
    even_tasks,
    survey_size,
    total,
)
from sparkfcil.pipeline.encode import Encoded
from sparkfcil.pipeline.project import run_on_classes

BYTES_PER_BUCKET = 200_000_000


@dataclass(frozen=True)
class Estimate:
    closed: float
    edges: float
    items: float  # in all closed itemsets together

    @property
    def rows(self) -> float:
        """At one generator for each closed itemset, which is the least."""
        return 2 * self.closed + self.edges


@dataclass(frozen=True)
class Plan:
    tasks: list[Interval]
    buckets: int
    estimate: Estimate


def plan(encoded: Encoded, root: Root, max_rows: int, split: Split) -> Plan:
    cores = core_count(encoded.source.frame.sparkSession)
    shards = shards_of(encoded, root, split.entries_per_task)
    probes, points = survey_size(cores, len(shards))

    def survey(shard: Interval, rows: list[Rows]) -> Parcels:
        samples = Searcher(root, rows, shard).survey(probes)
        yield Parcel(0, _digest(samples, points))

    digests = [batch for _, batch, _ in collected(run_on_classes(encoded, root, shards, survey).pieces())]
    estimate = _estimate(digests)
    if estimate.rows > ESTIMATE_MARGIN * max_rows:
        raise _too_large(encoded, root, estimate, max_rows)
    tasks = even_tasks(shards, digests, cores, split)
    return Plan(tasks, split.buckets or _bucket_count(estimate, len(tasks), cores), estimate)


def shards_of(encoded: Encoded, root: Root, entries_per_task: int = ENTRIES_PER_TASK) -> list[Interval]:
    """Runs of classes whose baskets fit in one task. A single class is never divided."""
    census = encoded.census
    if census.entries <= entries_per_task or not len(root.classes):
        return [Interval.of_classes(0, len(root.classes))]
    # Long baskets lie in more classes, so a class's mean basket is longer than the database's.
    squares = sum(length * length * count for length, count in census.lengths.items())
    length_in_class = squares / sum(length * count for length, count in census.lengths.items())
    rows = root.vocabulary.freq[root.classes] * (census.rows / census.baskets)
    filled = np.cumsum(rows * min(length_in_class, len(root.classes)))
    starts = [0]
    while starts[-1] < len(filled):
        before = filled[starts[-1] - 1] if starts[-1] else 0
        starts.append(max(starts[-1] + 1, int(np.searchsorted(filled, before + entries_per_task))))
    return [Interval.of_classes(first, last) for first, last in pairwise(starts)]


def estimates_at(
    encoded: Encoded, root: Root, counts: Sequence[int], give_up_at: float
) -> dict[int, Estimate]:
    """Estimates for falling counts, none below the root's, up to the first with over `give_up_at` rows."""
    class_freq = root.vocabulary.freq[root.classes]

    def survey(shard: Interval, rows: list[Rows]) -> Parcels:
        for count in counts:
            first, last = shard.classes
            frequent = Interval.of_classes(
                min(max(first, int(np.searchsorted(class_freq, count))), last), last
            )
            searcher = Searcher(replace(root, min_count=count), rows, shard)
            digest = _digest(searcher.survey(1000, within=frequent), points=1)
            yield Parcel(0, digest.append_column("count", pa.array([count] * len(digest), pa.int64())))
            if _estimate([digest]).rows > give_up_at:
                break

    shards = shards_of(encoded, root)
    digests = [batch for _, batch, _ in collected(run_on_classes(encoded, root, shards, survey).pieces())]
    estimates = {}
    for count in counts:
        found = [digest for digest in digests if len(digest) and digest["count"][0].as_py() == count]
        estimates[count] = _estimate(found)
        if estimates[count].rows > give_up_at:
            break
    return estimates


def _digest(samples: np.ndarray, points: int) -> pa.RecordBatch:
    return digest_of(samples, points, closed=1.0, edges=samples["edges"], items=samples["length"])


def _estimate(digests: Sequence[pa.RecordBatch]) -> Estimate:
    return Estimate(*(total(digests, name) for name in ("closed", "edges", "items")))


def _bucket_count(estimate: Estimate, tasks: int, cores: int) -> int:
    held = 120 * estimate.closed + 6 * estimate.items + 4 * estimate.edges
    needed = math.ceil(held / BYTES_PER_BUCKET)
    if tasks == 1 and needed <= 1:
        return 1
    return max(2, min(tasks, cores) if needed <= min(tasks, cores) else cores * math.ceil(needed / cores))


def _too_large(encoded: Encoded, root: Root, estimate: Estimate, max_rows: int) -> LimitError:
    ladders = np.geomspace(root.min_count, root.baskets, 25), np.linspace(root.min_count, root.baskets, 25)
    counts = np.unique(np.round(ladders)).astype(np.int64)[::-1].tolist()
    # Half the limit leaves room for the estimate's error and for further generators.
    estimates = estimates_at(encoded, root, counts, give_up_at=max_rows / 2)
    count = min((count for count, at in estimates.items() if at.rows <= max_rows / 2), default=root.baskets)
    return LimitError(
        f"A count of {root.min_count:,} would give about {estimate.rows:.1e} rows, and the limit is "
        f"{max_rows:,}. --min-count {count} (a support of {100 * count / root.baskets:.3g}%) would fit. "
        "To mine it anyway, lift the limit with --max-rows."
    )
