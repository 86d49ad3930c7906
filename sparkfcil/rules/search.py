"""The confident rules of a basis that fit the constraints, in bounded batches."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from sparkfcil.errors import InputError, LimitError
from sparkfcil.items import Vocabulary
from sparkfcil.kernels.rules import bases, every
from sparkfcil.kernels.rules.every import NOT_LEFT, NOT_RIGHT, REQUIRED, Shape
from sparkfcil.kernels.rules.found import PROGRESS, Rules
from sparkfcil.kernels.rules.graph import Marks
from sparkfcil.kernels.rules.holding import count_chosen
from sparkfcil.limits import MAX_ROWS
from sparkfcil.miner.arrays import read_only
from sparkfcil.pipeline.coded import require_items
from sparkfcil.rules.constraints import Side
from sparkfcil.rules.graph import LinkedLattice

RULES_PER_BATCH = 1 << 17
ITEMS_PER_RULE = 16

# How many edges a rule may span.
_REACH = {"exact": 0, "reduced": 1, "luxenburger": 1, "min-max": 2**31}

# Buffers, and how many rules they hold.
Found = tuple[Rules, int]


def shape_of(antecedent: Side, consequent: Side, vocabulary: Vocabulary) -> Shape:
    """The constraints as kernels take them. Refuses unknown items, and constraints that no rule can meet."""
    roles, caps = np.zeros(len(vocabulary), np.int8), []
    sides = ("antecedent", antecedent, NOT_LEFT, NOT_RIGHT), ("consequent", consequent, NOT_RIGHT, NOT_LEFT)
    for name, side, not_here, not_there in sides:
        required = np.unique(require_items(vocabulary, side.required))
        roles[required] |= REQUIRED | not_there
        roles[require_items(vocabulary, side.barred)] |= not_here
        caps.append(min(side.max_size or len(vocabulary), len(vocabulary)))
        if len(required) > caps[-1]:
            raise InputError(f"{len(required)} items are required in the {name}. Raise --max-{name}.")
    for code in np.flatnonzero(roles == REQUIRED | NOT_LEFT | NOT_RIGHT):
        raise InputError(
            f"{vocabulary.labels[code].as_py()!r} is required on both sides, or required and barred on one. "
            "Leave out one of the two."
        )
    return Shape(roles, int(np.count_nonzero(roles & REQUIRED)), *caps)


def new_marks(item_count: int) -> Marks:
    return Marks(np.zeros(item_count, np.int64), np.zeros(1, np.int64))


def chosen_in_rows(offsets: np.ndarray, codes: np.ndarray, is_chosen: np.ndarray) -> np.ndarray:
    """How many chosen items each basket or itemset holds."""
    counts = np.zeros(len(offsets) - 1, np.int32)
    if is_chosen.any():
        count_chosen(read_only(offsets, np.int64), read_only(codes, np.int32), is_chosen, counts)
    return counts


class Search:
    """A rule belongs to the row of the closure of its two sides, so rows can be dealt out freely."""

    def __init__(
        self,
        lattice: LinkedLattice,
        basis: str,
        min_confidence: Fraction,
        shape: Shape,
        most_tried: int = MAX_ROWS,
        min_count: int = 1,
    ) -> None:
        self.lattice, self.basis, self.shape = lattice, basis, shape
        self._graph, self._confidence, self._most_tried = lattice.graph, min_confidence, most_tried
        self._width = len(lattice.vocabulary) + 2  # of a buffer for any itemset
        self.min_count = min_count
        if is_fixed := _fills(shape, NOT_RIGHT, shape.most_left):
            # With one antecedent for all rules, the confidence is a threshold on their freq.
            rows = self._rows_with(shape.roles == REQUIRED | NOT_RIGHT)
            antecedent_freq = int(self._graph.freq.max(where=rows, initial=0))
            self.min_count = max(min_count, math.ceil(min_confidence * antecedent_freq))
        self._has_fixed_antecedent = is_fixed

    def least_rules(self) -> int:
        """A lower bound. With a fixed antecedent, each part of a confident consequent is confident too."""
        if not self._has_fixed_antecedent:
            return 0
        graph, roles = self._graph, self.shape.roles
        rows = self._rows_with(roles >= REQUIRED) & (graph.freq >= self.min_count)
        free = int(chosen_in_rows(graph.item_offsets, graph.items, roles == 0).max(where=rows, initial=0))
        room = self.shape.most_left + self.shape.most_right - self.shape.required
        return sum(math.comb(free, added) for added in range(1, min(room, free, 64) + 1))

    def _rows_with(self, is_chosen: np.ndarray) -> np.ndarray:
        return chosen_in_rows(self._graph.item_offsets, self._graph.items, is_chosen) == is_chosen.sum()

    def rules(self, row_blocks: Iterable[np.ndarray]) -> Iterator[Found]:
        row_blocks = (rows[self._graph.freq[rows] >= self.min_count] for rows in row_blocks)
        return self._every_rule(row_blocks) if self.basis == "all" else self._basis_rules(row_blocks)

    def _ceilings(self, rows: np.ndarray) -> np.ndarray:
        """The greatest freq of a confident antecedent, exactly."""
        freq, (least, whole) = self._graph.freq[rows], self._confidence.as_integer_ratio()
        if not least:
            return np.full(len(rows), 2**62)
        if int(freq.max(initial=1)) * whole < 2**62:
            return freq * whole // least
        return np.minimum(freq.astype(object) * whole // least, 2**62).astype(np.int64)

    def _buffers(self) -> Rules:
        most, items = RULES_PER_BATCH, RULES_PER_BATCH * ITEMS_PER_RULE
        rows = [np.empty(most, np.int32) for _ in range(2)]
        sides = [np.empty(size, np.int32) for size in (most + 1, items + self._width) * 2]
        sides[0][0] = sides[2][0] = 0
        return Rules(*rows, *sides, most, items)  # type: ignore[call-arg, arg-type]

    def _basis_rules(self, row_blocks: Iterable[np.ndarray]) -> Iterator[Found]:
        graph, zeros, enough = self._graph, self.lattice.storage.zeros, 8 * RULES_PER_BATCH
        seen = zeros(len(graph.freq), np.bool_)
        pairs = zeros(enough + len(seen), np.int32), zeros(enough + len(seen), np.int32)
        for rows in row_blocks:
            ceilings = self._ceilings(rows)
            while len(rows):
                done, count = bases.list_pairs(graph, rows, ceilings, _REACH[self.basis], seen, pairs, enough)
                rows, ceilings, progress = rows[done:], ceilings[done:], _new_progress()
                uppers, lowers = pairs[0][:count], pairs[1][:count]
                while progress[0]["at"] < count:
                    found = self._buffers()
                    yield (
                        found,
                        bases.list_rules(graph, uppers, lowers, self.basis != "luxenburger", progress, found),
                    )

    def _every_rule(self, row_blocks: Iterable[np.ndarray]) -> Iterator[Found]:
        graph, shape, width = self._graph, _with_full_sides_barred(self.shape), self._width
        zeros = self.lattice.storage.zeros
        members = [np.zeros(width, np.int64) for _ in range(4)]
        entries = [zeros(len(graph.generator_items), np.int64) for _ in range(2)]
        growth = every.Growth(np.zeros(width, np.bool_), *members, *entries)
        split = every.Split(np.zeros(width, np.int8), np.zeros(width, np.int64), np.zeros(width, np.int64))
        most, items = RULES_PER_BATCH, RULES_PER_BATCH * ITEMS_PER_RULE
        buffers = np.empty(most, np.int32), np.zeros(most + 1, np.int32), np.empty(items + width, np.int32)
        sets, scratch = every.Itemsets(*buffers, most, items), (split, new_marks(width))
        tried = 0
        for rows in row_blocks:
            ceilings, listing = self._ceilings(rows), _new_progress()
            while listing[0]["at"] < len(rows):
                count = every.list_itemsets(graph, rows, shape, growth, listing, sets)
                if (tried := tried + count) > self._most_tried:
                    raise LimitError(
                        f"These rules take a search of more than {self._most_tried:,} itemsets. "
                        "Cap both sides' sizes, choose a basis, or lift the limit with --max-rows."
                    )
                uppers, limits, progress = (
                    rows[sets.source[:count]],
                    ceilings[sets.source[:count]],
                    _new_progress(),
                )
                while progress[0]["at"] < count:
                    found = self._buffers()
                    yield (
                        found,
                        every.split_itemsets(graph, sets, uppers, limits, shape, scratch, progress, found),
                    )


def _fills(shape: Shape, not_there: int, most: int) -> bool:
    """Whether a side's required items leave room for no other."""
    return 0 < most == int(np.count_nonzero(shape.roles == REQUIRED | not_there))


def _with_full_sides_barred(shape: Shape) -> Shape:
    """The same rules, without the splits that would be tried in vain."""
    roles = shape.roles.copy()
    for not_here, not_there, most in (
        (NOT_LEFT, NOT_RIGHT, shape.most_left),
        (NOT_RIGHT, NOT_LEFT, shape.most_right),
    ):
        if _fills(shape, not_there, most):
            roles[roles < REQUIRED] |= not_here
    return shape._replace(roles=roles)


def _new_progress() -> np.ndarray:
    progress = np.zeros(1, PROGRESS)
    progress["depth"] = -1
    return progress
