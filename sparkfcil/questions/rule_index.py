"""Rules arranged for recommending: a trie of antecedents, and every offer of an item ranked once."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import BasketBlock
from sparkfcil.errors import InputError
from sparkfcil.groups.keys import distinct_groups, key_texts, numbers_of
from sparkfcil.items import codes_of_labels
from sparkfcil.kernels.questions.matching import NO_OFFER, Scratch, Trie, best_offers
from sparkfcil.miner.arrays import list_parts, read_only, taken
from sparkfcil.miner.labelling import labelled
from sparkfcil.results.schemas import items_of

SIDES = ("antecedent", "consequent")
MEASURES = {"score": pa.float64(), "freq": pa.int64(), "confidence": pa.float64(), "lift": pa.float64()}
BATCH_ROWS = 1 << 16


def offer_schema(item_type: pa.DataType, named: bool) -> pa.Schema:
    score, *others = MEASURES.items()
    sides = [(side, items_of(item_type)) for side in SIDES]
    names = [("name", pa.string()), *((f"{side}_names", items_of(pa.string())) for side in SIDES)]
    return pa.schema([("item", item_type), score, *sides, *others, *(names if named else [])])


class RuleIndex:
    """From a table of `SIDES` and `MEASURES`, and perhaps the sides' names.

    Its first `group_count` columns give each rule's group. In the trie a group is one more item, ahead of all
    others, that its antecedents and its baskets hold. So a basket meets only the rules of its own group.
    """

    def __init__(self, rules: pa.Table, *, group_count: int = 0, batch_rows: int = BATCH_ROWS) -> None:
        self._batch_rows = batch_rows
        used = _flattened(rules, SIDES)
        self.labels = pc.unique(used).sort()
        self.named = "antecedent_names" in rules.column_names
        if self.named:
            names = _flattened(rules, [f"{side}_names" for side in SIDES])
            self._names = names.take(pc.index_in(self.labels, value_set=used)).combine_chunks()
        del used
        self._sides = [self._coded(rules[side]) for side in SIDES]
        self._measures = {name: rules[name].to_numpy() for name in MEASURES}
        antecedents, self._group_keys = self._sides[0], pa.array([], pa.string())
        self._group_schema = rules.select(range(group_count)).schema
        if group_count:
            values = [column.combine_chunks() for column in rules.columns[:group_count]]
            groups, distinct = distinct_groups(pa.record_batch(values, schema=self._group_schema))
            self._group_keys = key_texts(distinct)
            antecedents = pa.LargeListArray.from_arrays(
                *self._led_by(groups, *list_parts(antecedents, np.int32))
            )
        nodes, parents, items = _prefix_tree(antecedents)
        offsets, item = list_parts(self._sides[1], np.int32)
        rule = np.repeat(np.arange(len(rules), dtype=np.int32), np.diff(offsets))
        node, consequent = nodes[rule], _prefix_tree(self._sides[1])[0][rule]
        score, freq = self._measures["score"][rule], self._measures["freq"][rule]
        ranked = np.lexsort((consequent, node, item, -freq, -score))
        # Among the rules of one antecedent, only an item's best can ever be chosen.
        ranked = ranked[np.sort(np.unique(node[ranked] << 32 | item[ranked], return_index=True)[1])]
        self._rule, self._item, node = rule[ranked], item[ranked], node[ranked]
        by_node, bounds = np.argsort(node, kind="stable"), np.arange(len(items) + 1)
        children, first_offer = np.searchsorted(parents, bounds), np.searchsorted(node[by_node], bounds)
        arrays = children, items, first_offer, by_node, self._item[by_node] + len(self._group_keys)
        self._trie = [array.astype(np.int32) for array in arrays]

    def offers_for(self, block: BasketBlock, top: int | None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For successive runs of baskets: offsets from 0, and each basket's offers, the best first."""
        size = len(self._group_keys) + len(self.labels) + 1
        top = min(top or size, size)
        offsets = block.offsets
        codes = np.append(codes_of_labels(self.labels, block.labels), np.int32(-1))[block.codes]
        if self._group_schema:
            offsets, codes = self._led_by(self._groups_of(block.groups), offsets, codes)
        offsets, codes = read_only(offsets, np.int64), read_only(codes, np.int32)
        trie = Trie(*(read_only(array, np.int32) for array in self._trie))
        scratch = Scratch(*np.full((len(Scratch._fields), size), NO_OFFER))
        while len(offsets) > 1:
            run = offsets[: self._batch_rows + 1]
            ends, found = np.zeros(len(run), np.int32), np.empty(self._batch_rows + top, np.int32)
            done = best_offers(trie, run, codes, top, scratch, ends, found)
            yield ends[: done + 1], found[: ends[done]]
            offsets = offsets[done:]

    def items_of(self, offers: np.ndarray) -> pa.Array:
        return taken(self.labels, self._item[offers])

    def described(self, offers: np.ndarray) -> list[pa.Array | np.ndarray]:
        """The columns of `offer_schema`."""
        rules = self._rule[offers]
        sides = [taken(side, rules) for side in self._sides]
        score, *others = (values[rules] for values in self._measures.values())
        columns = [self.items_of(offers), score, *(labelled(s, self.labels, True) for s in sides), *others]
        if self.named:
            columns.append(taken(self._names, self._item[offers]))
            columns += [labelled(side, self._names, False) for side in sides]
        return columns

    def _led_by(
        self, groups: np.ndarray, offsets: np.ndarray, codes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        shifted = np.where(codes < 0, -1, codes + len(self._group_keys))
        return offsets + np.arange(len(offsets)), np.insert(shifted, offsets[:-1], groups)

    def _groups_of(self, values: pa.RecordBatch) -> np.ndarray:
        """Values of another type are converted, so that the text "7" finds store 7."""
        try:
            typed = values.rename_columns(self._group_schema.names).cast(self._group_schema)
        except pa.ArrowException as error:
            raise InputError(
                f"The baskets' group columns differ in type from the rules': {error}. Cast them first."
            ) from None
        return numbers_of(self._group_keys, typed)

    def _coded(self, lists: pa.ChunkedArray) -> pa.ListArray:
        """Sorted, since rules from elsewhere may not be."""
        lengths = pc.list_value_length(lists).to_numpy()
        keys = np.repeat(np.arange(len(lengths)) << 32, lengths)
        keys |= codes_of_labels(self.labels, pc.list_flatten(lists))
        keys.sort(kind="stable")
        return pa.ListArray.from_arrays(
            np.append(0, np.cumsum(lengths)).astype(np.int32), keys.astype(np.int32)
        )


def _flattened(rules: pa.Table, columns: tuple[str, ...] | list[str]) -> pa.ChunkedArray:
    chunks = [chunk.flatten() for name in columns for chunk in rules[name].chunks]
    return pa.chunked_array(chunks, rules[columns[0]].type.value_type)


def _prefix_tree(lists: pa.ListArray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each list's node, and each node's parent and item. Shorter lists come first, then smaller items."""
    offsets, codes = list_parts(lists, np.int32)
    lengths = np.diff(offsets)
    nodes, longer = np.zeros(len(lists), np.int64), np.arange(len(lists))
    levels, count = [np.array([-1 << 32])], 1
    for depth in range(lengths.max(initial=0)):
        longer = longer[lengths[longer] > depth]
        level, numbers = np.unique(nodes[longer] << 32 | codes[offsets[longer] + depth], return_inverse=True)
        nodes[longer] = count + numbers
        levels.append(level)
        count += len(level)
    keys = np.concatenate(levels)
    return nodes, keys >> 32, keys & 0xFFFFFFFF
