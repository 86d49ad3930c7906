"""Cutting a depth-first search into tasks of equal work, from a survey of its tree.

A survey gives weighted samples of the nodes in depth-first order. Each has a `weight`, the nodes that it
stands for; its `work`, in about nanoseconds; and its `path` of branch numbers, padded with -1.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sparkfcil.kernels.lattice.stack import MAX_PREFIX_DEPTH
from sparkfcil.miner.root import Interval

ENTRIES_PER_TASK = 40_000_000
LEAST_TASK_WORK, MOST_TASK_WORK = 2e8, 2e10
# An estimate may be off by this much, so nearer to a limit the true counts decide.
ESTIMATE_MARGIN = 1.5


@dataclass(frozen=True)
class Split:
    """Overrides the planner's choices. The result is the same for every split."""

    tasks: int | None = None
    buckets: int | None = None
    prefix_depth: int = MAX_PREFIX_DEPTH
    entries_per_task: int = ENTRIES_PER_TASK


class Part(NamedTuple):
    """A piece of a shard's search."""

    work: float
    shard: int
    interval: Interval


class SurveySize(NamedTuple):
    """For each shard: the random descents to take, and the rows of its digest."""

    probes: int
    points: int


def survey_size(cores: int, shards: int) -> SurveySize:
    return SurveySize(max(200, max(2000, 200 * cores) // shards), max(64, 32 * cores // shards))


def digest_of(samples: np.ndarray, points: int, **amounts: np.ndarray | float) -> pa.RecordBatch:
    """Samples summed into at most `points` runs of about equal work, each with the path that it starts at.

    Each of `amounts`, given for a sample, becomes a column of estimated sums.
    """
    weight = samples["weight"]
    work = weight * samples["work"]
    runs = np.floor((np.cumsum(work) - work) * (points / max(work.sum(), 1)))
    starts = np.flatnonzero(np.diff(runs, prepend=-1))
    sums = {"work": work} | {name: weight * amount for name, amount in amounts.items()}
    path = pa.FixedSizeListArray.from_arrays(samples["path"][starts].ravel(), samples["path"].shape[1])
    return pa.record_batch(
        {name: np.add.reduceat(values, starts) for name, values in sums.items()} | {"path": path}
    )


def total(digests: Sequence[pa.RecordBatch], name: str) -> float:
    return sum(float(digest[name].to_numpy().sum()) for digest in digests)


def task_count(digests: Sequence[pa.RecordBatch], cores: int, split: Split) -> int:
    work = total(digests, "work")
    waves = math.ceil(work / (cores * MOST_TASK_WORK))
    return split.tasks or max(1, min(cores * waves, int(work / LEAST_TASK_WORK)))


def even_parts(
    shards: Sequence[Interval], digests: Sequence[pa.RecordBatch], count: int, split: Split
) -> list[Part]:
    """Every shard cut by its digest, into about `count` parts in all. The heaviest come first."""
    works, parts = [total([digest], "work") for digest in digests], []
    whole = sum(works)
    for number, (shard, digest, work) in enumerate(zip(shards, digests, works, strict=True)):
        intervals = cut(shard, digest, round(count * work / whole) if work else 1, split.prefix_depth)
        parts += [Part(work / len(intervals), number, interval) for interval in intervals]
    return sorted(parts, key=lambda part: -part.work)


def even_tasks(
    shards: Sequence[Interval], digests: Sequence[pa.RecordBatch], cores: int, split: Split
) -> list[Interval]:
    return [part.interval for part in even_parts(shards, digests, task_count(digests, cores, split), split)]


def cut(shard: Interval, digest: pa.RecordBatch, parts: int, prefix_depth: int) -> list[Interval]:
    """Intervals of about equal work. A cut may fall deep inside a heavy class."""
    work = digest["work"].to_numpy()
    before = np.cumsum(work) - work
    chosen = np.searchsorted(before, np.arange(1, parts) * work.sum() / max(parts, 1))
    paths = digest["path"].take(chosen[chosen < len(work)]).to_pylist()
    cuts = {tuple(branch for branch in path[:prefix_depth] if branch >= 0) for path in paths}
    inner = sorted(path for path in cuts if shard.start < path < shard.stop)
    edges = [shard.start, *inner, shard.stop]
    return [replace(shard, start=start, stop=stop) for start, stop in pairwise(edges)]
