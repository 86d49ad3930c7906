"""What is particular to Spark Connect. `core.txt` lists the other tests that also run over it."""

import gzip
import os
import shutil
import socket
from pathlib import Path

import pyarrow as pa
import pytest
from pyspark.errors import PySparkException

import sparkfcil
from sparkfcil import InputError, SparkfcilError
from sparkfcil.cli import session
from sparkfcil.executors import core_count, is_local, is_remote, map_batches, plan_text
from sparkfcil.inputs.tables import size_of
from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.local import open_local_result
from tests.cluster.services import BOOK_ROWS, BOOKS, COMMAND, REPOSITORY, SUBMIT, given, needs, run
from tests.lattices import BOOK_SHOP, expected_rows, rows_of

pytestmark = needs("CONNECT")

LINES = "".join(" ".join(basket) + "\n" for basket in BOOK_SHOP)


@pytest.fixture
def apart(request):
    """A folder of this process, and the other folder that the server has under the same path."""
    folders = [Path(given("APART") + side, request.node.name) for side in ("", "-on-server")]
    for folder in folders:
        folder.mkdir()
    return folders


def test_the_session_is_remote(spark):
    assert (is_remote(spark), is_local(spark), core_count(spark)) == (True, False, 2)
    assert size_of(spark.range(1 << 20)) == 8 << 20


@pytest.mark.parametrize(
    "content",
    [b"", b"\n" * 300, b"a\r\nb", "tea\n".encode("utf-16-be"), b"x" * 999, b"\xff\r" * 999, b"1 2\n" * 999],
    ids=range(7),
)
def test_a_file_s_head_is_its_first_bytes(spark, tmp_path, content):
    file = tmp_path / "a [1] é%20.gz"
    file.write_bytes(gzip.compress(content))
    assert Hadoop(spark).view.head(file.as_uri(), 600) == content[:600]


def test_a_persisted_frame_is_found_again_although_its_function_s_state_has_changed(spark):
    state = []
    frame = map_batches(spark.range(2), lambda batches: state or batches, pa.schema([("id", pa.int64())]))
    frame.persist()
    state.append("later")
    assert "InMemory" in plan_text(frame.where("id > 0"), "simple")
    assert frame.count() == 2
    frame.unpersist()


def test_files_and_results_are_the_server_s(spark, apart, tmp_path):
    here, there = apart
    (here / "in.dat").write_text("other baskets\n")
    (there / "in.dat").write_text(LINES)
    (here / "link").symlink_to(tmp_path)
    assert sparkfcil.mine(here / "in.dat", min_count=3, output=here / "link" / "out").rows == BOOK_ROWS
    shutil.move(tmp_path / "out", there / "out")
    assert rows_of(sparkfcil.load(spark, here / "out")) == expected_rows(BOOK_SHOP, 3)
    (there / "out" / "_SUCCESS").unlink()
    with pytest.raises(InputError, match="incomplete"):
        sparkfcil.load(spark, here / "out")


def test_an_input_that_only_the_client_has_is_named(spark, apart, monkeypatch):
    monkeypatch.chdir(apart[0])
    Path("in.dat").write_text(LINES)
    (apart[1] / "in.dat").write_text("other baskets\n")
    Path("only.dat").write_text(LINES)
    for path in ("in.dat", apart[0] / "only.dat"):
        with pytest.raises(InputError, match="on this machine, but the Spark Connect server"):
            sparkfcil.mine(path, min_count=3)


def test_outputs_that_the_client_cannot_move_into_place_are_refused(spark, apart):
    baskets = spark.sql("select array('tea') items")
    for output in (apart[0] / "new" / "out", f"file:{apart[0]}/out", "hdfs://127.0.0.1:1/out"):
        with pytest.raises(InputError, match=r"over Spark Connect.*spark-submit"):
            sparkfcil.mine(baskets, min_count=1, output=output)
    assert [os.listdir(folder) for folder in apart] == [[], []]


def test_a_replaced_result_is_not_read_as_the_one_that_was_loaded(spark, tmp_path):
    (tmp_path / "in.dat").write_text(LINES)
    old = sparkfcil.mine(tmp_path / "in.dat", min_count=3, output=tmp_path / "out").edges
    sparkfcil.mine(tmp_path / "in.dat", min_count=5, output=tmp_path / "out", overwrite=True)
    with pytest.raises(PySparkException, match="not exist"):
        old.collect()


def test_the_command_sends_its_own_code_and_prints_only_its_own_lines(tmp_path):
    status, printed = run([*COMMAND, "mine", *BOOKS, "--remote", given("CONNECT"), "--quiet"], tmp_path)
    assert status == 0 and printed.startswith("Baskets") and printed.endswith("Written to out\n"), printed
    assert open_local_result(tmp_path / "out").manifest["rows"] == BOOK_ROWS


def test_the_job_runs_under_spark_submit(tmp_path):
    job = [SUBMIT, "--remote", given("CONNECT"), REPOSITORY / "jobs" / "mine_lattice.py", *BOOKS]
    status, printed = run([*job, "--min-confidence", "0.8"], tmp_path, PYSPARK_PYTHON=COMMAND[0])
    assert status == 0, printed
    rows = open_local_result(tmp_path / "out").manifest["rows"]
    assert rows.pop("rules") > 0 and rows == BOOK_ROWS


def test_a_server_that_is_down_is_named_without_its_token(monkeypatch):
    monkeypatch.setattr(session, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(SparkfcilError, match=f"server answers at {address}\\. Check"):
            session._connect({"spark.remote": f"sc://{address}/;token=hunter2"})
