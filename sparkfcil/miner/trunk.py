"""The trunk's share of the lattice: its closed itemsets, and the edges from it that no task sees.

A closed itemset Z covers a trunk node Y exactly when Y lies in Z and each further item of Z, as an extension
of Y, has Z's freq. So those edges are found from their targets, and the baskets are not needed again.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from sparkfcil.kernels.lattice.stack import INDEX_BITS
from sparkfcil.miner.arrays import list_parts, narrowed
from sparkfcil.miner.root import Root, Top


def closed_batch(root: Root, tops: Sequence[Top]) -> pa.RecordBatch:
    """As a search reports closed itemsets."""
    items = np.concatenate([top.items for top in tops])
    offsets = np.cumsum([0] + [len(top.items) for top in tops], dtype=np.int32)
    running_id = np.append(0, np.bitwise_xor.accumulate(root.vocabulary.hashes[items]))
    closed = {
        "id": running_id[offsets[1:]] ^ running_id[offsets[:-1]],
        "freq": narrowed(np.array([top.freq for top in tops]), root.baskets),
        "is_maximal": [not len(top.extensions) for top in tops],
        "items": pa.ListArray.from_arrays(offsets, narrowed(items, len(root.vocabulary))),
    }
    return pa.record_batch(closed)


class Trunk:
    """`tops` start with the root, which the search reports itself."""

    def __init__(self, root: Root, tops: Sequence[Top]) -> None:
        closed = closed_batch(root, tops)
        offsets, items = list_parts(closed["items"], np.int64)
        self.closed, self._lengths = closed[1:], np.diff(offsets).astype(np.int64)
        self._held = np.repeat(np.arange(len(tops)), self._lengths) << INDEX_BITS | items

        # A task reports the edge to a child that it opens, which is one whose face has only light branches.
        keys, owners, unreported = [], [], []
        for node, top in enumerate(tops):
            index = np.arange(len(top.extensions))
            foreign = (index < top.earlier) | (index >= top.earlier + top.light)
            wanted = (
                np.isin(top.extension_freq, top.extension_freq[foreign], kind="sort")
                if top.light
                else foreign
            )
            keys.append(top.extension_freq[wanted] << INDEX_BITS | top.extensions[wanted])
            owners.append(np.full(len(keys[-1]), node, np.int32))
            unreported.append(foreign[wanted])
        order = np.argsort(np.concatenate(keys))
        self._keys, self._owners, self._unreported = (
            np.concatenate(each)[order] for each in (keys, owners, unreported)
        )

    def faces_into(self, closed: pa.RecordBatch) -> pa.RecordBatch:
        """The edges from the trunk to these closed itemsets, as wide faces."""
        offsets, items = list_parts(closed["items"], np.int64)
        lengths, freq = np.diff(offsets), closed["freq"].to_numpy().astype(np.int64)
        row_of = np.repeat(np.arange(len(closed)), lengths)
        keys = freq[row_of] << INDEX_BITS | items
        entry, match = _runs(np.searchsorted(self._keys, keys), np.searchsorted(self._keys, keys, "right"))
        pairs, pair_of, face_size = np.unique(
            row_of[entry] * len(self._lengths) + self._owners[match], return_inverse=True, return_counts=True
        )
        rows, nodes = np.divmod(pairs, len(self._lengths))
        likely = (face_size + self._lengths[nodes] == lengths[rows]) & (
            np.bincount(pair_of, self._unreported[match]) > 0
        )
        rows, nodes = rows[likely], nodes[likely]

        edge, entry = _runs(offsets[rows], offsets[rows + 1])
        asked = nodes[edge] << INDEX_BITS | items[entry]
        is_added = np.searchsorted(self._held, asked) == np.searchsorted(self._held, asked, "right")
        ends = np.append(0, np.cumsum((lengths[rows] + 63) // 64))
        words, position = np.zeros(ends[-1], np.int64), (entry - offsets[rows][edge])[is_added]
        np.bitwise_or.at(words, ends[edge[is_added]] + (position >> 6), 1 << (position & 63))
        faces = {
            "id": closed["id"].take(rows),
            "words": pa.ListArray.from_arrays(ends.astype(np.int32), words),
        }
        return pa.record_batch(faces).filter(np.bincount(edge, is_added, len(rows)) == face_size[likely])


def _runs(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number in the ranges, after the number of its range."""
    sizes = stops - starts
    run = np.repeat(np.arange(len(sizes)), sizes)
    return run, np.arange(len(run)) + (stops - np.cumsum(sizes))[run]
