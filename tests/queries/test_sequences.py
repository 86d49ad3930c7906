"""Queries for sequences equal mining everything and filtering."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sparkfcil
from sparkfcil import InputError
from sparkfcil.queries.answering import Queries
from sparkfcil.queries.parsing import parse
from tests.queries.oracle import CUSTOMERS, fits, written
from tests.sequences import in_process, naive

# Every item is frequent, whatever else is drawn.
SHARED = [[["a"], ["b", "c"]]] * 2
visits = st.sets(st.sampled_from("abc"), min_size=1, max_size=2).map(sorted)
customers = st.lists(st.lists(visits, min_size=1, max_size=4), min_size=1, max_size=3)
patterns = st.lists(
    st.sampled_from([None, None, None, "*", "a", "b", "c", "bc", "a*", "b*"]), min_size=1, max_size=5
)


def sequence_query(pattern, count):
    elements = ", ".join("*" if part is None else written(part) for part in pattern)
    return f"MINING SEQUENTIAL PATTERNS FROM customers WITH {elements} SUPPORT COUNT {count}"


def matches(sequence, pattern):
    if not pattern:
        return not sequence
    if pattern[0] is None:
        return any(matches(sequence[start:], pattern[1:]) for start in range(len(sequence) + 1))
    return bool(sequence) and fits(sequence[0], pattern[0]) and matches(sequence[1:], pattern[1:])


def filtered(histories, pattern, count, kind):
    every = naive.frequent(histories, count)
    return naive.of_kind({found: freq for found, freq in every.items() if matches(found, pattern)}, kind)


def sequences_in(frame):
    return {tuple(map(tuple, row.sequence)): row.freq for row in frame.collect()}


@settings(max_examples=80)
@given(customers, patterns, st.integers(1, 2), st.sampled_from(["maximal", "closed", "frequent"]))
def test_any_query(histories, pattern, count, kind):
    query, histories = parse(sequence_query(pattern, count)), histories + SHARED
    found = in_process.mine(histories, query.threshold.count, pattern=query.pattern, kind=kind)
    assert found == filtered(histories, pattern, count, kind)


def test_the_five_customers(spark):
    frame = spark.createDataFrame([(each,) for each in CUSTOMERS], "sequence array<array<string>>")
    frame.coalesce(1).createOrReplaceTempView("customers")
    text = "MINING SEQUENTIAL PATTERNS FROM customers WITH *, (E), *, (A), *, (B), * SUPPORT 40%"
    longest = sparkfcil.query(spark, text)
    assert sequences_in(longest) == {tuple(map(tuple, "DECABF")): 2}
    longest.unpersist()
    with Queries(spark) as queries:
        every_match = queries.ask(text, kind="frequent")
        found = sequences_in(every_match)
        assert len(found) == 8
        assert found == filtered(CUSTOMERS, [None, "E", None, "A", None, "B", None], 2, "frequent")
        assert queries.ask(sequence_query(["F", None], 3)).collect() == []
        with pytest.raises(
            InputError, match=r"'e' is not among the items of table customers\. Did you mean 'E'"
        ):
            queries.ask(sequence_query(["e", None], 2))
    assert not every_match.is_cached
