"""Queries for rules equal mining everything and filtering. No JVM."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkfcil import InputError, LimitError
from sparkfcil.queries.asking import Question
from sparkfcil.queries.parsing import parse
from tests.queries.oracle import VISITS, answered, filtered_rules, rule_query, rules_in, sides
from tests.rules.oracle import Mined, baskets_of

# Dense, so that most queries have an answer.
baskets_by_gaps = st.lists(
    st.sets(st.sampled_from("abcdef"), max_size=4).map(lambda gaps: sorted(set("abcdef") - gaps)),
    min_size=1,
    max_size=12,
)
counts, percents = st.integers(1, 4), st.sampled_from([0, 25, 50, 60, 75, 100])


def items_of(baskets):
    return {item for basket in baskets for item in basket}


@settings(max_examples=250)
@given(baskets_by_gaps, counts, percents, st.sampled_from([None, None, 1, 2, 4]), st.data())
def test_from_baskets_with_any_boost(baskets, count, percent, boost, data):
    asked = *data.draw(sides(items_of(baskets))), count, percent
    assert answered(baskets, rule_query("t", *asked), boost=boost) == filtered_rules(baskets, *asked)


@settings(max_examples=60)
@given(baskets_by_gaps, counts, percents, st.sampled_from([1, 1000, 2**29 - 1]), st.data())
def test_weights_count_as_copies(baskets, count, percent, scale, data):
    weights = data.draw(st.lists(st.integers(1, 4), min_size=len(baskets), max_size=len(baskets)))
    left, right = data.draw(sides(items_of(baskets)))
    copies = [basket for basket, weight in zip(baskets, weights, strict=True) for _ in range(weight)]
    wanted = filtered_rules(copies, left, right, count, percent)
    text = rule_query("t", left, right, count * scale, percent)
    assert answered(baskets, text, weights=[weight * scale for weight in weights]) == {
        rule: tuple(freq * scale for freq in freqs) for rule, freqs in wanted.items()
    }


@settings(max_examples=100)
@given(baskets_by_gaps, counts, percents, st.data())
def test_from_a_lattice_at_a_higher_support(baskets, count, percent, data):
    asked = *data.draw(sides(items_of(baskets))), count, percent
    lattice = Mined(baskets).lattice
    question = Question.of_lattice(parse(rule_query("t", *asked)), lattice.vocabulary, len(baskets), 1, 10**9)
    assert ({} if question.obstacle else rules_in(question, lattice)) == filtered_rules(baskets, *asked)


def test_the_visits_as_baskets():
    text = "MINING ASSOCIATION RULES FROM visits WITH (A), (*) SUPPORT 10% CONFIDENCE 30%"
    found = {
        ("".join(left), "".join(right)): freqs[:2] for (left, right), freqs in answered(VISITS, text).items()
    }
    assert found == {("A", "C"): (3, 9), ("A", "E"): (6, 9)}


def test_an_antecedent_is_counted_in_baskets_without_the_consequent():
    found = answered(baskets_of("xy*3 x*3"), rule_query("t", "*", "y", 1, 0))
    assert found == {(frozenset("x"), frozenset("y")): (3, 6, 3)}


@pytest.mark.parametrize(("left", "right"), [("x", "*"), ("*", "y"), ("x", "y")])
def test_thresholds_are_inclusive(left, right):
    baskets = baskets_of("xy*7 x*3 z*90")
    text = "mining association rules from t with ({}), ({}) support {} confidence {}"
    assert len(answered(baskets, text.format(left, right, 0.07, 0.7))) == 1
    assert not answered(baskets, text.format(left, right, 0.0701, 0.7))
    assert not answered(baskets, text.format(left, right, 0.07, 0.7001))


def test_named_items_that_never_meet():
    assert answered(baskets_of("a b c d"), rule_query("t", "ab*", "cd*", 1, 0)) == {}


def test_what_goes_with_other_items_is_never_mined():
    """Any 39 of these 40 items are a basket, which makes 2^40 closed itemsets."""
    others = [f"i{number}" for number in range(40)]
    baskets = [[item for item in others if item != gap] for gap in others] + [["tea", "i1"]] * 2
    found = answered(baskets, rule_query("t", ["tea"], "*", 1, 50))
    assert found == {(frozenset(["tea"]), frozenset(["i1"])): (2, 2, 41)}


def test_many_named_items_do_not_multiply_the_lattice():
    named = [f"i{number}" for number in range(40)]
    baskets = [[item for item in named if item != gap] for gap in named] + [[*named, "tea"]]
    assert list(answered(baskets, rule_query("t", named, "*", 1, 0)).values()) == [(1, 1, 1)]


def test_countless_consequents_are_refused_at_once():
    long_basket = [f"i{number}" for number in range(3000)]
    with pytest.raises(LimitError, match="more than 1,000,000,000"):
        answered([long_basket, long_basket, ["z"]], rule_query("t", ["i7"], "*", 2, 50))


def test_an_unknown_item_gets_near_matches():
    with pytest.raises(
        InputError, match=r"'cofee' is not among the items of the baskets\. Did you mean 'coffee'"
    ):
        answered([["coffee", "tea"], ["tea"]], rule_query("t", ["cofee"], "*", 2, 0))


def test_an_item_on_both_sides_is_refused():
    with pytest.raises(InputError, match="'a' is on both sides"):
        answered(baskets_of("ab"), rule_query("t", "a*", "ab", 1, 0))
