"""The job, the database and the command on Spark."""

import json
from datetime import timedelta

import pyarrow.parquet as pq
import pytest

import sparkfcil
from sparkfcil.cli.main import main
from sparkfcil.errors import InputError, LimitError
from sparkfcil.inputs.sequences.options import SequenceReadOptions
from sparkfcil.inputs.sequences.read import read_sequences
from sparkfcil.pipeline.balance import Split
from sparkfcil.rules.constraints import Side
from sparkfcil.sequences.database import SequenceDatabase
from sparkfcil.sequences.options import SequenceOptions
from tests.sequences import naive
from tests.sequences.naive import FIVE_CUSTOMERS

COLUMNS = {"customer": "who", "time": "day", "item": "what"}


def frame_of(spark, customers, item_type="string"):
    rows = [([list(visit) for visit in visits],) for visits in customers]
    return spark.createDataFrame(rows, f"sequence array<array<{item_type}>>")


def database_of(spark, customers, **settings):
    source = read_sequences(spark, frame_of(spark, customers), SequenceReadOptions())
    return SequenceDatabase.of(source, **settings)


def rows_of(frame):
    rows = frame.collect()
    frame.unpersist()
    found = {tuple(map(tuple, row.sequence)): row.freq for row in rows}
    assert len(found) == len(rows)
    return found


@pytest.fixture
def visits(tmp_path):
    """Ann's y is near her third x only. As text, Bob's dates would sort the other way."""
    path = tmp_path / "visits.csv"
    path.write_text(
        "who,day,what\nAnn,01-01-2015,x\nAnn,20-01-2015,x\nAnn,08-02-2015,x\nAnn,09-02-2015,y\n"
        "Bob,02-02-2015,y\nBob,30-01-2015,x\nCy,21-01-2015,z\n"
    )
    return path


def test_shards_and_tasks_give_the_oracles_answers(spark):
    anchored = (Side(required=("A",)), None, Side.exactly("E"))
    with database_of(spark, [*FIVE_CUSTOMERS, []], split=Split(tasks=3, entries_per_task=280)) as database:
        assert database.customers == 6
        closed = database.mine(SequenceOptions(kind="closed", min_count=2))
        compared = database.mine(SequenceOptions(min_count=1, max_gap=2), anchored)
    assert {row.support == row.freq / 6 for row in closed.collect()} == {True}
    assert rows_of(closed) == naive.mine(FIVE_CUSTOMERS, 2, kind="closed")
    assert rows_of(compared) == naive.mine(FIVE_CUSTOMERS, 1, kind="maximal", max_gap=2, pattern=anchored)


def test_a_database_answers_again_and_again(spark, tmp_path):
    options = SequenceOptions(min_support="40%")
    pattern = (None, Side.exactly("E"), None, Side.exactly("A", "A"), None, Side.exactly("B"), None)
    with database_of(spark, FIVE_CUSTOMERS) as database:
        found = database.mine(options, pattern, output=tmp_path / "out")
        assert rows_of(found) == {tuple(zip("DECABF")): 2}
        assert not rows_of(database.mine(SequenceOptions(min_count=3), pattern))
        with pytest.raises(InputError, match="Did you mean 'A'"):
            database.mine(options, (Side.exactly("a"),))
        with pytest.raises(LimitError, match="more than 11 rows"):
            database.mine(SequenceOptions(min_count=2, max_rows=11))
        assert dict(database.item_counts().collect()) == {"A": 4, "B": 2, "C": 5, "D": 2, "E": 5, "F": 2}


def test_a_huge_search_is_refused_with_a_count_that_fits(spark, tmp_path):
    long = [[item] for item in range(60)]
    customers = frame_of(spark, [long, long, long[:5]], "int")
    with pytest.raises(LimitError, match=r"about .*e\+\d\d sequences.* --min-count 3 "):
        sparkfcil.mine_sequences(customers, min_count=2, kind="frequent", output=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_names_stand_beside_the_items(spark, visits):
    lookup = spark.createDataFrame([("x", "Tea"), ("y", "Milk")], "code string, title string")
    naming = {"lookup": lookup, "lookup_key": "code", "lookup_name": "title"}
    found = sparkfcil.mine_sequences(visits, min_count=2, max_span=timedelta(days=3), **COLUMNS, **naming)
    assert [tuple(row) for row in found.collect()] == [([["x"], ["y"]], 2, 2 / 3, [["Tea"], ["Milk"]])]
    found.unpersist()


def test_the_command(spark, visits, tmp_path, capsys):
    output = tmp_path / "out"
    command = ["sequences", str(visits), str(output), *(f"--{flag}={name}" for flag, name in COLUMNS.items())]
    assert main([*command, "--min-support", "50%", "--max-gap", "5d"]) == 0
    assert "2    66.7%  {x} -> {y}" in capsys.readouterr().out
    expected = [{"sequence": [["x"], ["y"]], "freq": 2, "support": 2 / 3}]
    assert pq.read_table(output / "sequences").to_pylist() == expected
    manifest = json.loads((output / "manifest.json").read_text())
    facts = {"kind": "sequences", "customers": 3, "visits": 7, "min_count": 2}
    assert {name: manifest[name] for name in facts} == facts

    command += ["--overwrite"]
    assert main([*command, "--min-count=2", "--min-gap=1w", "--max-gap=5d"]) == 2
    assert "--min-gap 1w is more than --max-gap 5d" in capsys.readouterr().err
    assert pq.read_table(output / "sequences").to_pylist() == expected
    assert main([*command, "--min-count=4"]) == 0
    assert "No item is frequent" in capsys.readouterr().out


@pytest.mark.parametrize("wrong", [{"kind": "all"}, {"max_length": 0}, {"min_count": None}, {"max_rows": 0}])
def test_options_are_checked(wrong):
    with pytest.raises(InputError):
        SequenceOptions(**{"min_count": 1} | wrong)
