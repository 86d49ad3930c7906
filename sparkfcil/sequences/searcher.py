"""Driving the search kernel over one interval, in bounded batches."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from sparkfcil.errors import LimitError
from sparkfcil.kernels.lattice.stack import ARENA_FULL, BATCH_FULL, FINISHED, MAX_PREFIX_DEPTH
from sparkfcil.kernels.sequences import search, stack
from sparkfcil.miner.arrays import copied, lists_from, pooled
from sparkfcil.miner.root import Interval
from sparkfcil.sequences.goal import Goal

SEQUENCES_PER_BATCH = 1 << 17
ITEMS_PER_SEQUENCE = 12  # room in a batch for the average one
# The kernels hold positions in 32 bits, and an arena may need several times the items.
MOST_ITEMS = 200_000_000

_KINDS = {"frequent": stack.FREQUENT, "closed": stack.CLOSED, "maximal": stack.MAXIMAL}
_TOO_MANY = "The customers of one item are too many for one task. Mine a sample of them, or a shorter period."


class Searcher:
    """One search or survey of an interval. `parts`, from `project`, hold every customer of its classes."""

    def __init__(self, goal: Goal, parts: Sequence[pa.RecordBatch], interval: Interval) -> None:
        root = goal.root
        codes = root.classes[slice(*interval.classes)]
        checksums = (int(part.schema.metadata[b"checksum"]) for part in parts)
        root.verify(codes, root.vocabulary.freq[codes], checksums)
        customers, item_count = _customers(parts, goal.is_timed), len(root.classes)
        count, visits = len(customers.starts) - 1, len(customers.offsets) - 1
        longest = int(np.diff(customers.starts).max(initial=0))
        self._most_items = most_items = int(np.diff(customers.offsets[customers.starts]).max(initial=0))
        spare_words, spare_ints = 2 * (longest // 64 + 1), 2 * longest
        self._arrays = s = stack.Search(
            state=np.zeros(1, stack.STATE),
            customers=customers,
            pattern=_pattern(goal),
            batch=_new_batch(0, 0, 0),
            code_of_item=root.classes.astype(np.int32),
            start=np.zeros(MAX_PREFIX_DEPTH, np.int64),
            stop=np.zeros(MAX_PREFIX_DEPTH, np.int64),
            items=np.zeros(item_count, stack.ITEM),
            cursors=np.zeros(count, stack.CURSOR),
            nodes=np.zeros(most_items + 2, stack.NODE),
            keys=np.zeros(most_items + 1, np.int64),
            trial=np.zeros(most_items + 1, np.int64),
            best=np.zeros(2 * longest, np.int64),
            rows=np.zeros(2 * count + 1, stack.ROW),
            words=np.zeros(spare_words + 3 * (count + visits // 64), np.int64),
            ints=np.zeros(spare_ints + item_count + 2 * visits * (goal.max_span is not None), np.int32),
            entries=np.zeros(2 * len(customers.items) + 1, stack.ENTRY),
            occurrences=np.zeros(1, stack.OCCURRENCE),
            branches=np.zeros(0, stack.BRANCH),
            cells=np.zeros(0, stack.CELL),
        )
        self._code_type = np.min_scalar_type(item_count)
        self.state = state = s.state[0]
        _set_goal(state, goal)
        state["longest"], state["depth"] = longest, 0 if count >= root.min_count else -1
        state["has_itemsets"] = len(customers.items) > visits
        s.start[: len(interval.start)], s.stop[: len(interval.stop)] = interval.start, interval.stop
        state["start_depth"], state["stop_depth"] = len(interval.start), len(interval.stop)
        node = s.nodes[0]
        node["is_new"], node["on_start"], node["on_stop"] = True, bool(interval.start), True
        node["items"], node["items_end"] = spare_ints, spare_ints + item_count
        node["words_end"], node["ints_end"], node["occurrences_end"] = spare_words, node["items_end"], 1
        s.ints[node["items"] : node["items_end"]] = np.arange(item_count)
        search.open_root(s, count, np.empty(most_items, np.int64))

    def found(self) -> Iterator[pa.RecordBatch]:
        """Batches of `sequence`, as lists of lists of codes, and `freq`."""
        room = max(SEQUENCES_PER_BATCH * ITEMS_PER_SEQUENCE, self._most_items)
        batch = _new_batch(SEQUENCES_PER_BATCH, room, 0)
        for count in filter(None, self._fillings(batch)):
            starts = copied(batch.sequence_offsets[: count + 1], np.int32)
            offsets = copied(batch.itemset_offsets[: starts[-1] + 1], np.int32)
            itemsets = lists_from(offsets, copied(batch.codes[: offsets[-1]], self._code_type), starts[-1])
            freq = copied(batch.freq[:count], np.int64)
            yield pa.record_batch({"sequence": pa.ListArray.from_arrays(starts, itemsets), "freq": freq})

    def survey(self, probes: int, seed: int = 1) -> np.ndarray:
        """Weighted samples of the nodes, in depth-first order, from about `probes` random descents."""
        self.state["is_survey"], self.state["random"] = True, seed
        self._arrays.nodes[0]["weight"], self._arrays.nodes[0]["probes"] = 1, probes
        batch = _new_batch(0, 0, SEQUENCES_PER_BATCH)
        return np.concatenate(
            [batch.samples[:count].copy() for count in self._fillings(batch)], dtype=stack.SAMPLE
        )

    def _fillings(self, batch: stack.Batch) -> Iterator[int]:
        """Fill the batch again and again, and give its length each time."""
        self._arrays, state, status = self._arrays._replace(batch=batch), self.state, BATCH_FULL
        state["found_size"], state["codes_size"] = SEQUENCES_PER_BATCH, len(batch.codes)
        while status != FINISHED:
            state["found"] = 0
            while (status := search.search(self._arrays)) == ARENA_FULL:
                self._fit_arenas()
            yield int(state["found"])

    def _fit_arenas(self) -> None:
        """The kernel asks for the most that it might use. Pages that it never touches cost no memory."""
        node = self._arrays.nodes[self.state["depth"]]
        for name in stack.ARENAS:
            arena, needed = getattr(self._arrays, name), int(self.state[f"{name}_needed"])
            if needed >= 2**31:
                raise LimitError(_TOO_MANY)
            if needed >= len(arena):
                larger: Any = np.zeros(min(needed * 3 // 2 + 64, 2**31), arena.dtype)
                used = node[f"{name}_end"]
                larger[:used] = arena[:used]
                arena, self._arrays = larger, self._arrays._replace(**{name: larger})
            self.state[f"{name}_size"] = len(arena)


def _set_goal(state: np.void, goal: Goal) -> None:
    state["item_count"], state["kind"] = len(goal.root.classes), _KINDS[goal.kind]
    state["min_count"] = min(goal.root.min_count, stack.UNLIMITED)
    state["min_gap"], state["is_timed"] = min(goal.min_gap or 0, stack.UNLIMITED), goal.is_timed
    limits = {"max_length": goal.max_length, "max_gap": goal.max_gap, "max_span": goal.max_span}
    for name, limit in limits.items():
        state[name] = _limit(limit)
    # Under any of these, an item that fits into a sequence may not fit into its extensions.
    state["can_prune"] = all(limit is None for limit in limits.values())
    state["elements"] = len(goal.pattern)
    state["stars"] = sum(1 << number for number, side in enumerate(goal.pattern) if side is None)


def _limit(given: int | None) -> int:
    return stack.UNLIMITED if given is None else min(given, stack.UNLIMITED - 1)


def _customers(parts: Sequence[pa.RecordBatch], is_timed: bool) -> stack.Customers:
    def joined(arrays: list[pa.Array], dtype: type) -> np.ndarray:
        return np.concatenate([np.empty(0, dtype), *(array.to_numpy() for array in arrays)], dtype=dtype)

    def offsets(lists: list[pa.Array]) -> np.ndarray:
        return np.append(0, np.cumsum(joined([each.value_lengths() for each in lists], np.int64)))

    customers = [part["visits"] for part in parts]
    visits = [lists.flatten() for lists in customers]
    items = [lists.flatten() for lists in visits]
    if sum(map(len, items)) > MOST_ITEMS:
        raise LimitError(_TOO_MANY)
    times = [part["times"].flatten() for part in parts if is_timed]
    return stack.Customers(
        offsets(customers), offsets(visits), joined(items, np.int32), joined(times, np.int64)
    )


def _pattern(goal: Goal) -> stack.Pattern:
    elements = np.zeros(len(goal.pattern), stack.ELEMENT)
    naming = np.zeros(len(goal.root.classes), stack.NAMING)
    required: list[int | str] = []
    for number, side in enumerate(goal.pattern):
        start, max_size = len(required), None
        if side is not None:
            required, max_size = [*required, *side.required], side.max_size
            naming["required_by"][np.array(side.required, int)] |= 1 << number
            naming["barred_by"][np.array(side.barred, int)] |= 1 << number
        elements[number] = start, len(required), _limit(max_size)
    return stack.Pattern(elements, np.array(required, np.int64), naming)


def _new_batch(sequences: int, codes: int, samples: int) -> stack.Batch:
    sequence_offsets, itemset_offsets = pooled(sequences + 1, np.int32), pooled(codes + 1, np.int32)
    sequence_offsets[0] = itemset_offsets[0] = 0
    freq, sampled = pooled(sequences, np.int32), pooled(samples, stack.SAMPLE)
    return stack.Batch(freq, sequence_offsets, itemset_offsets, pooled(codes, np.int32), sampled)
