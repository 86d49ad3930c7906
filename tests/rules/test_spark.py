import csv
import json
from fractions import Fraction
from math import comb

import pytest

import sparkfcil
from sparkfcil import InputError, LimitError
from sparkfcil.cli.main import main
from sparkfcil.pipeline.balance import Split
from sparkfcil.results.local import open_local_result
from sparkfcil.rules import delivery, spreadsheet
from tests.rules.oracle import Mined, baskets_of, defined, keyed

BOOKS = baskets_of("ALDPN LCPM ALDNP ALCPMN ALCDPMN CDMNHL")


def frame_of(spark, baskets, kind="string"):
    return spark.createDataFrame([(basket,) for basket in baskets], f"items array<{kind}>")


def rows_of(frame):
    return [row.asDict() for row in frame.collect()]


def stored_rules(path):
    return open_local_result(path).dataset("rules").to_table().to_pylist()


def book_rules(basis):
    return defined(BOOKS, 3, Fraction(3, 5), basis)


@pytest.fixture(scope="module")
def books(spark, tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "my 100% [books]+é"
    return sparkfcil.mine(frame_of(spark, BOOKS), min_count=3, output=path, min_confidence=0.6)


@pytest.fixture
def two_tasks(monkeypatch):
    monkeypatch.setattr(delivery, "ROWS_PER_TASK", 1)


def test_mining_publishes_rules_inside_the_lattice(books):
    assert keyed(rows_of(books.rules())) == book_rules("min-max")
    assert books.rows["rules"] == len(book_rules("min-max"))
    assert books.manifest["rule_parameters"]["min_confidence"] == 0.6


def test_shares_of_the_rules_do_not_depend_on_what_the_caller_does_next(books, two_tasks):
    rules = books.rules(min_confidence=0.6, basis="all")
    assert keyed(rows_of(rules.coalesce(1))) == book_rules("all")


@pytest.mark.parametrize("rows_per_task", [1, 1000])
def test_a_lattice_that_only_spark_can_read(books, tmp_path, monkeypatch, rows_per_task):
    monkeypatch.setattr(delivery, "ROWS_PER_TASK", rows_per_task)
    monkeypatch.setattr(delivery, "MOST_ROWS_ON_HEAP", rows_per_task)
    monkeypatch.setattr(delivery, "_local_files", lambda *_: {})
    books.rules(min_confidence=0.6, basis="reduced", output=tmp_path / "rules")
    assert keyed(stored_rules(tmp_path / "rules")) == book_rules("reduced")


def test_a_kept_lattice_of_integers_with_rules(spark, tmp_path, two_tasks):
    baskets = [[3, 8_000_000_000], [3, 8_000_000_000, 20], [3, 20], [5]]
    frame, split = frame_of(spark, baskets, "long"), Split(tasks=2, buckets=2)
    lattice = sparkfcil.mine(frame, min_count=1, split=split, min_confidence=0.5, basis="all")
    lattice.write(tmp_path / "lattice")
    lattice.unpersist()
    assert keyed(stored_rules(tmp_path / "lattice")) == defined(baskets, 1, Fraction(1, 2), "all")


def test_the_top_of_two_tasks_is_the_top_of_one(books, tmp_path, two_tasks):
    options = {"min_confidence": 0.6, "basis": "all", "top": 7, "by": "lift"}
    books.rules(output=tmp_path / "top", **options)
    assert stored_rules(tmp_path / "top") == Mined(BOOKS, 3).rules(**options)


def test_significance_is_corrected_for_the_rules_of_all_tasks(spark, tmp_path, two_tasks):
    frame = frame_of(spark, baskets_of("ab*9 cd*2 e*9"))
    options = {"min_confidence": 0.5, "significance": 0.02}
    lattice = sparkfcil.mine(frame, min_count=1, output=tmp_path / "lattice", **options)
    assert lattice.manifest["rule_parameters"]["tests"] == 4
    assert 0.02 / 4 < 1 / comb(20, 2) < 0.02
    assert sorted(rule["antecedent"] for rule in stored_rules(tmp_path / "lattice")) == [["a"], ["b"]]
    lattice.rules(correction="none", output=tmp_path / "uncorrected", **options)
    assert len(stored_rules(tmp_path / "uncorrected")) == 4


def test_limits_count_all_tasks_and_publish_nothing(books, tmp_path, two_tasks, monkeypatch):
    options = {"min_confidence": 0.6, "basis": "all"}
    for output in (None, tmp_path / "rules"):
        with pytest.raises(LimitError, match="--max-rows"):
            books.rules(max_rows=len(book_rules("all")) - 1, output=output, **options)
    monkeypatch.setattr(spreadsheet, "SHEET_ROWS", 5)
    with pytest.raises(LimitError, match="--top"):
        books.rules(output=tmp_path / "rules", csv=tmp_path / "rules.csv", **options)
    monkeypatch.setattr(spreadsheet, "CELL_LENGTH", 2)
    with pytest.raises(LimitError, match="spreadsheet's cell"):
        books.rules(min_confidence=1, top=1, csv=tmp_path / "rules.csv")
    assert not list(tmp_path.iterdir())


def test_an_export_harms_no_other_file(books, tmp_path):
    (tmp_path / "mine.csv").write_text("kept")
    refused = {
        tmp_path / "mine.csv": "already exists",
        f"{books.path}/r.csv": "lie in a result",
        tmp_path: ".csv",
    }
    for path, message in refused.items():
        with pytest.raises(InputError, match=message):
            books.rules(min_confidence=0.6, csv=path)
    assert (tmp_path / "mine.csv").read_text() == "kept"


def test_no_rules_export_as_a_header(books, tmp_path):
    books.rules(min_confidence=1, min_lift=99, top=1, output=tmp_path / "none", csv=tmp_path / "none.csv")
    assert len((tmp_path / "none.csv").read_text("utf-8-sig").splitlines()) == 1


def test_nothing_frequent_gives_an_empty_table(spark, tmp_path):
    lattice = sparkfcil.mine(
        frame_of(spark, BOOKS), min_count=7, output=tmp_path / "none", min_confidence=0.5
    )
    assert lattice.rules().collect() == []
    assert lattice.rules().columns[:3] == ["antecedent", "consequent", "freq"]


def test_the_commands_with_names_a_spreadsheet_and_a_catalog_table(spark, tmp_path, capsys):
    (tmp_path / "baskets.csv").write_text("042,7,8\n042,7,8\n7\n9\n")
    (tmp_path / "names.csv").write_text('code,name\n042,=1+1\n7,"a,b"\n8,"é 9"""\n9,<b>\n', "utf-8")
    baskets, names, lattice, rules, sheet = (
        str(tmp_path / name) for name in ("baskets.csv", "names.csv", "lattice", "rules", "out/rules.csv")
    )
    reading = ["--layout=baskets", "--lookup", names, "--lookup-key=code", "--lookup-name=name"]
    assert main(["mine", baskets, lattice, "--min-count=2", "--min-confidence=1", *reading]) == 0
    assert "2 (min-max)" in capsys.readouterr().out

    choice = ["--min-confidence=50%", "--antecedent-has==1+1", "--max-antecedent=1"]
    assert main(["rules", lattice, rules, *choice, "--csv", sheet, "--save-table=named"]) == 0
    assert "{=1+1} -> {'a,b'}" in capsys.readouterr().out
    assert open_local_result(rules).manifest["kind"] == "rules"
    assert (tmp_path / "out/rules.csv").read_bytes().startswith(b'\xef\xbb\xbf"antecedent",')
    with open(sheet, encoding="utf-8-sig", newline="") as file:
        cells = list(csv.DictReader(file))
    assert [(c["antecedent"], c["antecedent_codes"], c["consequent"]) for c in cells] == [
        ("{=1+1}", "{042}", consequent) for consequent in ('{"a,b"}', '{"a,b", "é 9"""}', '{"é 9"""}')
    ]
    # A rule that never fails has no conviction, in any format.
    assert {cell["conviction"] for cell in cells} == {""}
    saved = rows_of(spark.table("named_rules"))
    assert [json.loads(json.dumps(rule, allow_nan=False))["conviction"] for rule in saved] == [None] * 3
    assert ["a,b", 'é 9"'] in [rule["consequent_names"] for rule in saved]

    assert main(["rules", lattice, rules + "2", "--min-confidence=1", "--consequent-has=a;b"]) == 2
    assert "Did you mean 'a,b'" in capsys.readouterr().err
    assert main(["rules", rules, rules + "2", "--min-confidence=1"]) == 2
    assert "holds rules" in capsys.readouterr().err
