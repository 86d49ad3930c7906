"""What a task does with its rows, without Spark."""

from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkfcil.changes.counting import COUNTS, counted
from sparkfcil.changes.criteria import ITEMSETS, RULES, SIDES, Bar, Criteria, LeastChange, stated_share
from sparkfcil.changes.highlights import Highlights
from sparkfcil.changes.tables import ChangeTables
from sparkfcil.changes.verdicts import FALLING, RISING, UNREPORTED, Counts, verdicts
from sparkfcil.errors import InputError
from sparkfcil.items import Vocabulary
from tests import naive
from tests.changes import oracle
from tests.rules.oracle import baskets_of, confidences

VOCABULARY = Vocabulary.sorted(pa.array(list("abcde")), np.zeros(5, np.int64))
FIGURES = [f"{side}_{name}" for side in SIDES for name in (*COUNTS, "listed", "baskets")]
SCHEMA = pa.schema(
    {"scope": pa.string(), "antecedent": pa.list_(pa.string()), "items": pa.list_(pa.string())}
    | dict.fromkeys([*FIGURES, "side", "freq"], pa.int64())
)

some_baskets = st.lists(st.sets(st.sampled_from("abcde")).map(sorted), min_size=1, max_size=10)
some_threshold = st.one_of(st.integers(1, 4), st.sampled_from([Fraction(1, 5), Fraction(1, 3), Fraction(1)]))


def compared(old, new, thresholds, confidence, *, chunk=1000, min_change=0, min_ratio=1):
    # Another group holds everything, very often, and must answer no question.
    closed, patterns = [{"scope": "other", "items": list("abcde"), "side": s, "freq": 99} for s in (0, 1)], {}
    for number, (side, baskets, threshold) in enumerate(zip(SIDES, (old, new), thresholds, strict=True)):
        for items, freq in naive.lattice(baskets, oracle.needed(threshold, baskets))[0].items():
            closed.append({"scope": "", "items": sorted(items), "side": number, "freq": freq})
        for (left, right), counts in oracle.listings(baskets, threshold, confidence).items():
            key = {"scope": "", "antecedent": None if left is None else sorted(left), "items": sorted(right)}
            row = patterns.setdefault((left, right), key | dict.fromkeys(FIGURES, 0))
            row |= {f"{side}_{name}": count for name, count in zip(COUNTS, counts, strict=True)}
            row |= {f"{side}_listed": 1, "old_baskets": len(old), "new_baskets": len(new)}
    rows = pa.Table.from_pylist([*closed, *patterns.values()], SCHEMA)
    bars = tuple(Bar(Fraction(0), t) if isinstance(t, int) else Bar(t, 1) for t in thresholds)
    criteria = Criteria(LeastChange.of(min_change, min_ratio), bars, confidence)
    tables = ChangeTables(criteria, VOCABULARY, pa.schema([]))
    filled = list(counted((rows.slice(at, chunk) for at in range(0, len(rows), chunk)), VOCABULARY))
    return {kind: [tables.rows(kind, each) for each in filled] for kind in (ITEMSETS, RULES)}


def rows_of(tables):
    return [row for table in tables for row in table.to_pylist()]


@settings(max_examples=80)
@given(
    some_baskets,
    some_baskets,
    st.tuples(some_threshold, some_threshold),
    confidences,
    st.sampled_from([7, 1000]),
    st.sampled_from([0, Fraction(1, 6), Fraction(1, 4)]),
    st.sampled_from([1, Fraction(3, 2), 2]),
)
def test_changes_are_those_of_the_definition(old, more, thresholds, confidence, chunk, min_change, min_ratio):
    new, least = old[1:] + more[:4], {"min_change": min_change, "min_ratio": min_ratio}
    found = compared(old, new, thresholds, confidence, chunk=chunk, **least)
    assert oracle.keyed(*map(rows_of, found.values())) == oracle.changes(
        old, new, thresholds, confidence, **least
    )


def test_what_is_no_longer_closed_or_in_the_basis_is_not_gone():
    found = compared(baskets_of("ab*2 a c"), baskets_of("abd*2 c*2"), (1, 1), Fraction(1, 2))
    (a,) = (row for row in rows_of(found[ITEMSETS]) if row["items"] == ["a"])
    assert (a["change"], a["new_freq"], a["support_change"], a["new_closed"]) == ("falling", 2, -0.25, False)
    (rule,) = (
        row for row in rows_of(found[RULES]) if (row["antecedent"], row["consequent"]) == (["a"], ["b"])
    )
    assert (rule["change"], rule["new_confidence"], rule["new_listed"]) == ("rising", 1, False)
    assert (rule["old_lift"], rule["new_lift"]) == (4 / 3, 2)


def test_supports_that_are_equal_as_floats_still_differ():
    n = 2**39 - 2
    old, new = np.array([[n - 1, n, 7], [n, n + 1, 100]]), np.array([[n, n - 1, 21], [n + 1, n, 300]])
    assert np.array_equal(old[0] / old[1], new[0] / new[1])
    criteria = Criteria(LeastChange(), (Bar(Fraction(0), 1),) * 2)
    found = verdicts(Counts(*old, old[1]), Counts(*new, new[1]), criteria, of_rules=False)
    assert found.tolist() == [RISING, FALLING, UNREPORTED]


def test_highlights_of_several_tasks():
    old, new = baskets_of("a b*2 c*3 d*4 e*10"), baskets_of("a*2 b*6 c*5 d*7")
    whole = Highlights([ITEMSETS])
    for table in filter(len, compared(old, new, (1, 1), Fraction(1), chunk=2)[ITEMSETS]):
        part = Highlights([ITEMSETS])
        part.see(ITEMSETS, table)
        whole.add(part.note())
    details = whole.details()
    assert details["changes"][ITEMSETS] == {"new": 0, "gone": 1, "rising": 4, "falling": 0}
    assert [each["itemsets"][0]["items"][0] for each in details["top_changes"][ITEMSETS]] == list("ebdc")


def test_a_manifests_float_gives_back_the_threshold():
    for share in (Fraction(5, 7), Fraction(7, 100), Fraction("0.000000123456")):
        assert stated_share(float(share)) == share


@pytest.mark.parametrize("least", [(5, None), ("-1%", None), ("x", None), (None, 0.2), (None, "20%")])
def test_a_bad_least_change_is_refused(least):
    with pytest.raises(InputError, match="--min-change" if least[0] else "--min-ratio"):
        LeastChange.of(*least)
