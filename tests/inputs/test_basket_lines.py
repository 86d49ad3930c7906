import gzip
from collections import Counter

import pytest

from sparkfcil.errors import InputError
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets
from sparkfcil.inputs.text.burmeister import parse_context
from tests.inputs.reading import bag, contents, read, read_in_tasks

CLEAN = "tea\ntea,jam,café\n042,42\n"
BASKETS = bag("tea / tea jam café / 042 42")


@pytest.mark.parametrize(
    ("content", "name", "options"),
    [
        (CLEAN, "a.csv", {}),
        ("\ufefftea;;\r\n;;\r\ntea;jam;cafe\u0301\r\n042;42;", "[1] of 100% é.CSV", {}),
        ('sep=,\r"tea"\rtea, tea,, "jam" ,café ,\r042,42\r', "a.csv", {}),
        (gzip.compress(CLEAN.replace(",", "\t").encode()), "a.tsv.gz", {}),
        (CLEAN.encode("cp1252"), "a.csv", {"encoding": "cp1252"}),
        (CLEAN.replace("\n", "\r\n").encode("utf-16"), "a.txt", {"encoding": "utf-16"}),
        ('A "title\nitems\n' + CLEAN, "a.csv", {"skip_lines": 1, "header": True}),
        ("1,tea\n2,tea,jam,café\n3,042,42\n", "a.csv", {"ignore_column": 1}),
    ],
    ids=["clean", "spreadsheet", "typed", "gzip", "cp1252", "utf-16", "header", "row numbers"],
)
def test_a_file_as_people_save_it(spark, write, content, name, options):
    assert read(spark, write(content, name), layout="baskets", **options).baskets == BASKETS


def test_items_stay_as_written_and_drops_are_counted(spark, write):
    found = read_in_tasks(spark, write('"a,b",9",é,=1+1,<b>,,"x\ny"\n\n,,\n'), layout="baskets")
    assert found.baskets == {frozenset(["a,b", '9"', "é", "=1+1", "<b>", "x\ny"]): 1}
    assert found.tally == {"blank lines": 2, "null or blank items": 1}


def test_a_dat_file_needs_no_option_and_no_job(spark, write):
    path = write("1 2 3 \n\n2\t 10\n", "a.dat")
    spark.sparkContext.setJobGroup("opening", "")
    read_baskets(spark, path, ReadOptions())
    assert spark.sparkContext.statusTracker().getJobIdsForGroup("opening") == []
    assert read(spark, path).baskets == bag("1 2 3 / 2 10")
    assert spark.sparkContext.statusTracker().getJobIdsForGroup("opening") != []


def test_weights(spark, write):
    path = write("Sales\nn,items\n3,tea,jam\n0,salt\n2.0\n")
    found = read(spark, path, layout="baskets", header=True, weight="N")
    assert found.baskets == {frozenset(["tea", "jam"]): 3, frozenset(): 2}
    assert found.tally == {"lines above the data": 1, "baskets of weight 0": 1}


def test_spmf_names_become_the_items(spark, write):
    names = "".join(f"@ITEM={code}=name {code}\n" for code in range(10, 4000))
    text = f"@CONVERTED_FROM_TEXT\n{names}@ITEM=1=a=b\n@ITEM=2=nut\n@ITEM=3=nut\n# note\n1 2 3 4\n"
    assert read(spark, write(text, "a.txt")).baskets == {frozenset(["a=b", "nut (2)", "nut (3)", "4"]): 1}


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        (CLEAN, "a.csv", {"layout": None}, r"(?s)tea,jam,café.*--layout baskets"),
        ('"tea,jam"\n"tea"\n', "a.csv", {}, "Every line of .* is one quoted cell"),
        ("café\ncafè\n".encode("cp1252"), "a.csv", {}, "--encoding"),
        (b"tea,jam\n" * 9000 + "café\n".encode("cp1252"), "a.csv", {}, "--encoding"),
        (CLEAN.encode("utf-16-le"), "a.csv", {}, "--encoding utf-16"),
        ("milk 1,5%;tea\nmilk 3,5%;tea;jam,x\n", "a.csv", {}, "--separator with one of"),
        ("whole milk\ntea jam\n", "a.txt", {}, "--separator with one of"),
        ("March sales,\n,\ntea,jam\ntea\n", "a.csv", {}, "--skip-lines 1"),
        ("# From: till\n# On: Monday\ntea,jam\n", "a.csv", {}, "--skip-lines 2"),
        ('tea,jam\n"tea,jam\n', "a.csv", {}, "quote that does not end"),
        ("1 -1 2 -1 -2\n", "a.txt", {}, "SPMF sequences"),
        ("", "a.csv", {}, "no lines"),
        (CLEAN, "a.csv", {"where": "x > 0"}, "--exclude"),
        (CLEAN, "a.csv", {"ignore_column": "id"}, "needs --header"),
        (CLEAN, "a.csv", {"option": "sep=;"}, "--option sep does not apply"),
        ("a,2,tea\nTotal,2\n", "a.csv", {"ignore_column": 1, "weight": 2}, "line of totals"),
        ("1.000,tea\n", "a.csv", {"weight": 1}, "'1.000'"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_refusals_name_the_cause(spark, write, content, name, options, message):
    with pytest.raises(InputError, match=message):
        read(spark, write(content, name), **{"layout": "baskets", **options})


def test_a_file_with_another_separator_is_named(spark, write):
    write("tea,jam\n", "days/1.csv")
    with pytest.raises(InputError, match=r"day 2é\.csv in .* another separator"):
        read(spark, write("tea;jam\n", "days/day 2é.csv").parent, layout="baskets")


def test_line_breaks_in_cells_survive_the_splitting_of_a_file(spark, write, setting):
    setting("spark.sql.files.maxPartitionBytes", "20000")
    broken = 'jam,"' + "x\n" * 30000 + 'y"\n'
    item = broken[5:-2]
    early = read_in_tasks(spark, write('"a\nb",c\n' + broken), layout="baskets")
    assert early.baskets == {frozenset(["a\nb", "c"]): 1, frozenset(["jam", item]): 1}
    late = write("tea,jam\n" * 5000 + broken, "late.csv")
    with pytest.raises(InputError, match="multiLine=true"):
        read(spark, late, layout="baskets")
    found = read(spark, late, layout="baskets", option={"multiLine": True})
    assert found.baskets == {frozenset(["tea", "jam"]): 5000, frozenset(["jam", item]): 1}


CONTEXT = "B\n{title}\n3\n2\n\nfrog\nreed\nstone\nswims\ngrows\nXX\n.x\n..\n"


def test_a_context_file(spark, write):
    found = read(spark, write(CONTEXT.format(title="").replace("\n", "\r\n"), "a.cxt"), keys=True)
    assert found.keyed == {("frog",): {"swims", "grows"}, ("reed",): {"grows"}, ("stone",): set()}


@pytest.mark.parametrize("title", ["Pond life", "2024"])
def test_a_context_with_a_title(title):
    block = parse_context(CONTEXT.format(title=title), "f")
    assert contents([block], Counter()).baskets == bag("swims grows / grows / ")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("B", "A", "first line"),
        ("..\n", "", "counts"),
        (".x", ".?", "marks"),
        ("grows", "swims", "same name"),
    ],
)
def test_a_damaged_context(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_context(CONTEXT.format(title="").replace(old, new), "f")
