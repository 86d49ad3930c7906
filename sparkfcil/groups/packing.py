"""Which groups get a job of their own, and how the others share tasks. Work is in about nanoseconds."""

import heapq
import math
from dataclasses import dataclass

import numpy as np

from sparkfcil.pipeline.balance import LEAST_TASK_WORK, MOST_TASK_WORK

JOB_WORK = 2e9  # what a job of its own costs a group, however many cores there are
NO_TASK = -1


@dataclass(frozen=True)
class Packing:
    task_of: np.ndarray  # by group; NO_TASK for a heavy one
    tasks: int

    @property
    def heavy(self) -> list[int]:
        return np.flatnonzero(self.task_of == NO_TASK).tolist()

    def longest(self, work: np.ndarray, cores: int) -> float:
        """About how long the tasks take."""
        light = self.task_of != NO_TASK
        loads = np.bincount(self.task_of[light], work[light], minlength=1)
        return max(loads.max(), loads.sum() / cores)

    def without(self, is_heavy: np.ndarray) -> "Packing":
        return Packing(np.where(is_heavy, NO_TASK, self.task_of), self.tasks)


def worth_a_job(work: np.ndarray, too_large: np.ndarray, cores: int) -> np.ndarray:
    """The groups that are `too_large`, and as many of the slowest as end the whole soonest.

    A job uses all cores but runs alone, so a thousand equally slow groups are better off in tasks.
    """
    order = np.flatnonzero(~too_large)
    order = order[np.argsort(-work[order], kind="stable")]
    slowest = np.append(work[order], 0)
    taken = np.cumsum(slowest) - slowest
    in_jobs = np.arange(len(slowest)) * JOB_WORK + taken / cores
    in_tasks = np.maximum(slowest, (taken[-1] - taken) / cores)
    is_heavy = too_large.copy()
    is_heavy[order[: np.argmin(in_jobs + in_tasks)]] = True
    return is_heavy


def packed_groups(
    work: np.ndarray, sizes: np.ndarray, is_heavy: np.ndarray, *, budget: int, cores: int, tasks: int | None
) -> Packing:
    """The slowest group first, each to the idlest task. No task's `sizes` add up to more than `budget`."""
    light = np.flatnonzero(~is_heavy)
    total, size = float(work[light].sum()), int(sizes[light].sum())
    waves = math.ceil(max(total / MOST_TASK_WORK, 1.25 * size / budget) / cores)
    count = max(1, min(len(light), tasks or min(cores * waves, int(total / LEAST_TASK_WORK))))
    idlest = [(0.0, task, 0) for task in range(count)]
    task_of, order = np.full(len(work), NO_TASK, np.int32), light[np.argsort(-work[light], kind="stable")]
    for group, cost, size in zip(order.tolist(), work[order].tolist(), sizes[order].tolist(), strict=True):
        while idlest and idlest[0][2] + size > budget:
            heapq.heappop(idlest)
        if not idlest:
            idlest, count = [(0.0, count, 0)], count + 1
        load, task_of[group], held = idlest[0]
        heapq.heapreplace(idlest, (load + cost, idlest[0][1], held + size))
    return Packing(task_of, count)
