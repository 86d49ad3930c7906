"""Confining the miner to the baskets that hold the named items, while it counts in all of them.

A rule's freq comes from the baskets with every named item, and the freq of its sides from others too. So
those baskets get so much weight that no itemset is frequent without them. The miner then finds just the
closed itemsets that a rule or a side can have, and the weight is taken out of their counts afterwards.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from sparkfcil.baskets import BasketBlock
from sparkfcil.items import codes_of_labels
from sparkfcil.kernels.queries.weights import hand_down
from sparkfcil.limits import MAX_BASKETS
from sparkfcil.miner.arrays import list_parts, taken
from sparkfcil.miner.encoding import weights_of
from sparkfcil.rules.constraints import Side
from sparkfcil.rules.derivation import Derivation
from sparkfcil.rules.graph import LinkedLattice
from sparkfcil.rules.search import chosen_in_rows

# A heavier basket is entered several times. All weights together allow 512 such copies.
HEAVIEST = 2**30


@dataclass(frozen=True)
class Focus:
    """The sides name their items by label. Any `boost` gives the same rules: a greater one prunes more."""

    antecedent: Side
    consequent: Side
    boost: int

    @classmethod
    def of(cls, derivation: Derivation) -> "Focus":
        """The boost is a power of two, which costs the miner one bit for a basket."""
        options, baskets = derivation.options, derivation.baskets
        named = derivation.vocabulary.freq[derivation.shape.roles != 0]
        most = (MAX_BASKETS - baskets) // int(named.min()) + 1 if len(named) else 1
        return cls(options.antecedent, options.consequent, 1 << (min(2 * baskets, most).bit_length() - 1))

    @property
    def named(self) -> tuple[str | int, ...]:
        return self.antecedent.required + self.consequent.required

    def antecedent_freq(self, block: BasketBlock) -> int:
        """Of the antecedent's named items."""
        return int(weights_of(block)[_holding(block, self.antecedent)[1]].sum())

    def weighted(self, block: BasketBlock) -> BasketBlock:
        """The baskets that can hold a side. The block must be `counted`, and the result is not."""
        (is_left, has_left), (is_right, has_right) = (
            _holding(block, side) for side in (self.antecedent, self.consequent)
        )
        weights = np.where(has_left & has_right, self.boost, has_left | has_right) * weights_of(block)
        copies = -(-weights // HEAVIEST)
        rows = np.repeat(np.arange(len(block)), copies)
        if not len(rows):
            # An empty basket holds no side, and keeps the source from being refused as empty.
            return BasketBlock(np.zeros(2, np.int64), np.empty(0, np.int32), block.labels)
        shares = np.full(len(rows), HEAVIEST)
        shares[np.cumsum(copies[copies > 0]) - 1] = (weights[copies > 0] - 1) % HEAVIEST + 1

        # A part of a side's items is of no use, and would multiply the closed itemsets.
        codes, lengths = np.array(block.codes, np.int32), np.diff(block.offsets)
        for is_named, has_all in ((is_left, has_left), (is_right, has_right)):
            if np.count_nonzero(is_named) and not has_all.all():
                codes[is_named[block.codes] & np.repeat(~has_all, lengths)] = -1
        if self.antecedent.max_size and self.consequent.max_size:
            codes[~(is_left | is_right)[block.codes]] = -1
        baskets = taken(pa.LargeListArray.from_arrays(block.offsets, codes), rows)
        return BasketBlock(*list_parts(baskets, np.int32), block.labels, shares)

    def unweighted(self, lattice: LinkedLattice) -> LinkedLattice:
        """With true counts. An itemset that is not frequent beside the named items gets the freq 0."""
        if self.boost == 1:
            return lattice
        graph, is_named = lattice.graph, _is_among(lattice.vocabulary.labels, self.named)
        boosted, freq = (lattice.storage.zeros(len(graph.freq), np.int64) for _ in range(2))
        has_all = chosen_in_rows(graph.item_offsets, graph.items, is_named) == len(self.named)
        np.floor_divide(graph.freq, self.boost, out=boosted, where=has_all)
        # An itemset has as many boosted baskets as its most frequent superset with all the named items.
        hand_down(graph, np.argsort(graph.freq), boosted)
        np.multiply(boosted, 1 - self.boost, out=freq)
        np.add(freq, graph.freq, out=freq, where=boosted > 0)
        return replace(lattice, graph=graph._replace(freq=freq))


def _is_among(labels: pa.Array, items: tuple[str | int, ...]) -> np.ndarray:
    return codes_of_labels(pa.array(items, labels.type), labels) >= 0


def _holding(block: BasketBlock, side: Side) -> tuple[np.ndarray, np.ndarray]:
    """Which labels the side names, and which baskets hold them all."""
    is_named = _is_among(block.labels, side.required)
    return is_named, chosen_in_rows(block.offsets, block.codes, is_named) == len(side.required)
