import pytest


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes, exactly as given, and returns the path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def setting(spark):
    """Changes Spark settings for one test."""
    changed = []

    def change(key, value):
        changed.append(key)
        spark.conf.set(key, value)

    yield change
    for key in changed:
        spark.conf.unset(key)
