from fractions import Fraction
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkfcil import InputError, IntegrityError, LimitError, local
from sparkfcil.rules import search, size
from sparkfcil.rules.graph import coded, linked
from sparkfcil.rules.options import BASES
from sparkfcil.rules.storage import Storage
from tests.rules.oracle import ITEMS, Mined, baskets_of, confidences, defined, keyed, some_baskets

few_items = st.sets(st.sampled_from(ITEMS), max_size=2)
caps = st.none() | st.integers(1, 3)


@pytest.mark.parametrize("basis", BASES)
@given(some_baskets, st.integers(1, 3), confidences, st.integers(1, 3), st.sampled_from([7, 500]))
@settings(max_examples=40)
def test_a_basis_equals_its_definition(basis, baskets, count, confidence, shares, batch):
    with patch.object(search, "RULES_PER_BATCH", batch):
        rules = Mined(baskets, count).rules(shares, min_confidence=confidence, basis=basis)
    assert keyed(rules) == defined(baskets, count, confidence, basis)


@given(some_baskets, st.integers(1, 3), confidences)
def test_min_max_determines_every_confident_rule(baskets, count, confidence):
    basis = keyed(Mined(baskets, count).rules(min_confidence=confidence))
    for (left, right), (freq, left_freq, _) in defined(baskets, count, confidence, "all").items():
        # Every basis rule that spans this one bounds its freq from below and its antecedent's from above.
        spanning = [counts for (g, rest), counts in basis.items() if g <= left and left | right <= g | rest]
        assert (max(c[0] for c in spanning), min(c[1] for c in spanning)) == (freq, left_freq)


@given(some_baskets, confidences, few_items, few_items, few_items, few_items, caps, caps)
@settings(max_examples=200)
def test_constraints_select_from_all_rules(baskets, confidence, a, b, c, d, most_left, most_right):
    known = {item for basket in baskets for item in basket}
    left_has, right_has = a & known, (c & known) - a
    left_lacks, right_lacks = (b & known) - left_has, (d & known) - right_has
    most_left, most_right = most_left and most_left + len(a) // 2, most_right and most_right + len(c) // 2
    mined = Mined(baskets)
    options = {"min_confidence": confidence, "basis": "all"}
    options |= {"antecedent_has": left_has, "antecedent_lacks": left_lacks, "max_antecedent": most_left}
    options |= {"consequent_has": right_has, "consequent_lacks": right_lacks, "max_consequent": most_right}
    wanted = {
        (left, right): counts
        for (left, right), counts in defined(baskets, 1, confidence, "all").items()
        if left_has <= left and not left & left_lacks and len(left) <= (most_left or 9)
        if right_has <= right and not right & right_lacks and len(right) <= (most_right or 9)
    }
    # A limit that just fits also shows that the quick refusal never overestimates.
    assert keyed(mined.rules(max_rows=len(wanted) or 1, **options)) == wanted


def test_a_rule_on_the_threshold_is_kept():
    rules = keyed(Mined(baskets_of("xy*16 x*4 z*30")).rules(min_confidence=0.8, basis="all"))
    assert rules[frozenset("x"), frozenset("y")] == (16, 20, 16)


def test_constraints_change_no_denominator():
    (rule,) = Mined(baskets_of("xy*3 x*3")).rules(min_confidence=0.1, consequent_has="y")
    assert (rule["antecedent"], rule["confidence"]) == (["x"], 0.5)


def test_caps_keep_short_rules_inside_long_itemsets():
    assert Mined(baskets_of("xyz*2 w")).count(min_confidence=0.5, max_antecedent=1, max_consequent=1) == 6
    wide = Mined([list(range(600))] * 2 + [[-1]], 2)
    assert wide.count(min_confidence=1, max_antecedent=1, max_consequent=1) == 600 * 599
    assert wide.count(min_confidence=1) == 600


def test_huge_counts_meet_the_threshold_exactly():
    mined = Mined(baskets_of("xy*2 x z"), scale=2**36 + 1)
    hair = Fraction(1, 10**30)
    assert mined.count(min_confidence=Fraction(2, 3) - hair, consequent_has="y") == 1
    assert mined.count(min_confidence=Fraction(2, 3) + hair, consequent_has="y") == 0
    for option, value in {"min_lift": Fraction(4, 3), "min_improvement": Fraction(1, 6)}.items():
        assert mined.count(min_confidence=0.5, consequent_has="y", **{option: value}) == 1
        assert mined.count(min_confidence=0.5, consequent_has="y", **{option: value + hair}) == 0


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("count", [1, 9])
def test_a_lattice_in_files_gives_the_same_rules(basis, count, tmp_path):
    baskets = baskets_of("abc*2 abd bcd*2 ae e")
    rules = Mined(baskets, count, folder=str(tmp_path)).rules(min_confidence=0.3, basis=basis)
    assert keyed(rules) == defined(baskets, count, Fraction(3, 10), basis)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("short", ["closed_itemsets", "generators"])
def test_tables_that_do_not_belong_together_are_refused(short):
    baskets = baskets_of("ab a c")
    tables, vocabulary = local.mine(baskets, min_count=1), Mined(baskets).lattice.vocabulary
    parts = [
        (name, getattr(tables, name).to_batches()[0][int(name == short) :])
        for name in ("closed_itemsets", "generators", "edges")
    ]
    with pytest.raises(IntegrityError, match="do not belong together"):
        linked(coded(parts, vocabulary), vocabulary, Storage())


def test_an_astronomical_number_of_rules_is_refused_before_the_first():
    wide = Mined([list(range(3000))] * 2 + [[-1]], 2)
    for options in ({"basis": "all"}, {"max_consequent": 1}, {"consequent_has": 7, "top": 5}):
        with pytest.raises(LimitError, match="more than 1,000,000,000 confident rules"):
            next(wide.derivation(min_confidence=1, **options).rules(wide.lattice))


def test_samples_refuse_only_what_is_too_large(monkeypatch):
    monkeypatch.setattr(size, "FEW_RULES", 0)
    mined, rules = (
        Mined([[item for item in range(12) if item != left_out] for left_out in range(13)]),
        3**12 - 2**12,
    )
    for limit in (rules // 100, rules - 1):
        with pytest.raises(LimitError):
            next(mined.derivation(limit, min_confidence=0).rules(mined.lattice))
    assert mined.count(max_rows=rules, min_confidence=0) == rules


def test_the_limit_is_on_the_rules_that_filters_keep():
    mined = Mined(baskets_of("abcd*2 ab e"))
    assert len(mined.rules(min_confidence=0, basis="all", top=3, max_rows=3)) == 3
    with pytest.raises(LimitError, match="more than 3 rows"):
        mined.rules(min_confidence=0, basis="all", top=4, max_rows=3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_confidence": None}, "--min-confidence 0.8"),
        ({"min_confidence": 80}, "write 80%"),
        ({"min_confidence": "high"}, "--min-confidence takes a share"),
        ({"basis": "minmax"}, "one of min-max"),
        ({"basis": "reduced", "max_consequent": 1}, "Leave out --basis"),
        ({"basis": "min-max", "consequent_has": "tea"}, "Leave out --basis"),
        ({"max_antecedent": 0}, "at least 1"),
        ({"consequent_has": "tae"}, "Did you mean 'tea'"),
        ({"antecedent_lacks": ["Jam"]}, "Did you mean 'jam'"),
        ({"antecedent_has": "tea", "consequent_has": "tea"}, "'tea' is required on both sides"),
        ({"antecedent_has": "tea", "antecedent_lacks": "tea"}, "required and barred"),
        ({"consequent_has": ["tea", "jam"], "max_consequent": 1}, "Raise --max-consequent"),
        ({"min_lift": "nan"}, "takes a ratio"),
        ({"min_improvement": 0}, "--productive"),
        ({"by": "lift"}, "Add --top"),
        ({"top": 10**8}, "at most 5,000,000"),
        ({"correction": "none"}, "Add --significance"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Mined([["tea", "jam"], ["tea"]]).derivation(**{"min_confidence": 0.5} | options)
