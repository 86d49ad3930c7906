"""Stage 2: estimate the search by a survey, refuse one that is too large, and cut it into even tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from sparkfcil.errors import LimitError
from sparkfcil.executors import core_count
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.miner.root import Interval
from sparkfcil.miner.spreading import shards_of
from sparkfcil.parcels import Flow, Parcel, Parcels, collected
from sparkfcil.pipeline.balance import ESTIMATE_MARGIN, Split, digest_of, even_tasks, survey_size, total
from sparkfcil.sequences.encode import EncodedCustomers
from sparkfcil.sequences.goal import Goal
from sparkfcil.sequences.searcher import Searcher
from sparkfcil.sequences.tasks import run_on_classes

# An item in a visit takes this many times the memory of one in a basket.
ENTRY_COST = 8
# Up to here the true count comes quickly, so no estimate refuses a search.
LEAST_REFUSED = 1_000_000
# Few closed or maximal sequences may take a long search. It may visit this many for each row allowed.
VISITED_PER_ROW = 10


@dataclass(frozen=True)
class Plan:
    tasks: list[Interval]
    sequences: float  # an estimate


def plan(encoded: EncodedCustomers, goal: Goal, limit: RowLimit, split: Split) -> Plan:
    if not len(goal.root.classes):
        return Plan([Interval.of_classes(0, 0)], 0)
    blocks = encoded.purchases.blocks
    shards = _shards(encoded, goal, split.entries_per_task // ENTRY_COST)
    cores = core_count(blocks.frame.sparkSession)
    probes, points = survey_size(cores, len(shards))

    def survey(number: int, parts: list[pa.RecordBatch]) -> Parcels:
        digest = _digest(Searcher(goal, parts, shards[number]).survey(probes), points)
        yield Parcel(0, digest.replace_schema_metadata({"shard": str(number)}))

    digests = [batch for _, batch, _ in collected(run_on_classes(blocks, goal, shards, survey).pieces())]
    digests.sort(key=lambda digest: int(digest.schema.metadata[b"shard"]))
    if _load(digests, limit) > ESTIMATE_MARGIN and total(digests, "visited") > LEAST_REFUSED:
        raise _too_large(goal, digests, _fitting_count(blocks, goal, shards, limit), limit)
    return Plan(even_tasks(shards, digests, cores, split), total(digests, "sequences"))


def _shards(encoded: EncodedCustomers, goal: Goal, most_entries: int) -> list[Interval]:
    """Runs of classes whose customers fit in one task. A single class is never divided."""
    census, top = encoded.purchases.census, goal.root.top
    if encoded.entries <= most_entries:
        return [Interval.of_classes(0, top.light)]
    # The census counts no repeats.
    distinct = census.length_around_items
    budget = max(1, int(most_entries / (min(distinct, top.light) * encoded.entries / census.entries)))
    return shards_of([replace(top, extension_freq=np.minimum(top.extension_freq, budget))], budget)


def _digest(samples: np.ndarray, points: int) -> pa.RecordBatch:
    return digest_of(samples, points, sequences=samples["is_reported"], visited=1.0)


def _load(digests: Sequence[pa.RecordBatch], limit: RowLimit) -> float:
    """The estimate as a share of what is allowed."""
    most_visited = VISITED_PER_ROW * max(limit.max_rows, MAX_ROWS)
    return max(total(digests, "sequences") / limit.max_rows, total(digests, "visited") / most_visited)


def _fitting_count(blocks: Flow, goal: Goal, shards: Sequence[Interval], limit: RowLimit) -> int | None:
    """The lowest of some higher counts that needs half of what is allowed, which leaves room for error."""
    root = goal.root
    ladder = np.geomspace(root.min_count, root.vocabulary.freq.max(), 30)
    counts = np.unique(np.round(ladder)).astype(np.int64)[::-1].tolist()

    def survey(number: int, parts: list[pa.RecordBatch]) -> Parcels:
        for step, count in enumerate(counts):
            higher = replace(goal, root=replace(root, min_count=count))
            digest = _digest(Searcher(higher, parts, shards[number]).survey(1000), points=1)
            yield Parcel(step, digest)
            if _load([digest], limit) > 0.5:
                break

    parcels, fitting = collected(run_on_classes(blocks, goal, shards, survey).pieces()), None
    for step, count in enumerate(counts):
        if _load([digest for kind, digest, _ in parcels if kind == step], limit) > 0.5:
            break
        fitting = count
    return fitting


def _too_large(
    goal: Goal, digests: Sequence[pa.RecordBatch], fitting: int | None, limit: RowLimit
) -> LimitError:
    sequences, visited = total(digests, "sequences"), total(digests, "visited")
    size = (
        f"give about {sequences:.1e} sequences, and the limit is {limit.max_rows:,}"
        if sequences > limit.max_rows
        else f"search about {visited:.1e} sequences to find the {goal.kind} ones"
    )
    advice = ""
    if fitting:
        advice = f"--min-count {fitting} (a support of {100 * fitting / goal.root.baskets:.3g}%) should fit. "
    return LimitError(
        f"A count of {goal.root.min_count:,} would {size}. {advice}"
        f"{limit.remedy}, or lift the limit with --max-rows."
    )
