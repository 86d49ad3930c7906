import os

import pytest

from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.stored import open_result
from tests.lake.scenarios import StoreScenarios
from tests.lake.sessions import hdfs_settings, needs, once_ready, start_spark
from tests.results.samples import publish_sample

pytestmark = needs("SPARKFCIL_LAKE_HDFS")


@pytest.fixture(scope="module")
def settings():
    return hdfs_settings()


@pytest.fixture(scope="module")
def spark(settings):
    with start_spark(settings) as session:
        yield session


@pytest.fixture(scope="module")
def root(spark):
    """A bare path, which means HDFS here."""
    store, path = Hadoop(spark).locate("/lake")
    once_ready(lambda: store.write(f"{path}/ready", b"a block needs the data node"))
    return "/lake"


class TestHdfs(StoreScenarios):
    def test_only_a_file_uri_means_the_local_disk(self, spark, root, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        for output in (tmp_path / "bare", tmp_path.name):
            publish_sample(spark, output, 4)
            assert open_result(spark, output).path.startswith("hdfs://127.0.0.1:")
        publish_sample(spark, f"file://{tmp_path}/local", 4)
        assert open_result(spark, f"file://{tmp_path}/local").table("edges").count() == 4
        assert os.listdir(tmp_path) == ["local"]
