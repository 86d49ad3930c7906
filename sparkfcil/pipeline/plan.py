"""Stage 2: estimate the lattice by a survey of the search tree, and cut the search into even tasks."""

import math
from dataclasses import dataclass

import numpy as np

from sparkfcil.errors import LimitError
from sparkfcil.executors import core_count
from sparkfcil.miner.root import Root
from sparkfcil.miner.search import Searcher
from sparkfcil.pipeline.balance import ESTIMATE_MARGIN, Part, Split
from sparkfcil.pipeline.encode import Encoded
from sparkfcil.pipeline.estimates import Estimate, estimates_at, lattice_digest
from sparkfcil.pipeline.project import Sharded
from sparkfcil.pipeline.shards import sharded

BYTES_PER_BUCKET = 200_000_000


@dataclass(frozen=True)
class Plan:
    database: Sharded
    tasks: list[list[Part]]
    buckets: int
    estimate: Estimate


def plan(encoded: Encoded, root: Root, max_rows: int, split: Split) -> Plan:
    database = sharded(encoded, root, split.entries_per_task)
    digests = database.digests(Searcher, lattice_digest)
    estimate = Estimate.of(digests, database.tops[1:])
    if estimate.rows > ESTIMATE_MARGIN * max_rows:
        raise _too_large(encoded, root, estimate, max_rows)
    tasks, cores = database.tasks(digests, split), core_count(encoded.source.frame.sparkSession)
    return Plan(database, tasks, split.buckets or _bucket_count(estimate, len(tasks), cores), estimate)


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
