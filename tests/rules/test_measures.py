from fractions import Fraction as F
from math import comb, inf
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkfcil.rules import search
from sparkfcil.rules.options import MEASURES
from tests import naive
from tests.rules.oracle import Mined, baskets_of, confidences, defined, keyed, some_baskets

bases = st.sampled_from(["all", "min-max", "luxenburger"])


def textbook(both, left, right, baskets):
    ab, a, b = F(both, baskets), F(left, baskets), F(right, baskets)
    spread = max(ab * (1 - a), a * (b - ab))
    return {
        "freq": both,
        "support": ab,
        "confidence": ab / a,
        "lift": ab / a / b,
        "leverage": ab - a * b,
        "conviction": (1 - b) / (1 - ab / a) if ab < a else None,
        "jaccard": ab / (a + b - ab),
        "kulczynski": (ab / a + ab / b) / 2,
        "zhang": (ab - a * b) / spread if spread else 0,
    }


@given(some_baskets, bases)
@settings(max_examples=30)
def test_measures_are_the_nearest_doubles(baskets, basis):
    total = len(baskets)
    for rule in Mined(baskets).rules(min_confidence=0.3, basis=basis, p_value=True):
        both, left, right = rule["freq"], rule["antecedent_freq"], rule["consequent_freq"]
        wanted = textbook(both, left, right, total)
        assert all(rule[name] == (value and float(value)) for name, value in wanted.items())
        tail = sum(comb(right, k) * comb(total - right, left - k) for k in range(both, left + 1))
        assert rule["p_value"] == pytest.approx(tail / comb(total, left), rel=1e-9)


@given(some_baskets, confidences, bases, st.sampled_from([1, F(4, 3), F(3, 2), 2]))
@settings(max_examples=50)
def test_least_lift(baskets, confidence, basis, lift):
    rules = defined(baskets, 1, confidence, basis)
    wanted = {rule: c for rule, c in rules.items() if F(c[0] * len(baskets), c[1] * c[2]) >= lift}
    assert keyed(Mined(baskets).rules(min_confidence=confidence, basis=basis, min_lift=lift)) == wanted


@given(some_baskets, confidences, bases, st.sampled_from([None, F(1, 12), F(1, 6), F(1, 2)]))
@settings(max_examples=80)
def test_improvement_is_over_every_simpler_rule(baskets, confidence, basis, least):
    freq = naive.frequent_itemsets(baskets, 1)

    def passes(left, right):
        simpler = (F(freq[part | right], freq[part]) for part in naive.subsets(left) if part != left)
        gain = F(freq[left | right], freq[left]) - max(simpler, default=0)
        return gain >= least if least else gain > 0

    wanted = {rule: c for rule, c in defined(baskets, 1, confidence, basis).items() if passes(*rule)}
    options = {"min_improvement": least} if least else {"productive": True}
    assert keyed(Mined(baskets).rules(min_confidence=confidence, basis=basis, **options)) == wanted


@given(some_baskets, st.sampled_from([*MEASURES, "freq"]), st.integers(1, 30), st.integers(1, 3))
@settings(max_examples=40)
def test_top_follows_the_tie_rule(baskets, by, top, shares):
    def rank(rule):
        (left, right), counts = rule
        value = textbook(*counts, len(baskets))[by]
        return -inf if value is None else -value, -counts[0], len(left), sorted(left), sorted(right)

    with patch.object(search, "RULES_PER_BATCH", 100):
        rules = Mined(baskets).rules(shares, min_confidence=0.5, basis="all", top=top, by=by)
    assert list(keyed(rules).items()) == sorted(defined(baskets, 1, F(1, 2), "all").items(), key=rank)[:top]


def test_the_best_p_value_is_the_least():
    mined = Mined(baskets_of("ab*9 cd*3 c*4 d*4"))
    (rule,) = mined.rules(min_confidence=0.1, basis="all", top=1, by="p_value")
    assert (rule["antecedent"], rule["p_value"]) == (["a"], pytest.approx(1 / comb(20, 9)))
