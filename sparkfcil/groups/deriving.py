"""Deriving the rules of a task's groups one after another, without Spark."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.groups.keys import runs
from sparkfcil.groups.output import Parts, TaskItems
from sparkfcil.items import Vocabulary
from sparkfcil.miner.arrays import list_parts
from sparkfcil.pipeline.coded import require_items
from sparkfcil.rules.constraints import Item, Side
from sparkfcil.rules.derivation import Derivation
from sparkfcil.rules.graph import COLUMNS, linked
from sparkfcil.rules.options import RuleOptions
from sparkfcil.rules.storage import Storage

# What rules need of each table. In a task, the rows also have their `group`'s number.
NEEDED = COLUMNS | {"items": ["item", "freq", "name"]}


def by_label(options: RuleOptions, all_items: Vocabulary) -> RuleOptions:
    """With labels for what was typed. Refuses an item that is frequent in no group."""

    def labels(typed: Iterable[Item]) -> tuple[Item, ...]:
        return tuple(all_items.labels.take(require_items(all_items, typed)).to_pylist())

    def resolved(side: Side) -> Side:
        return replace(side, required=labels(side.required), barred=labels(side.barred))

    return replace(options, antecedent=resolved(options.antecedent), consequent=resolved(options.consequent))


def within(options: RuleOptions, known: dict[Item, Item]) -> RuleOptions | None:
    """For a group in which the labels of `known` are frequent, and go by its values. None if no rule fits."""
    sides = []
    for side in (options.antecedent, options.consequent):
        if not known.keys() >= set(side.required):
            return None
        barred = tuple(known[label] for label in side.barred if label in known)
        sides.append(replace(side, required=tuple(known[label] for label in side.required), barred=barred))
    return replace(options, antecedent=sides[0], consequent=sides[1])


def constrained_items(options: RuleOptions) -> list[Item]:
    return [item for side in (options.antecedent, options.consequent) for item in side.required + side.barred]


class GroupDeriver:
    """`tables` hold all rows of some groups, each with frequent items. They are used up."""

    def __init__(self, tables: dict[str, list[pa.RecordBatch]]) -> None:
        items = pa.Table.from_batches(tables.pop("items"))
        self.items = TaskItems(items["item"], items if "name" in items.column_names else None)
        groups, codes = items["group"].to_numpy(), self.items.codes_of(items["item"])
        order = np.lexsort((codes, groups))
        self._codes, self._freq = codes[order], items["freq"].to_numpy()[order]
        self._items_of = runs(groups[order])
        self._tables = {name: self._by_group(tables.pop(name)) for name in list(tables)}

    def rules(self, options: RuleOptions, baskets: np.ndarray, max_rows: int) -> Parts:
        """`options` are `by_label`, and `baskets` is every group's N."""
        labels = constrained_items(options)
        codes = self.items.codes_of(pa.array(labels, self.items.labels.type)).tolist()
        local_code = np.full(len(self.items.labels) + 1, -1, np.int32)
        for group, run in self._items_of:
            frequent = self._codes[run]
            local_code[frequent] = np.arange(len(frequent))
            known = {label: code for label, code in zip(labels, codes, strict=True) if local_code[code] >= 0}
            if own := within(options, known):
                vocabulary = self.items.vocabulary(frequent, self._freq[run])
                lattice = linked(self._parts(group, local_code), vocabulary, Storage())
                derivation = Derivation.of(own, vocabulary, int(baskets[group]), max_rows)
                if own.needs_test_count:
                    derivation = replace(derivation, tests=max(1, derivation.count_examined(lattice)))
                yield from (("rules", group, each) for each in derivation.labelled(derivation.rules(lattice)))
            local_code[frequent] = -1

    def _by_group(self, batches: list[pa.RecordBatch]) -> tuple[pa.RecordBatch, dict[int, slice]]:
        """Sorted by group, with the task's codes for items."""
        table = pa.Table.from_batches(batches)
        if "items" in table.column_names:
            lists = table["items"]
            offsets = np.append(0, np.cumsum(pc.list_value_length(lists).to_numpy(), dtype=np.int64))
            coded = pa.LargeListArray.from_arrays(offsets, self.items.codes_of(pc.list_flatten(lists)))
            table = table.drop_columns("items").append_column("items", coded)
        batch = table.combine_chunks().to_batches()[0].sort_by("group")
        return batch, dict(runs(batch["group"].to_numpy()))

    def _parts(self, group: int, local_code: np.ndarray) -> Iterator[tuple[str, pa.RecordBatch]]:
        for name, (table, rows_of) in self._tables.items():
            if group in rows_of:
                batch = table[rows_of[group]]
                if name != "edges":
                    offsets, codes = list_parts(batch["items"], None)
                    lists = pa.LargeListArray.from_arrays(offsets, local_code[codes])
                    batch = batch.set_column(batch.num_columns - 1, "items", lists)
                yield name, batch
