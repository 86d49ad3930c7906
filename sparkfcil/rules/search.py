"""The confident rules of a basis that fit the constraints, in bounded batches."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from sparkfcil.errors import InputError, LimitError
from sparkfcil.items import Vocabulary
from sparkfcil.kernels.rules import bases, every
from sparkfcil.kernels.rules.every import NOT_LEFT, NOT_RIGHT, REQUIRED, Shape
from sparkfcil.kernels.rules.found import PROGRESS, Rules
from sparkfcil.kernels.rules.graph import Marks
from sparkfcil.limits import MAX_ROWS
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


class Search:
    """A rule belongs to the row of the closure of its two sides, so rows can be dealt out freely."""

    def __init__(
        self,
        lattice: LinkedLattice,
        basis: str,
        min_confidence: Fraction,
        shape: Shape,
        most_tried: int = MAX_ROWS,
    ) -> None:
        self.lattice, self.basis, self.shape = lattice, basis, shape
        self._graph, self._confidence, self._most_tried = lattice.graph, min_confidence, most_tried
        self._width = len(lattice.vocabulary) + 2  # of a buffer for any itemset

    def rules(self, row_blocks: Iterable[np.ndarray]) -> Iterator[Found]:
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
        graph, shape, width, zeros = self._graph, self.shape, self._width, self.lattice.storage.zeros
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


def _new_progress() -> np.ndarray:
    progress = np.zeros(1, PROGRESS)
    progress["depth"] = -1
    return progress
