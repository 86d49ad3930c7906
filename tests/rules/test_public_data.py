import csv
from collections import defaultdict

import pytest

from tests.rules.oracle import Mined

BASES = ("exact", "min-max", "reduced", "luxenburger", "all")
ONE_CONSEQUENT = {"basis": "all", "max_consequent": 1}


@pytest.mark.parametrize(
    ("case", "count", "wanted"),
    [
        ("mushroom", 2438, {0.9: (558, 1603, 1311, 607, 24408), 0.5: (558, 5762, 2088, 1192, 79437)}),
        (
            "chess",
            2557,
            {0.9: (2228, 191656, 26863, 24635, 349298), 0.5: (2228, 321140, 27807, 25579, 552564)},
        ),
        ("connect", 65531, {0.9: (161, 4884, 1123, 962, 8092)}),
    ],
)
def test_sizes_of_the_bases(public_data, case, count, wanted):
    lines = (public_data / "fimi" / f"{case}.dat").read_text().splitlines()
    mined = Mined([line.split() for line in lines if line.strip()], count)
    found = {
        least: tuple(mined.count(min_confidence=least, basis=basis) for basis in BASES) for least in wanted
    }
    assert found == wanted


def rule_between(rules, left, right):
    (rule,) = (rule for rule in rules if (rule["antecedent"], rule["consequent"]) == ([left], [right]))
    return rule


def test_groceries_as_published_for_arules(public_data):
    lines = (public_data / "real" / "groceries.csv").read_text().splitlines()
    baskets = [[item.strip() for item in line.split(",") if item.strip()] for line in lines]
    rules = Mined(baskets, 60).rules(min_confidence=0.25, **ONE_CONSEQUENT)
    herbs = rule_between(rules, "herbs", "root vegetables")
    assert (len(rules), herbs["freq"], herbs["confidence"], round(herbs["lift"], 6)) == (
        463,
        69,
        0.43125,
        3.956477,
    )
    mined = Mined(baskets, 10)
    assert mined.count(min_confidence=0.5, **ONE_CONSEQUENT) == 5668
    assert mined.count(min_confidence=0.8, **ONE_CONSEQUENT) == 410
    assert mined.count(min_confidence=0.8, productive=True, **ONE_CONSEQUENT) == 392


def test_bread_basket_as_published_for_arules(public_data):
    baskets = defaultdict(list)
    with open(public_data / "real" / "BreadBasket_DMS.csv", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            if row["Item"] != "NONE":
                baskets[row["Transaction"]].append(row["Item"])
    rules = Mined(list(baskets.values()), 95).rules(min_confidence=0.5, **ONE_CONSEQUENT)
    toast = rule_between(rules, "Toast", "Coffee")
    assert (round(toast["confidence"], 7), round(toast["lift"], 7)) == (0.7044025, 1.4724315)
