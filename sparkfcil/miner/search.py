"""Driving the search kernel over one interval, in bounded batches."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sparkfcil.errors import LimitError
from sparkfcil.kernels.lattice import bvcl, stack
from sparkfcil.miner.arrays import copied, narrowed, pooled
from sparkfcil.miner.encoding import Rows
from sparkfcil.miner.root import Interval, Root

CLOSED_PER_BATCH = 1 << 17
ITEMS_PER_CLOSED = 16  # room in a batch for the average closed itemset's items, and for its edges
FIRST_ARENA_SIZE = 1 << 16


class Found(NamedTuple):
    """What a search found between two pauses."""

    closed: pa.RecordBatch  # id, freq, is_maximal, items
    single_targets: np.ndarray  # these two are overwritten by the next batch
    single_faces: np.ndarray
    wide: pa.RecordBatch  # id, words

    @property
    def rows(self) -> int:
        """The least that it adds to the result: every closed itemset has a generator."""
        return 2 * len(self.closed) + len(self.single_targets) + len(self.wide)


class Searcher:
    """The search of one interval. `rows` must hold every basket of the classes that it touches."""

    kernel = staticmethod(bvcl.search)

    def __init__(self, root: Root, rows: Sequence[Rows], interval: Interval) -> None:
        self.root, top = root, root.top_of(interval)
        own = slice(*top.indexes(interval.classes))
        root.verify(top.extensions[own], top.extension_freq[own], [part.checksum for part in rows])
        count, length = len(top.extensions), len(top.items)
        row_count, row_ints = sum(part.count for part in rows), sum(len(part.ints) for part in rows)
        if row_ints >= 2**31:
            raise LimitError("The baskets of one item hold over 2 billion items. Mine a sample of them.")
        self._arrays = stack.Search(
            state=np.zeros(1, stack.STATE),
            nodes=np.zeros(count + 2, stack.NODE),
            start=np.zeros(stack.MAX_PREFIX_DEPTH, np.int64),
            stop=np.zeros(stack.MAX_PREFIX_DEPTH, np.int64),
            hashes=root.vocabulary.hashes.copy(),
            batch=_new_batch(0, 0),
            extensions=np.zeros(3 * count + FIRST_ARENA_SIZE // 16, stack.EXTENSION),
            ints=pooled(length + 2 * row_ints + FIRST_ARENA_SIZE, np.int32),
            words=pooled(FIRST_ARENA_SIZE, np.int64),
            counts=np.zeros(count + 1, np.int64),
            keys=np.empty(count + 1, np.int64),
            subsumers=np.empty(count + 1, np.int64),
            suspects=pooled(count + 16, np.int64),
            telling_lane=np.empty(count + 1, np.int32),
            child_index=np.empty(count + 1, np.int32),
            powers=np.zeros(64, np.int64),
            freq_of_bit=np.zeros(65, np.int64),
        )
        s = self._arrays
        self.state = s.state[0]
        self.state["min_count"] = min(root.min_count, root.baskets)
        self.state["depth"] = 0 if root.is_frequent else -1

        np.concatenate([top.items, *(part.ints for part in rows)], out=s.ints[: length + row_ints])
        extensions = s.extensions[:count]
        extensions["item"], extensions["freq"] = top.extensions, top.extension_freq
        extensions["rank"] = np.searchsorted(top.items, top.extensions)
        node = s.nodes[0]
        node["id"], node["freq"] = np.bitwise_xor.reduce(s.hashes[top.items]), top.freq
        node["length"], node["count"], node["earlier"] = length, count, top.earlier
        node["rows"], node["row_count"] = length, row_count
        node["entries"], node["ints_end"] = row_ints - stack.ROW_HEADER * row_count, length + row_ints
        self._limit_to(interval)

    def _limit_to(self, interval: Interval) -> None:
        s, start, stop = self._arrays, interval.start, interval.stop
        s.start[: len(start)], s.stop[: len(stop)] = start, stop
        self.state["start_depth"], self.state["stop_depth"] = len(start), len(stop)
        s.nodes[0]["on_start"], s.nodes[0]["on_stop"] = bool(start), True

    def found(self) -> Iterator[Found]:
        code_type = np.min_scalar_type(len(self.root.vocabulary))
        for batch in self._batches():
            closed, singles, wide = self.state["closed"], self.state["singles"], self.state["wide"]
            itemsets = {
                "id": copied(batch.id[:closed], np.int64),
                "freq": narrowed(batch.freq[:closed], self.root.baskets),
                "is_maximal": batch.is_maximal[:closed],
                "items": _copied_lists(batch.item_offsets[: closed + 1], batch.items, code_type),
            }
            wide_faces = {
                "id": copied(batch.wide_target[:wide], np.int64),
                "words": _copied_lists(batch.wide_offsets[: wide + 1], batch.wide_words, np.dtype(np.int64)),
            }
            single_faces = batch.single_target[:singles], batch.single_face[:singles]
            yield Found(pa.record_batch(itemsets), *single_faces, pa.record_batch(wide_faces))

    def survey(self, probes: int, seed: int = 1, within: Interval | None = None) -> np.ndarray:
        """Weighted samples of the nodes, in depth-first order, from about `probes` random descents."""
        if within:
            self._limit_to(within)
        if self.state["is_survey"] and self.root.is_frequent:  # again, on the top node that is indexed by now
            self.state["depth"], self._arrays.nodes[0]["phase"] = 0, stack.UNLINKED
        self.state["is_survey"], self.state["random"] = True, seed
        self._arrays.nodes[0]["weight"], self._arrays.nodes[0]["probes"] = 1, probes
        samples = [batch.samples[: self.state["closed"]].copy() for batch in self._batches()]
        return np.concatenate(samples, dtype=stack.SAMPLE)

    def _batches(self) -> Iterator[stack.Batch]:
        """The same arrays are filled again each time, so that they stay in the cache."""
        state, status, size = self.state, stack.BATCH_FULL, CLOSED_PER_BATCH * ITEMS_PER_CLOSED
        while status != stack.FINISHED:
            if size != state["batch_size"]:
                state["closed_size"], state["batch_size"] = CLOSED_PER_BATCH, size
                self._arrays = self._arrays._replace(
                    batch=_new_batch(CLOSED_PER_BATCH, size, state["is_survey"])
                )
            state["closed"] = state["singles"] = state["wide"] = 0
            self._fit_arenas()
            while (status := self.kernel(self._arrays)) == stack.ARENA_FULL:
                self._fit_arenas()
            if status == stack.BATCH_FULL and not state["closed"]:
                size *= 2  # one node alone did not fit
            else:
                yield self._arrays.batch

    def _fit_arenas(self) -> None:
        for name in ("extensions", "ints", "words"):
            arena = getattr(self._arrays, name)
            if (needed := self.state[f"{name}_needed"]) >= len(arena):
                larger: Any = pooled(needed + needed // 2 + 1, arena.dtype)
                larger.view(np.uint8)[: arena.nbytes] = arena.view(np.uint8)
                arena, self._arrays = larger, self._arrays._replace(**{name: larger})
            self.state[f"{name}_size"] = len(arena)


def _copied_lists(offsets: np.ndarray, values: np.ndarray, dtype: np.dtype) -> pa.ListArray:
    return pa.ListArray.from_arrays(copied(offsets, np.int32), copied(values[: offsets[-1]], dtype))


def _new_batch(closed: int, size: int, sampled: bool = False) -> stack.Batch:
    item_offsets, wide_offsets = pooled(closed + 1, np.int32), pooled(size + 1, np.int32)
    item_offsets[0] = wide_offsets[0] = 0
    return stack.Batch(
        id=pooled(closed, np.int64),
        freq=pooled(closed, np.int64),
        is_maximal=pooled(closed, np.bool_),
        item_offsets=item_offsets,
        items=pooled(size, np.int32),
        single_target=pooled(size, np.int64),
        single_face=pooled(size, np.int64),
        wide_target=pooled(size, np.int64),
        wide_offsets=wide_offsets,
        wide_words=pooled(size, np.int64),
        samples=pooled(closed if sampled else 0, stack.SAMPLE),
    )
