"""Cutting a depth-first search into tasks of equal work, from a survey of its tree.

A survey gives weighted samples of the nodes in depth-first order. Each has a `weight`, the nodes that it
stands for; its `work`, in about nanoseconds; and its `path` of branch numbers, padded with -1.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sparkfcil.kernels.lattice.stack import MAX_PREFIX_DEPTH
from sparkfcil.miner.root import Interval

ENTRIES_PER_TASK = 40_000_000
LEAST_TASK_WORK, MOST_TASK_WORK = 2e8, 2e10
LEAST_SPARE_WORK = 4e6  # once a search is split, a core that would idle takes even this little
MANY_TASKS, SMALL_TASK = 16, 0.4
MOST_PROBES, PIECE_PROBES = 4000, 200  # in one survey of a shard, and of a piece of it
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


def even_samples(
    survey: Callable[..., np.ndarray], interval: Interval, probes: int, grain: float | None = None
) -> np.ndarray:
    """About `probes` descents of `survey(probes, within=…)`, spread in proportion to the work.

    One survey may badly undersample a region, so many probes are spent piece by piece, and a piece that
    proves heavier than a `grain` of work is divided again.
    """
    if grain is None and probes <= MOST_PROBES:
        return survey(probes, within=interval)
    samples = survey(PIECE_PROBES if grain else MOST_PROBES, within=interval)
    digest = digest_of(samples, PIECE_PROBES)
    grain = grain or total([digest], "work") * PIECE_PROBES / probes
    shares = [1.0] * min(int(total([digest], "work") / grain / 1.5), 32)
    pieces = [piece for _, piece in cut(interval, digest, shares, MAX_PREFIX_DEPTH)]
    if len(pieces) == 1:
        return samples
    first, *later = (even_samples(survey, piece, probes, grain) for piece in pieces)
    return np.concatenate([first, *map(_from_start, later, pieces[1:])])


def _from_start(samples: np.ndarray, interval: Interval) -> np.ndarray:
    """Without the nodes on the way to the interval's start, which belong to an earlier one."""
    paths = samples["path"][:, : len(interval.start)]
    return samples[~(((paths == interval.start) | (paths < 0)).all(axis=1) & (paths[:, -1] < 0))]


def total(digests: Sequence[pa.RecordBatch], name: str) -> float:
    return sum(float(digest[name].to_numpy().sum()) for digest in digests)


def task_shares(digests: Sequence[pa.RecordBatch], cores: int, split: Split) -> list[float]:
    """The relative work of each task.

    Among many cores some estimate is sure to be far off, so there small tasks follow the large ones.
    """
    work = total(digests, "work")
    if split.tasks or work < 2 * LEAST_TASK_WORK:
        return [1.0] * (split.tasks or 1)
    count = min(cores * math.ceil(work / (cores * MOST_TASK_WORK)), int(work / LEAST_SPARE_WORK))
    return [1.0, SMALL_TASK] * count if count >= MANY_TASKS else [1.0] * count


def even_parts(
    shards: Sequence[Interval], digests: Sequence[pa.RecordBatch], shares: Sequence[float], split: Split
) -> list[Part]:
    """Every shard cut by its digest, into about one part for each share. The heaviest come first."""
    whole, parts = total(digests, "work"), []
    for number, (shard, digest) in enumerate(zip(shards, digests, strict=True)):
        count = round(len(shares) * total([digest], "work") / max(whole, 1))
        parts += [
            Part(work, number, piece)
            for work, piece in cut(shard, digest, shares[:count], split.prefix_depth)
        ]
    return sorted(parts, key=lambda part: -part.work)


def even_tasks(
    shards: Sequence[Interval], digests: Sequence[pa.RecordBatch], cores: int, split: Split
) -> list[Interval]:
    return [part.interval for part in even_parts(shards, digests, task_shares(digests, cores, split), split)]


def cut(
    shard: Interval, digest: pa.RecordBatch, shares: Sequence[float], prefix_depth: int
) -> list[tuple[float, Interval]]:
    """Intervals with about these shares of the work, and their work. A cut may fall deep inside a class."""
    work = digest["work"].to_numpy()
    middles = np.cumsum(work) - work / 2
    chosen = np.searchsorted(middles, np.cumsum(shares)[:-1] * work.sum() / (sum(shares) or 1))
    chosen = chosen[chosen < len(work)]
    paths = (
        tuple(b for b in path[:prefix_depth] if b >= 0) for path in digest["path"].take(chosen).to_pylist()
    )
    inner = {
        path: before
        for path, before in zip(paths, (middles - work / 2)[chosen].tolist(), strict=True)
        if shard.start < path < shard.stop
    }
    ends = [(shard.start, 0.0), *sorted(inner.items()), (shard.stop, float(work.sum()))]
    return [
        (after - before, replace(shard, start=start, stop=stop))
        for (start, before), (stop, after) in pairwise(ends)
    ]
