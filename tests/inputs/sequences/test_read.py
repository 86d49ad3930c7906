from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from sparkfcil.errors import InputError
from sparkfcil.inputs.sequences.clock import DAY, Clock
from tests.inputs.sequences.reading import read

COLUMNS = {"customer": "customer", "time": "date", "item": "item"}
FIVE = ["A E|A|A C E|C E", "B D|A E|B C|A E|A B E|F", "C|A C|A C E", "C|E|E|C E", "D|D E F|C E F|A D|B D|D F"]


def test_the_example_holds_the_five_customers(spark):
    path = Path(__file__).parents[3] / "examples/visits.csv"
    found = read(spark, path, **COLUMNS)
    assert (found.customers, found.tally) == (FIVE, {})
    assert found.times[2][1] - found.times[2][0] == found.source.clock.ticks("5d", "--max-gap")
    assert found.source.description["times"] == "year-first" and found.source.paths


def test_the_whole_column_decides_which_way_round_dates_are(spark, write):
    either = "customer;date;item\n" + "1;09-02-2015;b\n1;01-03-2015;c\n" * 150
    folder = write(either, "days/1.csv").parent
    with pytest.raises(InputError, match=r"'09-02-2015'.*--time-format day-first or --time-format month"):
        read(spark, folder, **COLUMNS)
    write(
        "item;customer;date\na;1;21-01-2015\nx;;21-01-2015\ny;1;\ny;2;NULL\nz;NA;21-01-2015\n", "days/2.csv"
    )
    found = read(spark, folder, **COLUMNS)
    assert found.customers == ["a|b|c"]
    assert found.tally == {
        "rows without a customer": 1,
        "rows without a time": 2,
        "rows with a word such as NULL or NA for a customer": 1,
    }


def test_a_late_date_that_contradicts_the_first_is_refused(spark, write):
    path = write("customer,date,item\n" + "1,21/01/2015,a\n" * 300 + "1,01/22/2015,b\n")
    with pytest.raises(InputError, match="'01/22/2015', which is not a date with the day first"):
        read(spark, path, **COLUMNS)


def test_where_item_lists_and_names(spark, write):
    path = write("customer,date,item,name\n1,soon,z,Zed\n1,10,a,Ale\n1,9.5,b,Bun\n1,11,c,Cod\n2,1,c,Cod\n")
    names = {"lookup": path, "lookup_key": "item", "lookup_name": "name"}
    found = read(spark, path, **COLUMNS, where="name != 'Zed'", exclude="c", **names)
    assert (found.customers, found.times) == (["", "b|a|"], [[10], [95, 100, 110]])
    assert found.source.clock == Clock("number", 1)
    assert found.tally == {"rows removed by --where": 1, "items removed by --exclude": 2}
    assert found.source.names.columns == ["item", "name"]


def test_typed_times(spark, setting):
    rows = [
        (7, datetime(2024, 3, 1, 23, 30, tzinfo=UTC), date(2024, 3, 1), 20240301, 10, 0.3, 1),
        (7, datetime(2024, 3, 2, 0, 30, tzinfo=UTC), date(2024, 2, 29), 20240229, 9, 0.2, 8_000_000_000),
        (7, None, None, None, None, float("nan"), 3),
    ]
    frame = spark.createDataFrame(rows, "c int, at timestamp, day date, key int, n int, x double, i long")
    setting("spark.sql.session.timeZone", "America/New_York")

    def gaps(time, **options):
        found = read(spark, frame, customer="c", time=time, item="i", **options)
        assert found.tally == {"rows without a time": 1}
        return found.customers[0], found.times[0][-1] - found.times[0][0]

    assert gaps("at") == ("1|8000000000", DAY // 24)
    assert gaps("at", truncate_time="day") == ("1 8000000000", 0)
    assert gaps("day") == gaps("key") == ("8000000000|1", DAY)
    assert gaps("n") == gaps("x") == ("8000000000|1", 1)
    with pytest.raises(InputError, match="plain numbers"):
        gaps("n", truncate_time="day")
    with pytest.raises(InputError, match="'Mars' is unknown"):
        gaps("at", time_zone="Mars")


def test_arrays_of_arrays(spark):
    rows = [(1, [[1, 2], None, [], [3, None]], [1]), (2, None, [1]), (3, [], [1]), (4, [[5]], [1])]
    frame = spark.createDataFrame(rows, "id int, visits array<array<int>>, flat array<int>")
    found = read(spark, frame, where="id < 4")
    assert (found.customers, found.times) == (["", "1 2||3"], [[], [0, 1, 2]])
    assert found.tally == dict.fromkeys(
        ["null sequences", "null visits", "null or blank items", "rows removed by --where"], 1
    )
    assert (found.source.clock, found.source.item_type) == (Clock("visits"), "int32")
    with pytest.raises(InputError, match=r"transform\(flat"):
        read(spark, frame, sequence_col="flat")
    with pytest.raises(InputError, match="--customer COL --time COL"):
        read(spark, frame.drop("visits"))


def test_spmf(spark, write):
    text = "@ITEM=1=tea\r\n@ITEM=2=-1\r\n@ITEM=-1=|\r\n# two\r\n1  2 -1\t3 -1 -2 \r\n\r\n3 -1 1 -2\r\n-2"
    found = read(spark, write(text, "named.txt"))
    assert (found.customers, found.times) == (["", "-1 tea|3", "3|tea"], [[], [0, 1], [0, 1]])
    timed = read(spark, write("<0> 1 -1 <7> 2 3 -1 -2\n<3> 1 -1 -2\n", "timed.txt"))
    assert (timed.customers, timed.times) == (["1", "1|2 3"], [[3], [0, 7]])
    with pytest.raises(InputError, match="--format spmf"):
        read(spark, write("1 2 3\n", "baskets.dat"))


@pytest.mark.parametrize("name", ["SIGN.txt", "BMS1_spmf.txt", "OnlineRetail_II_best.txt"])
def test_public_sequences(spark, public_data, name):
    path = public_data / "sequences" / name
    lines = [line.split("-1")[:-1] for line in path.read_text().splitlines() if line.strip()]
    expected = ["|".join(" ".join(sorted(set(visit.split()))) for visit in line) for line in lines]
    assert read(spark, path).customers == sorted(expected)
