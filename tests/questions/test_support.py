import json
import random
import subprocess
import sys
from dataclasses import asdict

import pytest

import sparkfcil
from sparkfcil import InputError
from sparkfcil.questions.closures import with_closures
from sparkfcil.questions.scanners import look_up_on_disk
from sparkfcil.results.local import open_local_result
from tests import naive
from tests.questions.lattices import spelt

DRAW = random.Random(5)
BASKETS = [[8_000_000_000 + item for item in range(7) if DRAW.random() < 0.6] for _ in range(14)]
QUESTIONS = [sorted(each, reverse=True) for each in naive.subsets({i for basket in BASKETS for i in basket})]


@pytest.fixture(scope="module")
def numbers(spark, tmp_path_factory):
    baskets = spark.createDataFrame([(basket,) for basket in BASKETS], "items array<long>")
    return sparkfcil.mine(baskets, min_count=2, output=tmp_path_factory.mktemp("support") / "numbers")


@pytest.fixture(scope="module")
def expected():
    """For each question: its freq, closure, generators, subsets and supersets."""
    closed, generators, edges = naive.lattice(BASKETS, 2)

    def answer(items):
        closure = min((each for each in closed if each >= set(items)), key=len, default=None)
        if closure is None:
            return None
        groups = generators, [edge[::-1] for edge in edges], edges
        lists = (sorted(sorted(other) for own, other in group if own == closure) for group in groups)
        return (sum(set(items) <= set(basket) for basket in BASKETS), sorted(closure), *lists)

    answers = [answer(items) for items in QUESTIONS]
    assert None in answers and any(each and len(each[2]) > 1 for each in answers)
    return answers


def plain(closure, answer):
    neighbours = (sorted(each.items for each in group) for group in (answer.subsets, answer.supersets))
    return (answer.freq, closure, sorted(answer.generators), *neighbours)


def test_every_itemset_on_disk(numbers, expected):
    answers = [look_up_on_disk(open_local_result(numbers.path), map(str, items)) for items in QUESTIONS]
    assert [each.closure and plain(each.closure.items, each) for each in answers] == expected


def test_every_itemset_in_a_dataframe_across_partitions(spark, numbers, expected):
    rows = [*enumerate(QUESTIONS), (-1, None), (-2, [3]), (-3, [*QUESTIONS[9], None] * 2), (-4, QUESTIONS[9])]
    asked = spark.createDataFrame(rows, "n int, `my.items` array<long>")
    found = with_closures(
        numbers, asked, items_col="my.items", generators=True, neighbours=True, partition_rows=15
    )
    assert found.columns[:6] == ["n", "my.items", "freq", "support", "closed_id", "closure"]
    rows = sorted(found.collect(), key=lambda row: row.n)
    assert [row.freq and plain(row.closure, row) for row in rows] == [
        expected[9],
        expected[9],
        None,
        None,
        *expected,
    ]
    assert all(row.support == row.freq / len(BASKETS) for row in rows if row.freq)


def test_a_dataframe_gets_names_and_keeps_its_own_columns(spark, bookshop):
    asked = spark.sql("select array('A', ' ') items, 1 Freq")
    with pytest.raises(InputError, match="prefix"):
        bookshop.support(asked)
    (row,) = bookshop.support(asked, prefix="old_").collect()
    assert (row.Freq, row.old_freq, spelt(row.old_closure)) == (1, 4, "ALNP")
    assert row.old_closure_names == ["book a", "L", "book n", "book p"]


@pytest.mark.parametrize("items", [("book n", "P", "P"), ("A", "C")])
def test_spark_answers_as_the_disk_does(bookshop, items):
    assert bookshop.look_up(*items) == look_up_on_disk(open_local_result(bookshop.path), items)


def test_the_command(bookshop, command):
    status, text = command("support", bookshop.path, "book n", "P")
    assert status == 0
    assert "4 of 6 baskets" in text and "{A (book a)} {N (book n), P (book p)}" in text
    assert text.endswith("3      50%  {D (book d)}\n")
    assert "{A (book a), C (book c)} is not frequent" in command("support", bookshop.path, "A", "C")[1]
    assert json.loads(command("support", bookshop.path, "--json")[1])["closure"]["items"] == ["L"]
    status, text = command("support", bookshop.path, "Book A")
    assert status == 2 and "Did you mean 'book a'" in text


def test_a_local_answer_needs_neither_spark_nor_numba(bookshop):
    code = (
        "import sys; sys.modules.update(pyspark=None, numba=None); "
        "from sparkfcil.cli.main import main; sys.exit(main(sys.argv[1:]))"
    )
    folder = bookshop.path.removeprefix("file:")
    printed = subprocess.check_output([sys.executable, "-c", code, "support", folder, "D", "--json"])
    assert json.loads(printed) == asdict(look_up_on_disk(open_local_result(folder), ["D"]))
