"""Times and gaps, without Spark."""

from datetime import datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkfcil.errors import InputError
from sparkfcil.inputs.sequences.clock import DAY, MOST_TICKS, Clock
from sparkfcil.inputs.sequences.spellings import Evidence
from sparkfcil.inputs.sequences.times import TimeReader, distinct_texts

EPOCH, MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)


def ticks(values, spelling=None, **options):
    """Each value is seen by a task of its own."""
    column, evidence = pa.array(values), Evidence()
    for at in range(len(column)):
        seen = Evidence()
        seen.see(distinct_texts(column[at : at + 1])[0])
        evidence.add(seen)
    spelling = spelling or evidence.spelling("t")
    reader = TimeReader(
        name="t", spelling=spelling, places=evidence.kept_places, zoned=evidence.zoned, **options
    )
    return reader.ticks(column).to_pylist()


def moments(values, spelling=None, **options):
    return [str(EPOCH + each * MICROSECOND) for each in ticks(values, spelling, **options)]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["09-02-2015", "21-01-2015"], "2015-02-09 00:00:00"),
        (["2/9/2015 8:26", "1/21/2015"], "2015-02-09 08:26:00"),
        (["2/9/15 12:05 AM", "1/21/15 1:00 PM"], "2015-02-09 00:05:00"),
        (["2/9/2015 12:05:01\u202fp.m.", "1/21/2015"], "2015-02-09 12:05:01"),
        (["09.02.2015, 08.26", "21.01.2015"], "2015-02-09 08:26:00"),
        (["9. 2. 2015", "21. 1. 2015"], "2015-02-09 00:00:00"),
        (["09-Feb-15"], "2015-02-09 00:00:00"),
        (["Monday, February 9th, 2015"], "2015-02-09 00:00:00"),
        (["9 Sept 1999"], "1999-09-09 00:00:00"),
        (["2015/2/9"], "2015-02-09 00:00:00"),
        ([" 2015-02-09T08:26:00.25 "], "2015-02-09 08:26:00.250000"),
        (["2015-02-09 08:26:00.123456789"], "2015-02-09 08:26:00.123456"),
        (["2015-02-09T08:26:00-05:30", "2015-02-09T08:26Z"], "2015-02-09 13:56:00"),
        (["2015-02-09 08:26:00 UTC"], "2015-02-09 08:26:00"),
        (["09/Feb/2015:08:26:00 +0100"], "2015-02-09 07:26:00"),
        (["01/01/2015 10:00", "02/02/2015"], "2015-01-01 10:00:00"),
        ([20150209], "2015-02-09 00:00:00"),
        (["20150209082600"], "2015-02-09 08:26:00"),
        ([9022015, 21012015], "2015-02-09 00:00:00"),
    ],
)
def test_spellings_that_need_no_option(texts, expected):
    assert moments(texts)[0] == expected


@settings(max_examples=30)
@given(
    st.lists(st.datetimes(datetime(1000, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(
        [
            ("%d/%m/%Y %H:%M:%S.%f", "day-first"),
            ("%b %d, %Y %I:%M:%S.%f %p", "month-first"),
            ("%Y.%m.%d %H:%M:%S,%f", "year-first"),
        ]
    ),
)
def test_written_times_come_back(times, written):
    pattern, order = written
    assert moments([each.strftime(pattern) for each in times], order) == list(map(str, times))


@pytest.mark.parametrize(
    ("texts", "spelling", "message"),
    [
        (["09-02-2015", "01-03-2015"], None, "--time-format day-first or --time-format month-first"),
        (["21/01/15"], None, "--time-format year-first or --time-format day-first"),
        (["21/01/2015", "22/01/2015", "01/21/2015"], None, "'01/21/2015', which is not a date with the day"),
        (["2015-02-28", "2015-02-29"], None, "'2015-02-29'"),
        (["2015-02-28", "2015-02-28 25:00"], None, "25:00"),
        (["2015-02-28 10:00 PST"], None, "not plainly a date"),
        (["1", "2", "1,5"], None, "'1,5', which is not a number"),
        ([1.0, float("inf")], None, "'inf'"),
        (["1", "9" * 19], None, "18 digits"),
        ([2**63 - 1], "integer", "18 digits"),
        (["2015-02-09 08:00Z", "2015-02-09 09:00"], None, "--time-zone"),
        (["30.02.2015"], "%d.%m.%Y", "'30.02.2015'"),
        (["1"], "%Q", "no strptime pattern"),
        (["1"], "%d%d", "no strptime pattern"),
        (["1423470360000"], "epoch-seconds", "'1423470360000'"),
    ],
)
def test_times_that_are_refused(texts, spelling, message):
    with pytest.raises(InputError, match=message):
        ticks(texts, spelling)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["10", "9", "-1", "+02"], [10, 9, -1, 2]),
        (["1.50", ".25", "3.", "1e2", "5E-2"], [150, 25, 300, 10000, 5]),
        (["1.0", "NULL", None, " ", "NaN"], [1, None, None, None, None]),
        (["1700000000000000001", "1700000000000000002"], [1700000000000000001, 1700000000000000002]),
        ([0.1, 0.3, float("nan")], [1, 3, None]),
        ([1e-7, 12345678901.5], [1, 123456789015000000]),
        ([0.1 + 0.2, 100.0, 1e-40], [300000000000000, 10**17, 0]),
        ([Decimal("1.250"), Decimal("0.000")], [125, 0]),
        (["20150131", "20150132"], [20150131, 20150132]),
        (["NA"], [None]),
    ],
)
def test_numbers_are_exact(values, expected):
    assert ticks(values) == expected


def test_formats_that_are_named():
    assert moments(["1423470360.5"], "epoch-seconds") == ["2015-02-09 08:26:00.500000"]
    assert moments([1423470360000], "epoch-millis") == ["2015-02-09 08:26:00"]
    assert moments(["2015-02"], "%Y-%m") == ["2015-02-01 00:00:00"]
    assert moments(["2015 040 +0100"], "%Y %j %z") == ["2015-02-08 23:00:00"]


def test_zones_and_periods():
    late = ["2024-03-30 23:30-05:00"]
    assert moments(late, period="day") == ["2024-03-30 00:00:00"]
    assert moments(late, period="day", zone="Europe/Berlin") == ["2024-03-31 00:00:00"]
    assert moments(late, period="week") == ["2024-03-25 00:00:00"]
    assert moments(["1969-12-31 23:59"], period="hour") == ["1969-12-31 23:00:00"]
    # The clocks go forward in this night, and yet the days are one apart.
    noons = ["2024-03-30 12:00", "2024-03-31T10:00Z"]
    assert moments(noons, zone="Europe/Berlin") == ["2024-03-30 11:00:00", "2024-03-31 10:00:00"]
    first, second = ticks(noons, zone="Europe/Berlin", period="day")
    assert second - first == DAY
    with pytest.raises(InputError, match="does not fit --time-zone"):
        ticks(["2024-03-31 02:30"], zone="Europe/Berlin")


@pytest.mark.parametrize(
    ("clock", "gap", "expected"),
    [
        (Clock("time"), "5d", 5 * DAY),
        (Clock("time"), "36h", DAY * 3 // 2),
        (Clock("time"), "1 Day 12 hours", DAY * 3 // 2),
        (Clock("time"), "0.1s", 100_000),
        (Clock("time"), timedelta(days=1, microseconds=1), DAY + 1),
        (Clock("time"), 0, 0),
        (Clock("number", 2), 0.07, 7),
        (Clock("number", 17), "1000", MOST_TICKS),
        (Clock("visits"), "3", 3),
    ],
)
def test_gaps(clock, gap, expected):
    assert clock.ticks(gap, "--max-gap") == expected


@pytest.mark.parametrize(
    ("kind", "gap", "message"),
    [
        ("time", 5, "needs a unit"),
        ("time", "5m", "min"),
        ("time", "1 month", "give them in days"),
        ("time", "-1d", "from 0"),
        ("time", timedelta(days=-1), "from 0"),
        ("time", "0.5us", "finer"),
        ("number", "5d", "--time-format"),
        ("number", 1.5, "multiple of 1"),
        ("visits", timedelta(days=1), "counts visits"),
        ("visits", True, "takes a number"),
    ],
)
def test_gaps_that_are_refused(kind, gap, message):
    with pytest.raises(InputError, match=f"(?=.*--max-gap).*{message}"):
        Clock(kind).ticks(gap, "--max-gap")
