"""Estimating each group's work, and sending the light groups whole to their tasks."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from sparkfcil.errors import LimitError
from sparkfcil.groups.blocks import GroupedBlock
from sparkfcil.groups.columns import group_text
from sparkfcil.groups.mining import ESTIMATES, GroupMiner
from sparkfcil.groups.packing import Packing, packed_groups, worth_a_job
from sparkfcil.groups.scan import Scanned
from sparkfcil.keeping import kept_until
from sparkfcil.parcels import Flow, Parcel, Parcels, collected
from sparkfcil.pipeline.balance import ESTIMATE_MARGIN, Split

# In about nanoseconds, like the survey's work.
GROUP_WORK, ENTRY_WORK, ROW_WORK = 1.5e6, 60, 100
# A group that cannot have more frequent itemsets than this needs no survey.
FEW_ITEMSETS = 100_000
# Of one group's result, which its task holds until it has been checked.
MOST_HELD_BYTES = 400_000_000
# The groups are shuffled again only if that saves this share of the time, and this much work.
LEAST_GAIN, SHUFFLE_WORK = 0.2, 5e8


@dataclass(frozen=True)
class GroupPlan:
    packing: Packing
    light: Flow  # a partition for each task; it may also hold groups that turned out to be heavy


def plan_groups(
    scanned: Scanned, counts: np.ndarray, cores: int, max_rows: int, split: Split, held: ExitStack
) -> GroupPlan:
    """What Spark keeps for the plan is freed with `held`."""

    def pack(work: np.ndarray, is_heavy: np.ndarray) -> Packing:
        budget = split.entries_per_task
        return packed_groups(work, scanned.entries, is_heavy, budget=budget, cores=cores, tasks=split.tasks)

    def send(packing: Packing) -> Flow:
        blocks = scanned.divided(packing.task_of)
        return blocks.gathered() if packing.tasks == 1 else blocks.dealt(packing.tasks)

    work = GROUP_WORK + ENTRY_WORK * scanned.entries.astype(np.float64)
    too_large = scanned.entries > split.entries_per_task
    first = pack(work, too_large)
    light = send(first)
    is_unknown = ~too_large & (scanned.subsets / counts > FEW_ITEMSETS)
    if is_unknown.any():
        if first.tasks > 1:
            kept_until(held, light.frame)
        found = _estimates(light.then(_surveyor(scanned.baskets, counts, is_unknown)), len(work))
        # At one generator for each closed itemset, which is the least.
        rows = 2 * found["closed"] + found["edges"]
        if rows.sum() > ESTIMATE_MARGIN * max_rows:
            raise _too_large(scanned, counts, rows, max_rows)
        work += found["work"] + ROW_WORK * rows
        too_large |= 120 * found["closed"] + 6 * found["items"] + 4 * found["edges"] > MOST_HELD_BYTES
    is_heavy = worth_a_job(work, too_large, cores)
    as_sent, better = first.without(is_heavy), pack(work, is_heavy)
    shuffle = SHUFFLE_WORK if first.tasks > 1 and is_unknown.any() else 0
    if better.longest(work, cores) + shuffle < (1 - LEAST_GAIN) * as_sent.longest(work, cores):
        return GroupPlan(better, send(better))
    return GroupPlan(as_sent, light)


def _surveyor(
    baskets: np.ndarray, counts: np.ndarray, is_unknown: np.ndarray
) -> Callable[[Parcels], Parcels]:
    def survey(parcels: Parcels) -> Parcels:
        if blocks := [GroupedBlock.of(parcel.batch) for parcel in parcels]:
            miner = GroupMiner(blocks, baskets, counts, None)
            blocks.clear()
            yield Parcel(0, miner.survey(miner.groups_among(is_unknown)))

    return survey


def _estimates(surveys: Flow, groups: int) -> dict[str, np.ndarray]:
    found = {name: np.zeros(groups) for name in ESTIMATES.names[1:]}
    for _, batch, _ in collected(surveys.pieces()):
        for name, values in found.items():
            values[batch["group"].to_numpy()] = batch[name].to_numpy()
    return found


def _too_large(scanned: Scanned, counts: np.ndarray, rows: np.ndarray, max_rows: int) -> LimitError:
    worst = int(rows.argmax())
    return LimitError(
        f"The groups would give about {rows.sum():.1e} rows, and the limit is {max_rows:,}. The most, "
        f"{rows[worst]:.1e}, come from {group_text(scanned.values[worst : worst + 1].to_pylist()[0])}, with "
        f"{scanned.baskets[worst]:,} baskets at count {counts[worst]:,}. Raise the threshold or "
        "--count-floor, or lift the limit with --max-rows."
    )
