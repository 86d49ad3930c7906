"""The merge: closed itemsets with all the edges that enter them, checked and turned into table rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.errors import IntegrityError
from sparkfcil.kernels.lattice import faces, generators
from sparkfcil.miner.arrays import copied, list_parts, lists_from, pooled, read_only, taken
from sparkfcil.miner.folding import SingleFaces, empty_table
from sparkfcil.miner.root import Root

GENERATORS_PER_BATCH = 1 << 18
ITEMS_PER_GENERATOR = 12

# A table's columns in order, with items as lists of codes.
Columns = list[pa.Array | np.ndarray]

_NO_ITEMS = np.zeros(1, np.int32), read_only(np.zeros(0), np.int32)


class _Claimed(NamedTuple):
    closed: pa.RecordBatch
    entering: faces.Faces
    edges: int
    most_wide: int

    def faces_and_items(self) -> faces.Faces:
        """Items are held in a narrow type, and widened a batch at a time."""
        offsets, codes = list_parts(self.closed["items"], None)
        return self.entering._replace(
            item_offsets=offsets, items=read_only(copied(codes, np.int32), np.int32)
        )


class Bucket:
    """Raises IntegrityError unless the ids are unique and every edge's target is among them."""

    def __init__(
        self,
        root: Root,
        closed: Sequence[pa.RecordBatch],
        singles: SingleFaces,
        wide: Sequence[pa.RecordBatch],
    ) -> None:
        self._root = root
        self._hashes = root.vocabulary.hashes.copy()
        wide_targets = np.concatenate([np.empty(0, np.int64), *(batch["id"] for batch in wide)])
        words = pa.chunked_array([batch["words"] for batch in wide], pa.list_(pa.int64())).combine_chunks()
        wide_parts = pooled(len(wide_targets), np.int64), *list_parts(words, np.int64)
        wide_table = empty_table(len(wide_targets))
        unclaimed = singles.targets + faces.chain(wide_table, wide_targets, wide_parts[0])
        singles.reserve(sum(map(len, closed)))
        self._batches: list[_Claimed] = []
        for batch in filter(len, closed):
            singles.reserve(singles.targets + len(batch))
            rows = pooled(len(batch), np.int64), pooled(len(batch), np.int64)
            entering = faces.Faces(read_only(batch["id"], np.int64), *_NO_ITEMS, *rows, *wide_parts)
            edges, most_wide, repeated = faces.claim(singles.table, wide_table, entering)
            if repeated:
                raise IntegrityError(
                    "Two closed itemsets have the same 64-bit id, so nothing was published. "
                    "Ids are made from the items' text: a prefix on every item gives other ids."
                )
            with_singles = int(np.count_nonzero(entering.singles))
            singles.targets += len(batch) - with_singles
            unclaimed -= with_singles + int(np.count_nonzero(entering.first_wide))
            self._batches.append(_Claimed(batch, entering, edges, most_wide))
        if unclaimed:
            raise IntegrityError(
                "An edge leads to a closed itemset that was not found, so nothing was published. "
                "Did the input change while it was being mined?"
            )

    @property
    def closed_count(self) -> int:
        return sum(len(batch.closed) for batch in self._batches)

    @property
    def edge_count(self) -> int:
        return sum(batch.edges for batch in self._batches)

    def closed_itemsets(self) -> Iterator[Columns]:
        for closed, _, _, _ in self._batches:
            freq = copied(closed["freq"], np.int64)
            support = np.divide(freq, self._root.baskets, out=pooled(len(closed), np.float64))
            yield [closed["id"], closed["items"], freq, support, closed["is_maximal"]]

    def edges(self) -> Iterator[Columns]:
        for batch in self._batches:
            if batch.edges:
                src, dst = pooled(batch.edges, np.int64), pooled(batch.edges, np.int64)
                faces.list_edges(batch.faces_and_items(), self._hashes, src, dst)
                yield [src, dst]

    def generators(self) -> Iterator[Columns]:
        for batch in self._batches:
            yield from _generators_of(batch)

    def classes(self, max_length: int) -> Iterator[pa.RecordBatch]:
        """Batches of `id`, `items`, `freq` and `is_closed`: closed itemsets, and their short generators."""
        schema = pa.schema({"id": pa.int64(), "items": pa.list_(pa.int32()), "freq": pa.int64()})
        for batch in self._batches:
            parts = [batch.closed.select(schema.names).cast(schema)]
            for columns in _generators_of(batch):
                is_short = np.asarray(pc.list_value_length(columns[1])) <= max_length
                parts.append(pa.record_batch(columns, schema=schema).filter(is_short))
            rows = pa.concat_batches(parts)
            yield rows.append_column("is_closed", pa.array(np.arange(len(rows)) < len(batch.closed)))


def _generators_of(batch: _Claimed) -> Iterator[Columns]:
    closed, entering, most_wide = batch.closed, batch.faces_and_items(), batch.most_wide
    longest = int(np.diff(entering.item_offsets).max())
    hitting = _new_hitting(longest, most_wide)
    progress = hitting.progress[0]
    while progress["row"] < len(closed):
        found = generators.Generators(
            row=pooled(GENERATORS_PER_BATCH, np.int32),
            item_offsets=pooled(GENERATORS_PER_BATCH + 1, np.int32),
            items=pooled(GENERATORS_PER_BATCH * ITEMS_PER_GENERATOR + longest, np.int32),
        )
        generators.list_generators(entering, hitting, found, longest)
        if count := progress["written"]:
            rows, items = found.row[:count], lists_from(found.item_offsets, found.items, count)
            yield [taken(closed["id"], rows), items, taken(closed["freq"], rows).cast(pa.int64())]


def _new_hitting(longest: int, most_faces: int) -> generators.Hitting:
    item_words, face_words, depth = longest // 64 + 1, most_faces // 64 + 1, min(longest, most_faces) + 2
    progress = np.zeros(1, generators.PROGRESS)
    progress["depth"] = -1
    return generators.Hitting(
        progress=progress,
        chosen=np.empty(item_words, np.int64),
        face_start=np.empty(most_faces, np.int64),
        faces_of=np.empty(longest * face_words, np.int64),
        item=np.empty(depth, np.int64),
        allowed=np.empty(depth * item_words, np.int64),
        untried=np.empty(depth * item_words, np.int64),
        unhit=np.empty(depth * face_words, np.int64),
        hit_once=np.empty(depth * face_words, np.int64),
    )
