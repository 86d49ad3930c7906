"""One itemset's freq, closure, generators and neighbours. A single question scans, and builds no index."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from sparkfcil.items import Vocabulary
from sparkfcil.pipeline.coded import require_items

Item = str | int
Row = dict[str, Any]


class Scanner(Protocol):
    """Reads a lattice's tables. It keeps no more of them than the rows that it returns."""

    def best_superset(self, items: pa.Array) -> Row | None:
        """The most frequent closed itemset that holds all these distinct items."""

    def rows_with(self, table: str, columns: list[str], ids: Collection[int]) -> list[Row]:
        """The rows in which any of the columns has one of the ids."""


@dataclass(frozen=True)
class ClosedItemset:
    id: int
    items: list[Item]
    freq: int


@dataclass(frozen=True)
class Answer:
    """An itemset that is not frequent has no freq, support or closure."""

    items: list[Item]
    freq: int | None
    support: float | None
    closure: ClosedItemset | None
    generators: list[list[Item]]  # of the closure, the shortest first
    subsets: list[ClosedItemset]  # one edge below the closure, the most frequent first
    supersets: list[ClosedItemset]  # one edge above it, likewise
    names: dict[Item, str]  # the display names of the items above


def look_up(scanner: Scanner, vocabulary: Vocabulary, baskets: int, typed_items: Iterable[Item]) -> Answer:
    labels = vocabulary.labels.take(np.unique(require_items(vocabulary, typed_items)))
    found = scanner.best_superset(labels)
    if found is None:
        return Answer(
            labels.to_pylist(), None, None, None, [], [], [], _names(vocabulary, labels.to_pylist())
        )
    closure = _closed(found)
    generators = [row["items"] for row in scanner.rows_with("generators", ["closed_id"], [closure.id])]
    edges = scanner.rows_with("edges", ["src", "dst"], [closure.id])
    ids = {edge["src"] ^ edge["dst"] ^ closure.id for edge in edges}
    neighbours = list(map(_closed, scanner.rows_with("closed_itemsets", ["id"], ids))) if ids else []
    neighbours.sort(key=lambda each: (-each.freq, each.items))
    return Answer(
        items=labels.to_pylist(),
        freq=closure.freq,
        support=closure.freq / baskets,
        closure=closure,
        generators=sorted(generators, key=lambda items: (len(items), items)),
        subsets=[each for each in neighbours if each.freq > closure.freq],
        supersets=[each for each in neighbours if each.freq < closure.freq],
        names=_names(vocabulary, {item for each in (closure, *neighbours) for item in each.items}),
    )


def _closed(row: Row) -> ClosedItemset:
    return ClosedItemset(row["id"], row["items"], row["freq"])


def _names(vocabulary: Vocabulary, items: Collection[Item]) -> dict[Item, str]:
    if vocabulary.names is None:
        return {}
    labels = sorted(items)
    names = vocabulary.names.take(vocabulary.codes_of(pa.array(labels, vocabulary.labels.type)))
    return {item: name for item, name in zip(labels, names.to_pylist(), strict=True) if name != str(item)}
