"""Oracles that follow the definitions word for word. They import nothing from the package."""

from itertools import combinations


def subsets(items):
    items = sorted(items)
    return (frozenset(chosen) for size in range(len(items) + 1) for chosen in combinations(items, size))


def frequent_itemsets(baskets, min_count):
    """Every frequent itemset with its freq, the empty one included."""
    baskets = [frozenset(basket) for basket in baskets]
    counted = {s: sum(s <= basket for basket in baskets) for s in subsets(frozenset().union(*baskets))}
    return {itemset: freq for itemset, freq in counted.items() if freq >= min_count}


def lattice(baskets, min_count):
    """{closed itemset: freq}, {(closed itemset, generator)} and {(subset, superset)}."""
    frequent = frequent_itemsets(baskets, min_count)
    items = frozenset().union(*frequent)
    closed = {s: f for s, f in frequent.items() if all(frequent.get(s | {i}) != f for i in items - s)}
    minimal = [s for s, f in frequent.items() if all(frequent[s - {i}] != f for i in s)]
    generators = {(c, g) for c, f in closed.items() for g in minimal if g <= c and frequent[g] == f}
    edges = set()
    for lower in closed:
        above = [upper for upper in closed if lower < upper]
        edges |= {(lower, upper) for upper in above if not any(middle < upper for middle in above)}
    return closed, generators, edges
