import pytest

import sparkfcil
from sparkfcil.cli.main import main
from tests.questions.lattices import BOOKSHOP


@pytest.fixture(scope="session")
def bookshop(spark, tmp_path_factory):
    """Stored, at count 3. Every item but L has a display name."""
    names = spark.sql(
        "select item, concat('book ', lower(item)) name from values 'A', 'C', 'D', 'M', 'N', 'P' t(item)"
    )
    baskets = spark.createDataFrame([(basket,) for basket in BOOKSHOP], "items array<string>")
    output = tmp_path_factory.mktemp("questions") / "bookshop"
    return sparkfcil.mine(
        baskets, min_count=3, output=output, lookup=names, lookup_key="item", lookup_name="name"
    )


@pytest.fixture
def command(spark, capsys):
    """Runs a command in the shared session, and gives its status and all that it printed."""

    def run(*arguments):
        status = main([*map(str, arguments), "--quiet"])
        return status, "".join(capsys.readouterr())

    return run
