"""The steps of the job in one process, with no Spark between them."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa

from sparkfcil.baskets import block_from_lists
from sparkfcil.items import Vocabulary
from sparkfcil.miner.root import Interval
from sparkfcil.pipeline.balance import Split, digest_of, even_tasks
from sparkfcil.sequences.comparing import undominated
from sparkfcil.sequences.customers import CountedBlock, project
from sparkfcil.sequences.goal import EmptyRoot, Goal, simplified
from sparkfcil.sequences.searcher import Searcher
from sparkfcil.visits import VisitBlock


def block_of(customers, times=None):
    times = times or [range(len(visits)) for visits in customers]
    visits = pa.array([list(visit) for each in customers for visit in each], pa.list_(pa.string()))
    starts = np.cumsum([0, *map(len, customers)])
    flat_times = np.array([time for each in times for time in each], np.int64)
    return CountedBlock.of(VisitBlock(block_from_lists(visits, Counter()), starts, flat_times), Counter())[0]


def read_spmf(path):
    lines = [line.replace("-2", "").split("-1") for line in path.read_text().splitlines()]
    return block_of([[visit.split() for visit in visits if visit.strip()] for visits in lines])


def goal_for(block, min_count, *, kind="frequent", pattern=None, **limits):
    """The pattern may name only frequent items."""
    is_frequent = block.freq >= min_count
    vocabulary = Vocabulary.sorted(block.labels.filter(is_frequent), block.freq[is_frequent])
    root = EmptyRoot(vocabulary, len(block.starts) - 1, min_count)
    number = dict(zip(vocabulary.labels.to_pylist(), root.class_of_code.tolist(), strict=False))

    def numbered(side):
        required, barred = (tuple(number[item] for item in items) for items in (side.required, side.barred))
        return replace(side, required=required, barred=barred)

    sides = [None if side is None else numbered(side) for side in simplified(pattern)]
    return Goal(root=root, kind=kind, pattern=sides, **limits)


def searcher(block, goal, interval=None):
    interval = interval or Interval.of_classes(0, len(goal.root.classes))
    return Searcher(goal, list(project(block, goal, [interval.classes])), interval)


def batches(block, goal, tasks=1):
    intervals = [Interval.of_classes(0, len(goal.root.classes))]
    if tasks > 1:
        digest = digest_of(searcher(block, goal).survey(50), 64)
        intervals = even_tasks(intervals, [digest], 2, Split(tasks=tasks))
    found = [batch for interval in intervals for batch in searcher(block, goal, interval).found()]
    return list(undominated(goal, ((batch, True) for batch in found))) if goal.needs_comparing else found


def mine(customers, min_count, *, times=None, tasks=1, **wanted):
    """Takes and gives what the oracle's `mine` does."""
    block = block_of(customers, times)
    goal = goal_for(block, min_count, **wanted)
    labels = goal.root.vocabulary.labels.to_pylist()
    rows = [row for batch in batches(block, goal, tasks) for row in batch.to_pylist()]
    found = {tuple(tuple(labels[code] for code in codes) for codes in r["sequence"]): r["freq"] for r in rows}
    assert len(found) == len(rows)
    return found
