"""`sparkfcil query` from its arguments to its text, and the examples of the manual."""

import io
import re
import shlex
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import sparkfcil
from sparkfcil.cli.main import main

REPOSITORY = Path(__file__).resolve().parents[2]
PAGE = (REPOSITORY / "docs/queries.md").read_text()


@pytest.fixture(autouse=True)
def folder(spark, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(REPOSITORY / "examples")
    monkeypatch.chdir(tmp_path)


def test_the_manual_shows_what_is_printed(spark, capsys):
    command, printed = re.search(r"```sh\n(.*?)```\n\n```\n(.*?)```", PAGE, re.DOTALL).groups()
    assert main(shlex.split(command)[1:]) == 0
    assert capsys.readouterr().out == printed
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {"spark": spark})
    assert len(pq.read_table("out/algorithms/rules")) == 6


def test_piped_queries_of_both_kinds_show_names_and_what_is_left_out(monkeypatch, capsys):
    queries = [
        "mining association rules from 'examples/sales.csv' with (0106), * support 50% confidence 80%",
        "mining association rules from 'examples/sales.csv' with (0108), * support 50% confidence 80%",
        "mining sequential patterns from 'examples/sales.csv' with (Compiler) support count 3",
    ]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(queries)))
    flags = "--basket receipt --customer receipt --time day --item code --where quantity>0 --show 1"
    names = "--lookup examples/titles.csv --lookup-key code --lookup-name title"
    assert main(["query", *flags.split(), *names.split()]) == 0
    printed = capsys.readouterr().out
    assert "{Compiler} -> {Logic Design}\n\n3 rules in at least 3 of 6 baskets.\n2 not shown." in printed
    assert "'Human Computer Interaction' is in 1 of the baskets, and a rule needs 3." in printed
    assert "4    66.7%  {Compiler}\n\n1 sequence in at least 3 of 6 customers." in printed


def test_one_group_of_a_lattice_is_answered_and_published(spark, capsys):
    rows = [("north", ["a", "b"]), ("north", ["a"]), ("south", ["a", "c"])]
    shops = spark.createDataFrame(rows, "shop string, items array<string>").coalesce(1)
    sparkfcil.mine(shops, min_count=1, group_by="shop", output="shops")
    text = "mining association rules from 'shops' with (a), * support count 1 confidence 0"
    assert main(["query", text]) == 2
    assert "--group" in capsys.readouterr().err
    assert main(["query", text, "--group", "shop=north", "--output", "answer"]) == 0
    assert "1 rule in at least 1 of 2 baskets.\nWritten to answer" in capsys.readouterr().out
    (rule,) = pq.read_table("answer/rules").to_pylist()
    assert (rule["consequent"], rule["confidence"]) == (["b"], 0.5)
