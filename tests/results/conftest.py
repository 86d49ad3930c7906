import shutil

import pytest

from tests.results.samples import publish_sample


@pytest.fixture(scope="session")
def original(spark, tmp_path_factory):
    path = tmp_path_factory.mktemp("original") / "out"
    publish_sample(spark, path, 4)
    return path


@pytest.fixture
def result(original, tmp_path):
    """A published result of four rows a table, alone in `tmp_path`."""
    return shutil.copytree(original, tmp_path / "out")
