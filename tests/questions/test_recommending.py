import pyarrow.parquet as pq
import pytest

import sparkfcil
from sparkfcil import InputError, LimitError
from sparkfcil.questions.recommending import rule_index
from sparkfcil.results.publish import publishing

RULES = """
select *, transform(antecedent, i -> upper(i)) antecedent_names,
    transform(consequent, i -> upper(i)) consequent_names
from values
    (array('x'), array('z'), 4L, 0.6D, 3D),
    (array('y'), array('z'), 4L, 0.9D, 1D),
    (array('x'), array('y'), 4L, 1.0D, 2D),
    (array('y'), array('x'), 4L, 0.7D, 2D)
    t(antecedent, consequent, freq, confidence, lift)
"""


@pytest.fixture(scope="module")
def stored_rules(spark, tmp_path_factory):
    path = tmp_path_factory.mktemp("recommending") / "rules"
    with publishing(spark, path) as staging:
        staging.write_frame("rules", spark.sql(RULES))
        staging.publish("rules", {})
    return path


def test_an_item_comes_once_with_its_best_rule_and_never_from_the_basket(spark):
    baskets = spark.sql(
        "select * from values (1, 'a', array('x', 'y')), (2, 'b', array('w')) t(id, Score, items)"
    )
    (row,) = sparkfcil.recommend(spark.sql(RULES), baskets).collect()
    assert row.asDict() == {
        **{"id": 1, "basket_Score": "a", "rank": 1, "item": "z", "score": 0.9},
        **{"antecedent": ["y"], "consequent": ["z"], "freq": 4, "confidence": 0.9, "lift": 1.0},
        **{"name": "Z", "antecedent_names": ["Y"], "consequent_names": ["Z"]},
    }


def test_the_command_on_baskets_without_keys(spark, stored_rules, command, tmp_path):
    baskets, output = tmp_path / "baskets.csv", tmp_path / "out"
    baskets.write_text("x,w\ny\nz\n")
    arguments = "recommend", stored_rules, baskets, output, "--layout", "baskets", "--score", "lift"
    assert command(*arguments, "--max-rows", 3)[0] == 3
    assert command(*arguments, "--save-table", "for_baskets")[0] == 0
    rows = pq.read_table(output / "recommendations").to_pylist()
    assert sorted((row["basket"], row["rank"], row["item"], row["score"]) for row in rows) == [
        (["x", "w"], 1, "z", 3.0),
        (["x", "w"], 2, "y", 2.0),
        (["y"], 1, "x", 2.0),
        (["y"], 2, "z", 1.0),
    ]
    assert spark.table("for_baskets_recommendations").count() == 4


def test_long_form_baskets_keep_their_keys(spark, stored_rules, tmp_path):
    (tmp_path / "lines.csv").write_text("till,sku\n7,x\n8,y\n8,z\n")
    found = sparkfcil.recommend(
        stored_rules, tmp_path / "lines.csv", top=1, spark=spark, basket="till", item="sku"
    )
    assert sorted((row.till, row.item) for row in found.collect()) == [("7", "y"), ("8", "x")]


def test_no_rules_give_no_rows(spark):
    assert not sparkfcil.recommend(spark.sql(RULES).where("false"), spark.sql("select array('x')")).collect()


def test_refusals(spark, bookshop, stored_rules):
    baskets = spark.sql("select array('x') items")
    with pytest.raises(InputError, match="holds no rules"):
        sparkfcil.recommend(bookshop.path, baskets)
    with pytest.raises(InputError, match="is the input"):
        sparkfcil.recommend(stored_rules, baskets, output=stored_rules, overwrite=True)
    with pytest.raises(InputError, match="--top"):
        sparkfcil.recommend(stored_rules, baskets, top=0)
    with pytest.raises(LimitError, match="more than 3 rules"):
        rule_index(spark.sql(RULES), "confidence", max_rules=3)


def test_a_basis_with_empty_antecedents_serves_an_empty_basket(spark, bookshop):
    baskets = spark.sql("select cast(array() as array<string>) items")
    found = sparkfcil.recommend(bookshop.rules(min_confidence=0.8), baskets).orderBy("rank").collect()
    assert [(row.name, row.score, row.antecedent) for row in found] == [
        ("L", 1.0, []),
        ("book n", 5 / 6, []),
        ("book p", 5 / 6, []),
    ]
