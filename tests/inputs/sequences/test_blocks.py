"""Rows and SPMF's words as blocks of visits, and the options, without Spark."""

import argparse
from collections import Counter

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkfcil.baskets import block_from_lists
from sparkfcil.cli.reading import add_reading_arguments
from sparkfcil.cli.sequence_reading import (
    add_sequence_columns,
    add_sequence_reading_arguments,
    sequence_read_options,
)
from sparkfcil.errors import InputError
from sparkfcil.inputs.sequences.events import visits_of
from sparkfcil.inputs.sequences.options import SequenceReadOptions
from sparkfcil.inputs.sequences.spmf import block_from_words
from tests.inputs.sequences.reading import contents

COLUMNS = {"customer": "c", "time": "t", "item": "i"}


def spmf(text, timed=False):
    words = block_from_lists(pa.array([line.split() for line in text.split("\n")]), Counter())
    return contents([block_from_words(words, "f", timed=timed)], {})


@settings(max_examples=50)
@given(
    st.lists(
        st.tuples(
            st.sampled_from("pqr"), st.sampled_from([-(2**61), -1, 9, 10, 2**61]), st.sampled_from("abc")
        ),
        min_size=1,
    )
)
def test_rows_in_any_order_make_the_same_visits(rows):
    table = pa.table(list(map(list, zip(*rows, strict=True))), names=["customer", "time", "item"])
    expected = []
    for customer in {row[0] for row in rows}:
        times = sorted({time for who, time, _ in rows if who == customer})
        visits = (sorted({row[2] for row in rows if row[:2] == (customer, time)}) for time in times)
        expected.append(("|".join(map(" ".join, visits)), times))
    found = contents([visits_of(table, Counter())], {})
    assert list(zip(found.customers, found.times, strict=True)) == sorted(expected)


def test_spmf_lines_without_visits_or_items():
    assert spmf("-2\n1 -1 -1 2 2 -2\n-2").customers == ["", "", "1||2"]
    assert spmf("-2").customers == [""]


@pytest.mark.parametrize(
    ("text", "timed", "rule"),
    [
        ("1 -1 -2\n1 -1 2", False, "'1 -1 2'.*ends in -2"),
        ("1 -1 -2 2 -1 -2", False, "line of their own"),
        ("1 -1 -2\n<1> 2 -1 -2", False, "'<1> 2 -1 -2'.*or none has"),
        ("<1> 2 -1 3 -1 -2", True, "or none has"),
        ("<2> 2 -1 <2> 3 -1 -2", True, "rise"),
    ],
)
def test_bad_spmf_lines_are_shown(text, timed, rule):
    with pytest.raises(InputError, match=rule):
        spmf(text, timed)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"customer": "c"}, "Add --time COL and --item COL"),
        (COLUMNS | {"sequence_col": "s"}, "either"),
        (COLUMNS | {"weight": "w"}, "--weight does not apply"),
        ({"truncate_time": "day"}, "--time names"),
        (COLUMNS | {"truncate_time": "year"}, "one of second"),
        (COLUMNS | {"time_format": "dd-MM-yyyy"}, "strptime"),
        (COLUMNS | {"time_format": "%d/%M/%Y"}, "no month"),
        (COLUMNS | {"time_format": "%Y-%m-%d %I:%M"}, "AM or PM"),
        (COLUMNS | {"time_format": "%Y %j %z", "truncate_time": "day"}, "needs --time-zone"),
    ],
)
def test_options_that_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        SequenceReadOptions(**options)


def test_flags_alone_and_beside_those_of_baskets():
    alone, both = argparse.ArgumentParser(), argparse.ArgumentParser()
    add_sequence_reading_arguments(alone)
    add_reading_arguments(both)
    add_sequence_columns(both)
    flags = ["--customer", "c", "--time", "t", "--item", "i", "--no-header", "--exclude", "x"]
    expected = SequenceReadOptions(**COLUMNS, header=False, exclude="x")
    assert sequence_read_options(alone.parse_args(flags)) == expected
    assert sequence_read_options(both.parse_args([*flags, "--basket", "b"])) == expected
    assert "--basket" not in alone.format_help() and "%d/%m/%Y" in alone.format_help()
