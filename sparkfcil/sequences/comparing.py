"""Keeping the closed or the maximal ones among the matches that a search could not rule out."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.errors import LimitError
from sparkfcil.kernels.sequences.containment import Holders, Sequences, drop_contained
from sparkfcil.sequences.goal import Goal
from sparkfcil.sequences.searcher import SEQUENCES_PER_BATCH

MOST_COMPARED = 20_000_000  # items in all candidates together


def undominated(goal: Goal, candidates: Iterable[tuple[pa.RecordBatch, bool]]) -> Iterator[pa.RecordBatch]:
    """Takes all candidates, in batches marked as this task's own or not, and gives its own that remain."""
    batches, are_own, held = [], [], 0
    for batch, is_own in candidates:
        batches.append(batch)
        are_own.append(np.full(len(batch), is_own))
        held += len(batch["sequence"].flatten().flatten())
        if held > MOST_COMPARED:
            raise LimitError(
                f"Too many sequences match to find the {goal.kind} ones among them. "
                "Raise the threshold, or ask for --kind frequent."
            )
    if not batches:
        return
    table = pa.Table.from_batches(batches).combine_chunks()
    order = np.argsort(-_lengths(_flat(table)), kind="stable")
    table, is_kept = table.take(order), np.concatenate(are_own)[order]
    sequences = _flat(table)
    owners = np.repeat(np.arange(len(table), dtype=np.int32), _lengths(sequences))
    keys = sequences.codes.astype(np.int64)
    if goal.kind == "closed":
        keys |= table["freq"].to_numpy()[owners] << 32
    list_of_code = pc.dictionary_encode(keys).indices.to_numpy()
    starts = np.append(0, np.cumsum(np.bincount(list_of_code)))
    holders = Holders(list_of_code, starts, owners[np.argsort(list_of_code, kind="stable")])
    drop_contained(sequences, holders, goal.max_gap is not None, np.empty(len(table), np.int64), is_kept)
    yield from filter(len, table.filter(is_kept).to_batches(SEQUENCES_PER_BATCH))


def _flat(table: pa.Table) -> Sequences:
    lists = table["sequence"].chunk(0)
    parts = lists.offsets, lists.values.offsets, lists.values.values
    return Sequences(*(part.to_numpy().astype(np.int32) for part in parts))


def _lengths(sequences: Sequences) -> np.ndarray:
    return np.diff(sequences.offsets[sequences.starts])
