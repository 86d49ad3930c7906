import os

import pyarrow.parquet as pq
import pytest
from pyarrow.fs import S3FileSystem

from sparkfcil.errors import InputError
from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.stored import open_result
from tests.lake.scenarios import StoreScenarios
from tests.lake.sessions import BUCKET, needs, once_ready, s3_settings, start_spark
from tests.results.samples import expected_rows, in_order, publish_sample

pytestmark = needs("SPARKFCIL_LAKE_S3")


@pytest.fixture(scope="module")
def settings():
    return s3_settings()


@pytest.fixture(scope="module")
def spark(settings):
    with start_spark(settings) as session:
        yield session


@pytest.fixture(scope="module")
def s3():
    return S3FileSystem(
        endpoint_override=os.environ["SPARKFCIL_LAKE_S3"],
        scheme="http",
        region="us-east-1",
        access_key=os.environ["SPARKFCIL_LAKE_S3_KEY"],
        secret_key=os.environ["SPARKFCIL_LAKE_S3_SECRET"],
        allow_bucket_creation=True,
    )


@pytest.fixture(scope="module")
def root(s3):
    once_ready(lambda: s3.create_dir(BUCKET))
    once_ready(lambda: s3.open_output_stream(f"{BUCKET}/ready").close())
    return f"s3a://{BUCKET}"


class TestS3(StoreScenarios):
    def test_pyarrow_writes_with_spark_s_settings(self, spark, s3, root):
        publish_sample(spark, f"{root}/at-the-top", 4, writer="arrow")
        table = pq.read_table(f"{BUCKET}/at-the-top/sets", filesystem=s3)
        assert in_order(table.to_pylist()) == expected_rows(4)["sets"]

    def test_spark_writes_where_it_could_not_move_pyarrow_s_files(self, spark, s3, root):
        s3.create_dir("strict")
        publish_sample(spark, "s3a://strict/out", 4)
        assert open_result(spark, "s3a://strict/out").table("edges").count() == 4

    def test_spark_writes_where_pyarrow_is_turned_away(self, spark, folder, monkeypatch):
        settings = Hadoop.settings
        monkeypatch.setattr(Hadoop, "settings", lambda *given: settings(*given) | {"secret.key": "expired"})
        with pytest.raises(InputError, match="cannot reach"):
            publish_sample(spark, folder, 4, writer="arrow")
        publish_sample(spark, folder, 4)
        assert open_result(spark, folder).table("edges").count() == 4

    @pytest.mark.parametrize(
        ("output", "message"),
        [("s3a://lake", "root"), ("s3a://lake/", "root"), ("s3a://absent/out", "bucket")],
    )
    def test_a_bucket_itself_and_a_missing_one_are_refused(self, spark, root, output, message):
        with pytest.raises(InputError, match=f"(?i){message}"):
            publish_sample(spark, output, 4, overwrite=True)
