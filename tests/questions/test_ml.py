import random

import pytest
from pyspark.ml import Pipeline, PipelineModel, fpm
from pyspark.ml.feature import RegexTokenizer

from sparkfcil import InputError
from sparkfcil.ml import FPGrowth, FPGrowthModel


def rows_of(frame):
    def plain(cell):
        return sorted(cell) if isinstance(cell, list) else round(cell, 12)

    return sorted([plain(cell) for cell in row] for row in frame.collect())


def test_same_columns_and_rows_as_mllib(spark):
    draw, big = random.Random(3), 2**60
    baskets = [[big + item for item in range(6) if draw.random() < 0.6] for _ in range(20)]
    data = spark.createDataFrame(enumerate([*baskets, [], None]), "id int, basket array<long>")
    new = data.union(spark.sql(f"select -1, array({big + 1}, null, 7, {big + 1})"))
    # Off every boundary, where MLlib's floats are no oracle.
    params = {"minSupport": 0.15, "minConfidence": 0.601, "itemsCol": "basket", "numPartitions": 2}
    ours, theirs = (kind(**params).fit(data) for kind in (FPGrowth, fpm.FPGrowth))
    assert {param.name for param in ours.params} == {param.name for param in theirs.params}
    for table in (
        lambda model: model.freqItemsets,
        lambda model: model.associationRules,
        lambda model: model.setMinConfidence(0.701).transform(new).drop("basket"),
    ):
        found, expected = table(ours), table(theirs)
        assert found.dtypes == expected.dtypes
        assert rows_of(found) == rows_of(expected) != []
    ours.lattice.unpersist()


def test_a_pipeline_is_saved_and_loaded_with_exact_thresholds(spark, tmp_path):
    lines = spark.createDataFrame([("x y",)] * 7 + [("z",)] * 93, "line string")
    miner = FPGrowth(itemsCol="words").setMinSupport(0.07).setPredictionCol("next")
    Pipeline(stages=[RegexTokenizer(inputCol="line", outputCol="words"), miner]).save(f"{tmp_path}/unfitted")
    fitted = Pipeline.load(f"{tmp_path}/unfitted").fit(lines)
    fitted.save(f"{tmp_path}/fitted")
    fitted.stages[1].lattice.unpersist()
    PipelineModel.load(f"{tmp_path}/fitted").write().overwrite().save(f"{tmp_path}/fitted")
    loaded = PipelineModel.load(f"{tmp_path}/fitted")
    assert loaded.stages[1].uid == miner.uid
    assert loaded.transform(spark.sql("select 'x' line")).first().next == ["y"]

    (path,) = map(str, (tmp_path / "fitted/stages").glob("1_*"))
    with pytest.raises(InputError, match="already exists"):
        loaded.stages[1].save(path)
    loaded.stages[1].setMinConfidence(0.5).write().overwrite().save(path)
    again = FPGrowthModel.load(path)
    assert (again.getMinConfidence(), again.lattice.rows["closed_itemsets"]) == (0.5, 3)


def test_refusals(spark):
    with pytest.raises(InputError, match="minSupport"):
        FPGrowth(minSupport=3).fit(spark.sql("select array(1) items"))
    with pytest.raises(InputError, match=r"cast\(items as array<string>\)"):
        FPGrowth().fit(spark.sql("select array(1.5D) items"))
    with pytest.raises(TypeError, match="min_support"):
        FPGrowth(min_support=0.5)
