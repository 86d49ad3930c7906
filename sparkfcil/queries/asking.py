"""A query for rules, fitted to a source: its items are found, and its support becomes a count."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sparkfcil.errors import InputError
from sparkfcil.items import Vocabulary
from sparkfcil.pipeline.coded import require_items
from sparkfcil.queries.parsing import RuleQuery
from sparkfcil.rules.constraints import Side
from sparkfcil.rules.derivation import Derivation
from sparkfcil.rules.options import RuleOptions


@dataclass(frozen=True)
class Question:
    derivation: Derivation
    min_count: int
    obstacle: str | None = None  # why there can be no rule

    @classmethod
    def of_baskets(
        cls, query: RuleQuery, known: Vocabulary, baskets: int, max_rows: int, source: str
    ) -> "Question":
        """`known` has at least the frequent and the named items."""
        min_count = query.threshold.count_among(baskets)
        is_frequent = known.freq >= min(min_count, baskets + 1)
        names = None if known.names is None else known.names.filter(is_frequent)
        frequent = Vocabulary(known.labels.filter(is_frequent), known.freq[is_frequent], names)
        options, obstacle = _options(query, known, min_count, source)
        return cls(Derivation.of(options, frequent, baskets, max_rows), min_count, obstacle)

    @classmethod
    def of_lattice(
        cls, query: RuleQuery, items: Vocabulary, baskets: int, mined_at: int, max_rows: int
    ) -> "Question":
        if (min_count := query.threshold.count_among(baskets)) < mined_at:
            raise InputError(
                f"That SUPPORT is {min_count:,} of {baskets:,} baskets, and the lattice was mined at "
                f"{mined_at:,}. Write SUPPORT COUNT {mined_at} or more, or query the baskets."
            )
        options, obstacle = _options(query, items, min_count, None)
        derivation = Derivation.of(options, items, baskets, max_rows)
        if min_count > mined_at:
            derivation = replace(derivation, min_count=min_count)
        return cls(derivation, min_count, obstacle)

    def count_to_mine(self, antecedent_freq: int) -> int:
        """Where the antecedent is fixed, the confidence is one more threshold on a rule's freq."""
        options = self.derivation.options
        confident = math.ceil(options.min_confidence * antecedent_freq) if options.antecedent.max_size else 0
        return max(self.min_count, confident)


def _options(
    query: RuleQuery, known: Vocabulary, min_count: int, source: str | None
) -> tuple[RuleOptions, str | None]:
    """With items as labels. Where there is an obstacle, they have no constraints."""
    left, right = (
        np.unique(require_items(known, side.required, source))
        for side in (query.antecedent, query.consequent)
    )
    shown = known.labels if known.names is None else known.names
    for code in np.intersect1d(left, right):
        raise InputError(f"{shown[code].as_py()!r} is on both sides. A rule's sides share no item.")
    options = RuleOptions.of(min_confidence=query.min_confidence, basis="all")
    for code in (*left, *right):
        if (freq := int(known.freq[code])) < min_count:
            return (
                options,
                f"{shown[code].as_py()!r} is in {freq:,} of the baskets, and a rule needs {min_count:,}.",
            )
    if int(known.freq.max(initial=0)) < min_count:
        return options, f"No item is in {min_count:,} of the baskets."

    def labelled(side: Side, codes: np.ndarray) -> Side:
        labels = known.labels.take(codes).to_pylist()
        return Side.exactly(*labels) if side.max_size else Side(required=tuple(labels))

    sides = labelled(query.antecedent, left), labelled(query.consequent, right)
    return replace(options, antecedent=sides[0], consequent=sides[1]), None
