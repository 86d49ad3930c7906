import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparkfcil.errors import InputError
from sparkfcil.inputs.text.cells import Dialect, split


def cells(text, *dialect):
    rows, rest = split(text.encode(), Dialect(*dialect), "f")
    assert rest == b""
    return rows.first(len(rows))


@given(
    st.lists(st.lists(st.text('ab é,;"\n\t\\', max_size=6), min_size=1, max_size=5), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sets(st.integers(0, 5)),
)
def test_reads_what_the_csv_module_writes(table, separator, quoting, without):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(table)
    table = [[cell.strip(" \t") for cell in row] for row in table]
    rows, _ = split(text.getvalue().encode(), Dialect(separator), "f")
    assert rows.first(9) == table
    assert rows.filled().tolist() == [any(row) for row in table]
    assert rows.column(2).to_pylist() == [(row[2:] or [""])[0] or None for row in table]
    assert rows[::2].lists(list(without)).to_pylist() == [
        [cell for at, cell in enumerate(row) if at not in without] for row in table[::2]
    ]


@pytest.mark.parametrize(
    ("text", "dialect", "expected"),
    [
        ('9" nail, "a,b" ,c\n', [","], [['9" nail', "a,b", "c"]]),
        (' 1  2\t3 \n\n"a b" c\n', [" "], [["1", "2", "3"], [], ["a b", "c"]]),
        ("a||b|c||\n", ["||"], [["a", "b|c", ""]]),
        ("a¦b\n", ["¦"], [["a", "b"]]),
        ('"9\\" nail",b\n', [",", '"', "\\"], [['9" nail', "b"]]),
        ('"a,b\n', [",", "", ""], [['"a', "b"]]),
        ("\u00a0whole\u00a0milk,\ufefftea\n", [","], [["whole milk", "tea"]]),
    ],
)
def test_dialects(text, dialect, expected):
    assert cells(text, *dialect) == expected


def test_an_open_quote_is_left_for_the_next_text():
    rows, rest = split(b'a,b\nc,"d\n', Dialect(","), "f")
    assert (rows.first(9), rest) == ([["a", "b"]], b'c,"d\n')


def test_text_after_a_closing_quote_is_refused():
    with pytest.raises(InputError, match=r'"Best" tea.*quote='):
        cells('a\n"Best" tea,jam\n', ",")
