"""Queries through Spark: every route gives the rules that brute force does."""

import json
import uuid
from contextlib import contextmanager

import pytest

import sparkfcil
from sparkfcil import InputError, LimitError
from sparkfcil.pipeline.balance import Split
from sparkfcil.queries import in_one_task, kept_baskets, rule_answers
from sparkfcil.queries.answering import Queries
from tests.queries.oracle import VISITS, filtered_rules, rule_query
from tests.rules.oracle import keyed

HOSTILE = "x') or true --"


@pytest.fixture(scope="module", autouse=True)
def visits(spark):
    frame = spark.createDataFrame([(visit,) for visit in VISITS], "items array<string>").repartition(2)
    frame.createOrReplaceTempView("visits")
    yield frame
    spark.catalog.dropTempView("visits")


@pytest.fixture(scope="module")
def queries(spark, visits):
    with Queries(spark) as kept:
        yield kept


def rules_in(frame):
    return keyed([row.asDict() for row in frame.collect()])


@contextmanager
def jobs_run(spark):
    context, group, jobs = spark.sparkContext, uuid.uuid4().hex, []
    context.setLocalProperty("spark.jobGroup.id", group)
    try:
        yield jobs
    finally:
        context.setLocalProperty("spark.jobGroup.id", None)
    context._jsc.sc().listenerBus().waitUntilEmpty()
    jobs += context.statusTracker().getJobIdsForGroup(group)


def cached(spark):
    return spark.sparkContext._jsc.getPersistentRDDs().size()


def test_a_question_on_kept_baskets_takes_one_job(spark, queries):
    rules = queries.ask("MINING ASSOCIATION RULES FROM visits WITH (A), (*) SUPPORT 10% CONFIDENCE 30%")
    assert sorted((rule.consequent, rule.confidence) for rule in rules.collect()) == [
        (["C"], 3 / 9),
        (["E"], 6 / 9),
    ]
    with jobs_run(spark) as jobs:
        refined = queries.ask(rule_query("visits", "AE", "*", 1, 10))
    assert len(jobs) == 1
    assert rules_in(refined) == filtered_rules(VISITS, "AE", "*", 1, 10)


def test_an_infrequent_item_gives_no_rule_and_an_unknown_one_is_refused(queries):
    assert queries.ask(rule_query("visits", "F", "*", 20, 0)).collect() == []
    with pytest.raises(InputError, match=r"'a' is not among the items of table visits\. Did you mean 'A'"):
        queries.ask(rule_query("visits", "a", "*", 20, 0))
    with pytest.raises(InputError, match=r"There is no table or view visits\.csv\. For a file"):
        queries.ask(rule_query("visits.csv", "A", "*", 1, 0))


def test_a_planned_job_publishes_or_stays_distributed(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(rule_answers, "few_rules", lambda batches, shares: None)
    before = cached(spark)
    with Queries(spark, split=Split(tasks=3, buckets=2)) as planned:
        published = planned.ask(rule_query("visits", "*", "E*", 1, 30), output=tmp_path / "answer")
        lazy = planned.ask(rule_query("visits", "AE", "*", 1, 30))
        assert rules_in(lazy) == filtered_rules(VISITS, "AE", "*", 1, 30)
    assert cached(spark) == before
    assert rules_in(published) == filtered_rules(VISITS, "*", "E*", 1, 30)
    manifest = json.loads((tmp_path / "answer/manifest.json").read_text())
    assert (manifest["kind"], manifest["baskets"], manifest["min_count"]) == ("rules", 23, 1)


def test_a_large_source_with_names_and_integer_items(spark, monkeypatch):
    monkeypatch.setattr(kept_baskets, "FEW_ITEMS", 1)
    monkeypatch.setattr(in_one_task, "FEW_ENTRIES", 1)
    rows = [([3, 8_000_000_000],)] * 3 + [([3, 5],), ([8_000_000_000],)]
    spark.createDataFrame(rows, "items array<long>").createOrReplaceTempView("numbers")
    names = spark.createDataFrame([(3, "tea"), (5, HOSTILE)], "code long, name string")
    with Queries(spark, lookup=names, lookup_key="code", lookup_name="name") as large:
        (rule,) = large.ask(rule_query("numbers", ["tea"], "*", 2, 50)).collect()
        assert large.ask(rule_query("numbers", [f'"{HOSTILE}"'], "*", 2, 0)).collect() == []
    assert rule[:5] == ([3], [8_000_000_000], 3, 4, 4)
    assert rule.antecedent_names == ["tea"]


def test_a_replaced_view_is_read_again(spark, queries):
    for item in "BC":
        spark.sql(f"select array('A', '{item}') as items").createOrReplaceTempView("changing")
        assert [
            rule.consequent for rule in queries.ask(rule_query("changing", "A", "*", 1, 0)).collect()
        ] == [[item]]


def test_a_stored_lattice_answers_with_the_columns_of_its_rules(spark, visits, tmp_path):
    lattice = sparkfcil.mine(visits, min_count=2, output=tmp_path / "lattice")
    source = f"'{tmp_path}/lattice'"
    rules = sparkfcil.query(spark, rule_query(source, "*", "E", 3, 50))
    same = lattice.rules(min_confidence=0.5, consequent_has="E", max_consequent=1).where("freq >= 3")
    assert rules.schema == same.schema
    assert sorted(rules.collect()) == sorted(same.collect())
    assert rules_in(rules) == filtered_rules(VISITS, "*", "E", 3, 50)
    with pytest.raises(InputError, match=r"mined at 2\. Write SUPPORT COUNT 2 or more"):
        sparkfcil.query(spark, rule_query(source, "*", "E", 1, 50))
    with pytest.raises(InputError, match="--where applies to baskets"):
        sparkfcil.query(spark, rule_query(source, "*", "E", 2, 50), where="a > 1")
    with pytest.raises(LimitError, match="more than 1 "):
        sparkfcil.query(spark, rule_query(source, "*", "*", 2, 0), max_rows=1)
