"""A master and two workers, whose Pythons do not have sparkfcil."""

import os
import shlex
import signal
import time
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq

import sparkfcil
from sparkfcil.bundling import write_bundle
from sparkfcil.results.local import open_local_result
from tests.cluster.services import (
    BOOK_ROWS,
    BOOKS,
    COMMAND,
    REPOSITORY,
    SUBMIT,
    finish,
    given,
    needs,
    run,
    start,
)
from tests.lattices import rows_of

pytestmark = needs("MASTER")

JOB = REPOSITORY / "jobs" / "mine_lattice.py"


def properties(python):
    settings = {"spark.ui.enabled": "false", "spark.executor.memory": "512m", "spark.pyspark.python": python}
    return [f"{name}={value}" for name, value in settings.items()]


def submit(python, *, driver=None):
    settings = [*properties(python), f"spark.pyspark.driver.python={driver or COMMAND[0]}"]
    return [SUBMIT, "--master", given("MASTER"), *(part for each in settings for part in ("--conf", each))]


def mine_and_kill(folder, arguments):
    """The phases in which an executor was killed, the job's exit status, and what it printed."""
    write_bundle(folder / "sparkfcil.zip")
    python, killed = given("PYTHON_WITH_LIBRARIES"), {}
    script = ["--py-files", "sparkfcil.zip", REPOSITORY / "tests" / "cluster" / "trapped_job.py", folder]
    job = start([*submit(python, driver=python), *script, *arguments], folder, PYTHONPATH="")
    deadline = time.monotonic() + 900
    while job.poll() is None and time.monotonic() < deadline:
        for phase in {"mining", "merging"} - killed.keys():
            if (folder / phase).is_symlink():
                killed[phase] = executor = int(os.readlink(folder / phase))
                with open(f"/proc/{executor}/status") as status:
                    parent = next(line.split()[1] for line in status if line.startswith("PPid"))
                assert parent in given("WORKERS").split()
                os.kill(executor, signal.SIGKILL)
        time.sleep(0.1)
    return list(killed), *finish(job, folder)


def test_without_the_bundle_executors_have_no_sparkfcil(tmp_path):
    status, printed = run([*submit(given("PYTHON_WITH_LIBRARIES")), JOB, *BOOKS], tmp_path)
    assert status == 1, printed
    assert "Python has no sparkfcil" in printed and "sparkfcil bundle" in printed
    assert os.listdir(tmp_path) == ["printed"]


def test_the_result_survives_an_executor_killed_while_mining_and_another_while_merging(tmp_path):
    baskets = [
        np.flatnonzero(row).astype(str).tolist() for row in np.random.default_rng(6).random((400, 20)) < 0.6
    ]
    (tmp_path / "in.dat").write_text("".join(" ".join(basket) + "\n" for basket in baskets))
    killed, status, printed = mine_and_kill(tmp_path, ["in.dat", "out", "--min-count", "20"])
    assert (killed, status) == (["mining", "merging"], 0), printed
    manifest = open_local_result(tmp_path / "out").manifest
    assert manifest["tasks"] > 1 and manifest["buckets"] > 1
    expected = sparkfcil.local.mine(baskets, min_count=20)
    stored = SimpleNamespace(**{name: pq.read_table(tmp_path / "out" / name) for name in BOOK_ROWS})
    assert rows_of(stored) == rows_of(expected)


def test_a_bundle_with_libraries_is_all_that_a_bare_python_needs(tmp_path):
    assert run([given("BARE_PYTHON"), "-I", "-c", "import pyarrow"], tmp_path)[0] == 1
    status, printed = run([*COMMAND, "bundle", "all.zip", "--with-libraries"], tmp_path)
    assert status == 0, printed
    advised = shlex.split(printed.partition("spark-submit")[2].partition("jobs/")[0])
    job = [*submit(given("BARE_PYTHON")), *advised, JOB, *BOOKS, "--min-confidence", "0.8"]
    status, printed = run(job, tmp_path)
    assert status == 0, printed
    rows = open_local_result(tmp_path / "out").manifest["rows"]
    assert rows.pop("rules") > 0 and rows == BOOK_ROWS


def test_the_command_sends_its_own_code(tmp_path):
    python = given("PYTHON_WITH_LIBRARIES")
    settings = [part for each in properties(python)[:2] for part in ("--spark-conf", each)]
    command = [*COMMAND, "mine", *BOOKS, "--master", given("MASTER"), *settings]
    status, printed = run(command, tmp_path, PYSPARK_PYTHON=python)
    assert status == 0, printed
    assert open_local_result(tmp_path / "out").manifest["rows"] == BOOK_ROWS
