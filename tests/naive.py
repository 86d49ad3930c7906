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


def lattice_by_intersection(baskets, min_count):
    """The same as `lattice`, for many items: closed itemsets are the intersections of baskets."""
    rows_with = {}
    for number, basket in enumerate(baskets):
        for item in basket:
            rows_with[item] = rows_with.get(item, 0) | 1 << number

    def closure(rows):
        return frozenset(item for item, its_rows in rows_with.items() if rows & ~its_rows == 0)

    everything = (1 << len(baskets)) - 1
    level = {frozenset(): everything} if len(baskets) >= min_count else {}
    closed, generators = {}, set()
    while level:
        larger = {}
        for generator, rows in level.items():
            closed[closure(rows)] = rows
            generators.add((closure(rows), generator))
            for item, its_rows in rows_with.items():
                grown, fewer = generator | {item}, rows & its_rows
                if fewer.bit_count() >= min_count and all(
                    level.get(grown - {i}, fewer) != fewer for i in grown
                ):
                    larger[grown] = fewer
        level = larger
    edges = set()
    for lower, rows in closed.items():
        above = {rows & its_rows for item, its_rows in rows_with.items() if item not in lower}
        above = {fewer for fewer in above if fewer.bit_count() >= min_count}
        edges |= {(lower, closure(a)) for a in above if not any(a != b and a & ~b == 0 for b in above)}
    return {itemset: rows.bit_count() for itemset, rows in closed.items()}, generators, edges
