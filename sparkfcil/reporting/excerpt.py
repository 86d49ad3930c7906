"""The part of a lattice that a report shows, as plain values. Items are codes in the lattice's vocabulary."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

MOST_NODES = 10_000
MOST_RULES = 5_000
MOST_GENERATORS = 5  # of a node
MOST_ITEMS = 200  # of an itemset
LONGEST_COUNTED = 40  # longer itemsets are counted with these
TOP = 10


class Itemset(NamedTuple):
    items: list[int]  # the first MOST_ITEMS
    length: int


class Node(NamedTuple):
    itemset: Itemset
    freq: int
    parents: list[int]  # positions among the nodes
    child_count: int  # in the whole lattice
    generators: list[Itemset]  # the shortest
    generator_count: int


class Rule(NamedTuple):
    antecedent: Itemset
    consequent: Itemset
    freq: int
    antecedent_freq: int
    consequent_freq: int


class Item(NamedTuple):
    name: str
    freq: int


@dataclass(frozen=True)
class Spread:
    """How many non-empty closed itemsets have each size and lie in each band of freq."""

    floors: list[int]  # the least freq of each band
    cells: list[tuple[int, int, int]]  # size, band, count

    @property
    def total(self) -> int:
        return sum(count for _, _, count in self.cells)


@dataclass(frozen=True)
class RuleChoice:
    """The best rules, in rank order, and what they were chosen from."""

    rules: list[Rule]
    by: str
    parameters: dict[str, Any] | None  # as in a manifest
    total: int | None  # None where there may be more than `rules`, which were not counted
    least_freq: int | None = None  # rarer rules were not looked for

    def first(self, count: int) -> "RuleChoice":
        return replace(self, rules=self.rules[:count])


@dataclass(frozen=True)
class Excerpt:
    baskets: int
    min_count: int
    rows: dict[str, int]
    dropped: dict[str, int]
    group: dict[str, str | None]
    spread: Spread
    nodes: list[Node]  # by falling freq, so the parents of each come before it
    choice: RuleChoice
    top_items: list[int]
    items: dict[int, Item]

    @property
    def has_cut_itemsets(self) -> bool:
        return any(itemset.length > MOST_ITEMS for itemset in itemsets_in(self.nodes, self.choice.rules))

    def thinned(self) -> "Excerpt":
        """With a third fewer nodes and rules, and only the items that those need."""
        nodes = self.nodes[: len(self.nodes) * 2 // 3]
        choice = self.choice.first(len(self.choice.rules) * 2 // 3)
        items = {code: self.items[code] for code in codes_in(nodes, choice.rules, self.top_items)}
        return replace(self, nodes=nodes, choice=choice, items=items)


def itemsets_in(nodes: Iterable[Node], rules: Iterable[Rule]) -> Iterator[Itemset]:
    for node in nodes:
        yield from (node.itemset, *node.generators)
    for rule in rules:
        yield from (rule.antecedent, rule.consequent)


def codes_in(nodes: Iterable[Node], rules: Iterable[Rule], others: Iterable[int]) -> list[int]:
    return sorted(set(others).union(*(itemset.items for itemset in itemsets_in(nodes, rules))))
