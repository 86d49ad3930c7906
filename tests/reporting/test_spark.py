"""What Spark chooses for a report, and the two commands."""

import json
import re
import shutil
from pathlib import Path

import networkx
import pytest

import sparkfcil
from sparkfcil.cli.main import main
from sparkfcil.pipeline.coded import vocabulary_of
from sparkfcil.reporting.chosen_nodes import spread_of, top_nodes
from sparkfcil.reporting.chosen_rules import best_of, derived
from sparkfcil.reporting.fetching import Decoder
from sparkfcil.rules.options import RuleOptions
from tests import naive

REPOSITORY = Path(__file__).resolve().parents[2]
STORED = REPOSITORY / "tests/results/format-1"
BASKETS = [line.split(",") for line in (REPOSITORY / "examples/bookshop.csv").read_text().splitlines()]
CLOSED, GENERATORS, EDGES = naive.lattice(BASKETS, 3)


@pytest.fixture(scope="module")
def books(spark):
    return sparkfcil.load(spark, STORED)


@pytest.fixture(scope="module")
def decoder(books):
    return Decoder(vocabulary_of(books))


def named(decoder, itemset):
    return frozenset(decoder.vocabulary.labels[code].as_py() for code in itemset.items)


def data_of(path):
    return json.loads(re.search('id="data">(.*?)</script>', Path(path).read_text(), re.DOTALL)[1])


def test_the_top_of_a_lattice_has_all_its_edges_and_counts_the_others(books, decoder):
    spread = spread_of(books, 6)
    assert (spread.floors, spread.total) == ([3, 4, 5, 6], 9)
    assert spread.cells == [(1, 3, 1), (2, 2, 2), (3, 1, 2), (4, 0, 2), (4, 1, 1), (5, 0, 1)]
    assert spread_of(books, 3).cells == [(1, 0, 1), (2, 0, 2), (3, 0, 2), (4, 0, 3), (5, 0, 1)]  # one band
    nodes = top_nodes(books, spread, decoder, 7)
    assert [node.freq for node in nodes] == sorted(CLOSED.values(), reverse=True)[:7]
    for node in nodes:
        items = named(decoder, node.itemset)
        parents = {named(decoder, nodes[place].itemset) for place in node.parents}
        assert parents == {lower for lower, upper in EDGES if upper == items}
        assert node.child_count == sum(lower == items for lower, _ in EDGES)
        generators = {generator for closure, generator in GENERATORS if closure == items}
        assert {named(decoder, generator) for generator in node.generators} == generators
        assert (node.freq, node.generator_count) == (CLOSED[items], len(generators))


def test_rules_come_from_the_first_pool_that_has_enough(books, decoder):
    options = RuleOptions.of(min_confidence=0.5, basis="luxenburger")
    # The pools hold the root alone, and then the six itemsets of freq 4 or more.
    choice = derived(books, options, decoder, 10, pools=(2, 7))
    assert (choice.least_freq, choice.total) == (4, None)
    found = {(named(decoder, rule.antecedent), named(decoder, rule.consequent)) for rule in choice.rules}
    assert found == {(lower, upper - lower) for lower, upper in EDGES if CLOSED[upper] >= 4}
    extra = [6 * rule.freq - rule.antecedent_freq * rule.consequent_freq for rule in choice.rules]
    assert extra == sorted(extra, reverse=True) and extra[0] > extra[-1]


def test_rules_of_other_baskets_are_refused(books, decoder):
    rules = books.rules()
    for column, other in ("support", rules.support / 2), ("antecedent_freq", rules.antecedent_freq + 1):
        with pytest.raises(sparkfcil.InputError, match="not from this lattice"):
            best_of(rules.withColumn(column, other), books, decoder, 100)


def test_the_commands(spark, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED, "books")
    Path("books.html").write_text("mine")
    for arguments, message in [
        (["books.html"], "already exists"),
        (["books/edges/a.html"], "would lie in a result"),
        (["books.pdf"], "ends in .html"),
    ]:
        assert main(["report", "books", *arguments]) == 2
        assert message in capsys.readouterr().err
    assert Path("books.html").read_text() == "mine"

    assert main(["report", "books", "books.html", "--overwrite", "--rules", "books"]) == 0
    assert re.search("9 of 9\nRules shown +19\n", capsys.readouterr().out)
    page = Path("books.html").read_text()
    assert tmp_path.name not in page and "bookshop.csv" not in page
    assert "confidence at least 80%" in page

    assert main(["graph", "books", "books.graphml"]) == 0
    graph = networkx.read_graphml("books.graphml")
    items = {node: frozenset(json.loads(text)) for node, text in graph.nodes(data="items")}
    assert {items[node]: freq for node, freq in graph.nodes(data="freq")} == CLOSED
    assert {(items[src], items[dst]) for src, dst in graph.edges} == set(EDGES)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["books", "books.graphml", "books.html"]


def test_one_group_is_shown_without_the_others(spark, tmp_path):
    baskets = spark.sql(
        "select * from values ('x', array(1, 2)), ('x', array(1)), ('y', array(1, 3)) as baskets(shop, items)"
    )
    shops = tmp_path / "shops"
    lattice = sparkfcil.mine(baskets, group_by="shop", min_count=1, min_confidence=0.5, output=shops)
    sparkfcil.report(lattice.group(shop="x"), tmp_path / "x.html", rules=shops)
    data = data_of(tmp_path / "x.html")
    assert (data["baskets"], [*data["items"].values()]) == (2, [["1", 2], ["2", 1]])
    assert sorted(rule[2:] for rule in data["rules"]) == [[1, 1, 2], [1, 2, 1], [2, 2, 2]]
    assert "shop: <strong>x</strong>" in (tmp_path / "x.html").read_text()


def test_the_manual(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(REPOSITORY / "examples")
    names = {"spark": spark}
    exec(
        "\n".join(re.findall("```python\n(.*?)```", (REPOSITORY / "docs/report.md").read_text(), re.DOTALL)),
        names,
    )
    data = data_of("out/sales.html")
    assert ["Logic Design", 6] in data["items"].values()
    assert (len(data["nodes"]), len(data["rules"])) == (9, 20)
    assert (len(names["graph"]), names["graph"].size()) == (9, 12)
    assert Path("out/sales.dot").read_text().count(" -> ") == 12
