import re
from dataclasses import replace

import pytest

from sparkfcil.errors import InputError
from sparkfcil.reporting.document import document
from sparkfcil.reporting.excerpt import MOST_ITEMS, Item, Itemset, Node, RuleChoice, Spread
from sparkfcil.reporting.options import asked_rules
from sparkfcil.reporting.wording import distinct_names, percent, shown_name
from sparkfcil.rules.options import RuleOptions
from tests.lattices import BOOK_SHOP
from tests.reporting.excerpts import naive_excerpt

BOOKS = naive_excerpt(BOOK_SHOP, 3)


def paragraph(excerpt, name):
    found = re.search(rf'id="{name}">(.*?)</p>', document(excerpt, "")[0].decode(), re.DOTALL)
    return " ".join(re.sub("<.*?>", "", found[1]).split())


def test_long_names_and_itemsets_leave_room_for_fewer():
    name, count = shown_name("<" * 100_000), 60
    itemsets = [
        Itemset([*range(start * MOST_ITEMS, (start + 1) * MOST_ITEMS)], 10**6) for start in range(count)
    ]
    excerpt = replace(
        BOOKS,
        nodes=[Node(itemset, 3, [], 0, [], 0) for itemset in itemsets],
        items=dict.fromkeys(range(count * MOST_ITEMS), Item(name, 3)),
        spread=Spread([3], [(40, 0, count)]),
    )
    page, contents = document(excerpt, name * 1000)
    assert 3_000_000 < len(page) == contents.size < 5_000_000
    assert f"the {contents.closed_itemsets} most frequent of 60 combinations".encode() in page
    assert b"Only the first 200 items" in page and not contents.has_all_rules


def test_the_page_says_which_rules_it_has():
    options = RuleOptions.of(
        min_confidence="99.99%", consequent_has="A", max_antecedent=2, min_lift=1.5, significance=0.05
    )
    excerpt = replace(BOOKS, choice=RuleChoice(BOOKS.choice.rules, "lift", options.describe(), None, 1200))
    assert paragraph(excerpt, "conditions") == (
        "Conditions. Any rule; confidence at least 99.99%; “If” has at most 2 items; “Then” has A; "
        "lift at least 1.5; passes Fisher's test at the 5% level, corrected for the number of rules."
    )
    assert paragraph(excerpt, "rules-left-out") == (
        "This report holds the 12 rules with the highest lift, among those that hold in at least "
        "1,200 baskets. The others are left out."
    )


def test_items_that_look_alike_are_told_apart():
    assert distinct_names(["mug", "mug", "jar"], [7, 8, 9]) == ["mug (7)", "mug (8)", "jar"]
    long = ["x" * 200 + middle + "x" * 200 for middle in "ab"]
    assert [name[-5:] for name in distinct_names(long, long)] == ["x (1)", "x (2)"]


def test_only_all_is_100_percent():
    shares = [1, 3195 / 3196, 0.9995, 1 - 1e-9, 0.25, 2 / 88162]
    assert [*map(percent, shares)] == ["100%", "99.97%", "99.95%", "99.9999999%", "25%", "0.00227%"]


def test_rule_options():
    assert asked_rules({"top": None, "productive": False}, has_rules=True) is None
    assert asked_rules({"min_confidence": 0}, has_rules=False).min_confidence == 0
    assert asked_rules({"min_lift": 2}, has_rules=False) == RuleOptions.of(min_confidence=0.1, min_lift=2)
    with pytest.raises(InputError, match="--min-lift would derive others"):
        asked_rules({"min_lift": 2}, has_rules=True)
    with pytest.raises(InputError, match="no option confidence"):
        asked_rules({"confidence": 0.5}, has_rules=False)
