from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparkfcil import InputError
from sparkfcil.queries.parsing import Origin, parse
from sparkfcil.queries.syntax_errors import UnfinishedQuery
from sparkfcil.rules.constraints import Side
from sparkfcil.thresholds import Threshold

RULES, SEQUENCES = "MINING ASSOCIATION RULES FROM", "MINING SEQUENTIAL PATTERNS FROM"


def test_rules():
    query = parse(
        "mining Association RULES\r\n from shop.`my sales` with(a,'b c',a),(d, *) support 7 % confidence .3;"
    )
    assert query.origin == Origin("shop.`my sales`", is_table=True)
    assert (query.antecedent, query.consequent) == (Side.exactly("a", "b c"), Side(required=("d",)))
    assert (query.threshold, query.min_confidence) == (Threshold(Fraction(7, 100), None), Fraction(3, 10))


def test_a_star_is_a_run_of_itemsets_and_in_brackets_one_itemset():
    query = parse(f"{SEQUENCES} 'in/*.txt' WITH *, (E), (*), (*, A) SUPPORT COUNT 2")
    assert query.pattern == (None, Side.exactly("E"), Side(), Side(required=("A",)))
    assert (query.origin, query.threshold) == (Origin("in/*.txt", is_table=False), Threshold(None, 2))


@pytest.mark.parametrize(
    "item", ["support", "042", '9"', "Kellogg's", "é", "=1+1", "<b>", "rolls/buns", "5%"]
)
def test_bare_words(item):
    query = parse(f"{RULES} with WITH ({item}), * SUPPORT 1e-3 CONFIDENCE 0")
    assert (query.origin.name, query.antecedent) == ("with", Side.exactly(item))


@given(st.text(st.sampled_from("a '\"\u2019”(),*;\\%")), st.sampled_from(["''", '""', "\u2018\u2019", "“”"]))
def test_any_text_can_be_quoted(item, quotes):
    quoted = quotes[0] + item.replace(quotes[1], 2 * quotes[1]) + quotes[1]
    assert parse(f"{SEQUENCES} t WITH ({quoted}) SUPPORT 1").pattern == (Side.exactly(item),)


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("^SELECT 1", "Expected MINING, but found 'SELECT'."),
        ("MINING ^RULES", "Expected ASSOCIATION RULES or SEQUENTIAL PATTERNS, but found 'RULES'."),
        (f"{RULES} out^/books WITH", "Put a path in quotes."),
        (f"{RULES} ^/data WITH", "Expected a table's name or a path in quotes, but found '/data'."),
        (f"{RULES} t^; DROP TABLE t", "Expected WITH, but found ';'."),
        (f"{RULES} t WITH ^tea, *", "Expected an itemset such as (tea, jam) or *, but found 'tea'."),
        (f"{RULES} t WITH (whole ^milk), *", "closing bracket, but found 'milk'. Put an item in quotes"),
        (f"{RULES} t WITH (^'tea), *", "This quote is never closed."),
        (f"{RULES} t WITH (^), *", "Expected an item or *, but found ')'."),
        (f"{RULES} t WITH (a) ^SUPPORT 1%", "Expected a comma, but found 'SUPPORT'. A rule has two sides"),
        (f"{RULES} t WITH *, *^, * SUPPORT 1%", "Expected SUPPORT, but found ','. A rule has two sides"),
        (f"{RULES} t WITH *, * SUPPORT 0^,5%", "Expected % or CONFIDENCE, but found ','."),
        (f"{RULES} t WITH *, * SUPPORT 1%^", "The query ends too early. Expected CONFIDENCE."),
        (f"{RULES} t WITH *, * SUPPORT 1% CONFIDENCE ^80", "For a percentage write 80%."),
        (
            f"{SEQUENCES} t WITH * SUPPORT ^10",
            "10%. For a number of baskets or customers write SUPPORT COUNT 10.",
        ),
        (f"{SEQUENCES} t WITH * SUPPORT ^0%", "SUPPORT must be above 0."),
        (f"{SEQUENCES} t WITH * SUPPORT COUNT ^2.5", "takes a whole number"),
        (
            f"{SEQUENCES} t WITH * SUPPORT 1% ^CONFIDENCE 1",
            "the end of the query, but found 'CONFIDENCE'. Only",
        ),
    ],
)
def test_an_error_points_at_its_place(marked, message):
    with pytest.raises(InputError) as refusal:
        parse(marked.replace("^", ""))
    complaint, line, mark = str(refusal.value).splitlines()
    assert complaint.startswith(f"Column {marked.index('^') + 1}: ")
    assert message in complaint
    assert line[mark.index("^") :] == marked.partition("^")[2]
    assert isinstance(refusal.value, UnfinishedQuery) == marked.endswith("^")


def test_an_error_names_its_line_and_shows_no_secret():
    with pytest.raises(InputError, match="Line 2, column") as refusal:
        parse(f"{RULES}\n's3a://me:hunter2@lake/x' WITH tea")
    assert "hunter2" not in str(refusal.value)


@given(
    st.lists(st.sampled_from([*f"{RULES} t WITH ( ) , * ' SUPPORT COUNT 1 % ; \0 \n".split(" ")]), max_size=8)
)
def test_any_other_text_is_bad_input(words):
    with pytest.raises(InputError, match="olumn"):
        parse(" ".join([RULES, *words]))
