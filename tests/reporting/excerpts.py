"""What a report should hold of some baskets, worked out from the naive lattice."""

from collections import Counter
from fractions import Fraction

from sparkfcil.reporting.excerpt import Excerpt, Item, Itemset, Node, Rule, RuleChoice, Spread
from sparkfcil.reporting.options import USUAL_RULES
from tests import naive

AWKWARD_NAMES = [
    "<b>bold</b>",
    "</script><script>document.title='ran'</script><!--",
    "=1+1",
    "$$x^2$$ @lift {{ title }}",
    '"it\'s" &amp; \\N é\\',
    "<img src=x>",
]


def naive_excerpt(baskets, min_count):
    """With a rule for each generator and edge, most confident first."""
    closed, generators, edges = naive.lattice(baskets, min_count)
    names = sorted(set().union(*closed))

    def freq(items):
        return sum(set(items) <= set(basket) for basket in baskets)

    def coded(items):
        return Itemset(sorted(map(names.index, items)), len(items))

    order = sorted(closed, key=lambda items: (-closed[items], coded(items)))
    nodes = []
    for items in order:
        parents = sorted(order.index(lower) for lower, upper in edges if upper == items)
        own = sorted(coded(generator) for closure, generator in generators if closure == items)
        children = sum(lower == items for lower, _ in edges)
        nodes.append(Node(coded(items), closed[items], parents, children, own, len(own)))
    rules = [
        Rule(coded(left), coded(upper - left), closed[upper], closed[lower], freq(upper - left))
        for lower, upper in edges
        for closure, left in generators
        if closure == lower and left
    ]
    rules.sort(key=lambda rule: (-Fraction(rule.freq, rule.antecedent_freq), rule))
    floors = sorted(set(closed.values()))
    cells = Counter((len(items), floors.index(count)) for items, count in closed.items() if items)
    return Excerpt(
        baskets=len(baskets),
        min_count=min_count,
        rows={
            "closed_itemsets": len(closed),
            "generators": len(generators),
            "edges": len(edges),
            "items": len(names),
        },
        dropped={},
        group={},
        spread=Spread(floors, sorted((*cell, count) for cell, count in cells.items())),
        nodes=nodes,
        choice=RuleChoice(rules, "confidence", USUAL_RULES.describe(), len(rules)),
        top_items=sorted(range(len(names)), key=lambda code: -freq([names[code]])),
        items={code: Item(name, freq([name])) for code, name in enumerate(names)},
    )
