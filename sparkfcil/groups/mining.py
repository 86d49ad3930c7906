"""Mining a task's groups one after another, without Spark."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from sparkfcil.baskets import BasketBlock
from sparkfcil.errors import IntegrityError
from sparkfcil.groups.blocks import GroupedBlock, chosen, sliced, with_own_labels
from sparkfcil.groups.columns import GROUP_FIGURES, GROUPS, SIZES
from sparkfcil.groups.keys import runs
from sparkfcil.groups.output import Parts, TaskItems
from sparkfcil.limits import RowLimit
from sparkfcil.miner.encoding import counted
from sparkfcil.miner.labelling import items_batch, table_batches
from sparkfcil.miner.root import Root
from sparkfcil.miner.search import Searcher
from sparkfcil.miner.whole import search_of, whole_bucket

PROBES = 64
UNREACHABLE = 2**62  # stands for any higher count

ESTIMATES = pa.schema(
    {"group": pa.int64()} | dict.fromkeys(("work", "closed", "edges", "items"), pa.float64())
)


class GroupMiner:
    """`baskets` and `counts` are N and the count of every group, by its number. There must be a block."""

    def __init__(
        self, blocks: list[GroupedBlock], baskets: np.ndarray, counts: np.ndarray, names: pa.Table | None
    ) -> None:
        self._baskets, self._counts = baskets, counts
        parts = [block.baskets for block in blocks]
        labels = pa.chunked_array([part.labels for part in parts])
        self.items = TaskItems(labels, names)
        code_of = np.split(self.items.codes_of(labels), np.cumsum([len(part.labels) for part in parts]))
        weights = [part.weights for part in parts if part.weights is not None]
        joined = BasketBlock(
            np.append(0, np.cumsum(np.concatenate([np.diff(part.offsets) for part in parts]))),
            np.concatenate([codes[part.codes] for codes, part in zip(code_of, parts, strict=False)]),
            pa.array(np.arange(len(self.items.labels), dtype=np.int32)),
            np.concatenate(weights) if weights else None,
        )
        groups = np.concatenate([block.groups for block in blocks])
        order = np.argsort(groups, kind="stable")
        self._all, self._members = chosen(joined, order), dict(runs(groups[order]))

    def groups_among(self, is_wanted: np.ndarray) -> list[int]:
        return [group for group in self._members if is_wanted[group]]

    def survey(self, groups: Iterable[int]) -> pa.RecordBatch:
        rows = []
        for group in groups:
            samples = self._search(group)[0].survey(PROBES)
            weight = samples["weight"]
            sums = (
                weight @ samples["work"],
                weight.sum(),
                weight @ samples["edges"],
                weight @ samples["length"],
            )
            rows.append(dict(zip(ESTIMATES.names, (group, *sums), strict=True)))
        return pa.RecordBatch.from_pylist(rows, ESTIMATES)

    def mine(self, groups: Iterable[int], limit: RowLimit) -> Parts:
        """Every table, and each group's row of `groups`."""
        for group in groups:
            searcher, best_freq = self._search(group)
            root, bucket = searcher.root, whole_bucket(searcher, limit.max_rows)
            sizes = Counter(items=len(root.vocabulary))
            yield "items", group, items_batch(root)
            for name, batch in table_batches(bucket, root.vocabulary, SIZES, limit, keep_coded=False):
                sizes[name] += len(batch)
                yield name, group, batch
            yield GROUPS, group, figures_of(root, best_freq, sizes)

    def _search(self, group: int) -> tuple[Searcher, int]:
        """Also the freq of the most frequent item."""
        block, freq = counted(with_own_labels(sliced(self._all, self._members[group])), Counter())
        baskets, count = (
            len(block) if block.weights is None else int(block.weights.sum()),
            self._counts[group],
        )
        if baskets != self._baskets[group]:
            raise IntegrityError("The input changed while it was being mined. Mine a copy that stays still.")
        frequent = np.flatnonzero(freq >= count)
        vocabulary = self.items.vocabulary(block.labels.to_numpy()[frequent], freq[frequent])
        return search_of(block, freq, Root(vocabulary, baskets, int(count))), int(freq.max(initial=0))


def figures_of(root: Root, best_freq: int, sizes: dict[str, int]) -> pa.RecordBatch:
    count = min(root.min_count, UNREACHABLE)
    figures = np.array([[root.baskets], [count], [best_freq], *([sizes[name]] for name in SIZES)])
    return pa.record_batch(list(figures), schema=GROUP_FIGURES)
