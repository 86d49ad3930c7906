import pytest

from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.reach import ArrowFolder, executors_reach, s3_options
from sparkfcil.results.store import LocalStore

SETTINGS = {
    "endpoint": "http://127.0.0.1:9000",
    "endpoint.region": "here",
    "access.key": "ann",
    "secret.key": "hunter2",
}


def test_a_bucket_s_own_settings_win_and_are_not_printed():
    settings = SETTINGS | {"bucket.shop.access.key": "bob", "bucket.other.secret.key": "x"}
    options = s3_options(settings, bucket="shop")
    assert (options["access_key"], options["secret_key"]) == ("bob", "hunter2")
    assert (options["scheme"], options["endpoint_override"]) == ("http", "127.0.0.1:9000")
    assert "hunter2" not in repr(ArrowFolder("shop/out", options))


@pytest.mark.parametrize(
    "change", [*({name: " "} for name in SETTINGS), {"bucket.shop.encryption.algorithm": "SSE-KMS"}]
)
def test_pyarrow_is_not_left_to_guess_or_to_skip_encryption(change):
    assert s3_options(SETTINGS | change, bucket="shop") is None


@pytest.mark.parametrize("seen_as", ["shared", "elsewhere"])
def test_the_probe_tells_the_same_folder_from_another(spark, tmp_path, seen_as):
    candidate = ArrowFolder(f"{tmp_path}/{seen_as}")
    assert executors_reach(Hadoop(spark), LocalStore(), f"{tmp_path}/shared", candidate) == (
        seen_as == "shared"
    )
