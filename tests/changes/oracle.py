"""Changes by their definitions, from the baskets themselves."""

from fractions import Fraction
from math import ceil

from tests import naive
from tests.rules.oracle import defined


def needed(threshold, baskets):
    """A threshold is a count, or a support as a Fraction."""
    return threshold if isinstance(threshold, int) else max(1, ceil(threshold * len(baskets)))


def listings(baskets, threshold, confidence, basis="min-max"):
    """{(antecedent, consequent): (freq, antecedent freq, consequent freq)}. None leads to an itemset."""
    count = needed(threshold, baskets)
    closed = {(None, items): (f, 0, 0) for items, f in naive.lattice(baskets, count)[0].items() if items}
    return closed | defined(baskets, count, confidence, basis)


def changes(old, new, thresholds, confidence, min_change=0, min_ratio=1, basis="min-max"):
    """{(antecedent, consequent): (change, both freqs, both values, whether each lattice lists it)}"""
    sides = list(zip((old, new), thresholds, strict=True))
    listed = [listings(*side, confidence, basis) for side in sides]
    frequent = [naive.frequent_itemsets(baskets, needed(threshold, baskets)) for baskets, threshold in sides]
    found = {}
    for left, right in listed[0].keys() | listed[1].keys():
        given = left or frozenset()
        freqs = [each.get(given | right) for each in frequent]
        before, after = values = [
            f and Fraction(f, each[given]) for f, each in zip(freqs, frequent, strict=True)
        ]
        held, holds = (value is not None and (left is None or value >= confidence) for value in values)
        if holds and not held and (before or freqs[1] >= needed(thresholds[0], new)):
            change = "new"
        elif held and not holds and (after or freqs[0] >= needed(thresholds[1], old)):
            change = "gone"
        elif None in values or before == after:
            continue
        elif abs(after - before) >= min_change and max(values) / min(values) >= min_ratio:
            change = "rising" if after > before else "falling"
        else:
            continue
        floats = (value and float(value) for value in values)
        found[left, right] = (change, *freqs, *floats, *((left, right) in each for each in listed))
    return found


def keyed(itemsets, rules):
    """The same, from the rows of the two tables."""
    found = {}
    for row in [*itemsets, *rules]:
        is_rule = "antecedent" in row
        left, right = (frozenset(row["antecedent"]), row["consequent"]) if is_rule else (None, row["items"])
        names = ("freq", "confidence", "listed") if is_rule else ("freq", "support", "closed")
        assert right == sorted(right) and (left, frozenset(right)) not in found
        figures = (row[f"{side}_{name}"] for name in names for side in ("old", "new"))
        found[left, frozenset(right)] = (row["change"], *figures)
    return found
