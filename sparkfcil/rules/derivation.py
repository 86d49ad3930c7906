"""From a lattice to its rules table, within one process: search, measure, filter, rank and label."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pyarrow as pa

from sparkfcil.items import Vocabulary
from sparkfcil.kernels.rules import counts
from sparkfcil.kernels.rules.every import Shape
from sparkfcil.kernels.rules.found import Rules
from sparkfcil.kernels.rules.graph import Graph, Marks
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.miner.arrays import lists_from
from sparkfcil.miner.labelling import labelled
from sparkfcil.results.schemas import items_of
from sparkfcil.rules.graph import LinkedLattice
from sparkfcil.rules.measures import at_least, measures, p_values
from sparkfcil.rules.options import MEASURES, RuleOptions
from sparkfcil.rules.ranking import best
from sparkfcil.rules.search import Search, new_marks, shape_of
from sparkfcil.rules.size import REMEDY, count_rules, refuse_excess, rows_dealt, too_many

SIDES = ("antecedent", "consequent")
COUNTS = ("freq", "antecedent_freq", "consequent_freq")

Batches = Iterator[pa.RecordBatch]


@dataclass(frozen=True)
class Derivation:
    """All that a task needs beside the lattice. It makes one share of the rules, of any number of shares."""

    options: RuleOptions
    vocabulary: Vocabulary
    shape: Shape
    baskets: int
    max_rows: int
    tests: int = 1  # that the significance level is divided by
    min_count: int = 1  # where it is above the lattice's

    @classmethod
    def of(cls, options: RuleOptions, vocabulary: Vocabulary, baskets: int, max_rows: int) -> "Derivation":
        shape = shape_of(options.antecedent, options.consequent, vocabulary)
        return cls(options, vocabulary, shape, baskets, max_rows)

    @property
    def schema(self) -> pa.Schema:
        columns = dict.fromkeys(SIDES, items_of(self.vocabulary.labels.type))
        columns |= dict.fromkeys(COUNTS, pa.int64()) | dict.fromkeys(MEASURES, pa.float64())
        if self.options.p_value:
            columns["p_value"] = pa.float64()
        if self.vocabulary.names is not None:
            columns |= {f"{side}_names": items_of(pa.string()) for side in SIDES}
        return pa.schema(columns)

    @property
    def most_examined(self) -> int:
        """A small limit on the result does not stop a filter from looking through many rules."""
        return max(self.max_rows, MAX_ROWS) if self.options.is_filtered else self.max_rows

    def count_examined(self, lattice: LinkedLattice, share: int = 0, shares: int = 1) -> int:
        """The rules before any filter. The count ends once it is over the limit."""
        return count_rules(self._search(lattice), rows_dealt(lattice.ids, share, shares), self.most_examined)

    def rules(self, lattice: LinkedLattice, share: int = 0, shares: int = 1) -> Batches:
        """With items as codes. Where there are several shares, the caller takes the `top` of all."""
        return self.top(filter(len, self._filtered(lattice, share, shares)))

    def top(self, batches: Batches) -> Batches:
        return best(batches, self.options.top, self.options.by) if self.options.top else batches

    def labelled(self, batches: Iterable[pa.RecordBatch]) -> Batches:
        """The table's rows, with strings dictionary-coded."""
        limit, vocabulary, names = RowLimit(self.max_rows, REMEDY), self.vocabulary, self.schema.names
        for batch in batches:
            limit.add(len(batch))
            columns = [labelled(batch[side], vocabulary.labels, keep_coded=True) for side in SIDES]
            columns += batch.columns[len(SIDES) :]
            if vocabulary.names is not None:
                columns += [labelled(batch[side], vocabulary.names, keep_coded=False) for side in SIDES]
            yield pa.record_batch(columns, names=names)

    def _search(self, lattice: LinkedLattice) -> Search:
        options, most_tried = self.options, max(self.max_rows, MAX_ROWS)
        search = Search(
            lattice, options.basis, options.min_confidence, self.shape, most_tried, self.min_count
        )
        if search.least_rules() > self.most_examined:
            raise too_many(self.most_examined)
        refuse_excess(search, self.most_examined)
        return search

    def _filtered(self, lattice: LinkedLattice, share: int, shares: int) -> Batches:
        size, examined = len(self.vocabulary), 0
        slots = [np.zeros(1 << counts.HINT_BITS, np.int64) for _ in range(2)]
        items = self.vocabulary.hashes.copy(), self.vocabulary.freq.astype(np.int64)
        hints, marks = counts.Hints(*slots, *items, np.empty(size + 1, np.int32)), new_marks(size)  # type: ignore[call-arg]
        for found, count in self._search(lattice).rules(rows_dealt(lattice.ids, share, shares)):
            if (examined := examined + count) > self.most_examined:
                raise too_many(self.most_examined)
            if count:
                yield self._measured(lattice.graph, found, count, hints, marks)

    def _measured(
        self, graph: Graph, found: Rules, count: int, hints: counts.Hints, marks: Marks
    ) -> pa.RecordBatch:
        options, baskets = self.options, self.baskets
        both, left = graph.freq.take(found.upper[:count]), graph.freq.take(found.lower[:count])
        right, kept = np.empty(count, np.int64), np.arange(count)
        counts.count_consequents(graph, found, hints, marks, right)
        if options.min_lift is not None:
            kept = kept[at_least(lambda f, a, c: (f * baskets, a * c), options.min_lift, both, left, right)]
        if options.needs_rivals:
            rivals = np.empty((2, len(kept)), np.int64)
            counts.find_rivals(graph, found, hints, marks, kept, rivals)
            least = options.min_improvement or Fraction(0)
            kept = kept[at_least(_gain, least, both[kept], left[kept], *rivals, strict=not least)]
        sides = (
            lists_from(found.left_offsets, found.left, count),
            lists_from(found.right_offsets, found.right, count),
        )
        batch = pa.record_batch([*sides, both, left, right], names=[*SIDES, *COUNTS])
        if len(kept) < count:
            batch, both, left, right = batch.take(kept), both[kept], left[kept], right[kept]
        for name, values in measures(both, left, right, baskets).items():
            batch = batch.append_column(name, pa.array(values, from_pandas=name == "conviction"))
        if options.p_value:
            chances = p_values(both, left, right, baskets)
            batch = batch.append_column("p_value", pa.array(chances))
            if options.significance is not None:
                batch = batch.filter(chances <= float(options.significance / self.tests))
        return batch


def _gain(
    both: np.ndarray, left: np.ndarray, rival_both: np.ndarray, rival_left: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return both * rival_left - rival_both * left, left * rival_left
