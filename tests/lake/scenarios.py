"""What must hold on every store. A store's module gives the fixtures `settings`, `spark` and `root`."""

import json
import signal
import subprocess
import sys

import pytest

import sparkfcil
from sparkfcil.cli.main import main
from sparkfcil.errors import InputError
from sparkfcil.results import lease
from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.publish import publishing
from sparkfcil.results.stored import open_result
from tests.lake.sessions import BASKETS, closed_at, freq_by_itemset
from tests.results.samples import expected_rows, fail_first_attempt, find_bad_input, publish_sample, rows_of


def names_in(spark, folder):
    store, path = Hadoop(spark).locate(folder)
    return store.names(path)


class StoreScenarios:
    @pytest.fixture
    def folder(self, root, tmp_path):
        return f"{root}/{tmp_path.name}"

    def test_the_command_reads_mines_and_overwrites(self, spark, folder, capfd):
        store, path = Hadoop(spark).locate(folder)
        store.write(f"{path}/shop.csv", "\n".join(map(",".join, BASKETS)).encode())
        command = ["mine", f"{folder}/shop.csv", f"{folder}/out", "--layout", "baskets", "--min-count"]
        assert main([*command, "4"]) == 0
        assert main([*command, "3"]) == 2
        assert freq_by_itemset(sparkfcil.load(spark, f"{folder}/out").closed_itemsets) == closed_at(4)
        assert main([*command, "3", "--overwrite"]) == 0
        lattice = sparkfcil.load(spark, f"{folder}/out")
        assert freq_by_itemset(lattice.closed_itemsets) == closed_at(3)
        assert (lattice.generators.count(), lattice.edges.count()) == (14, 12)
        assert store.names(path) == ["out", "shop.csv"]
        assert "hunter2" not in "".join(capfd.readouterr()) + json.dumps(lattice.manifest)

    def test_python_mines_parquet_and_spares_it(self, spark, folder):
        baskets = spark.createDataFrame([(list(basket),) for basket in BASKETS], "items array<string>")
        baskets.write.parquet(f"{folder}/in")
        lattice = sparkfcil.mine(f"{folder}/in", min_count=3, spark=spark)
        with pytest.raises(InputError, match="inside the input"):
            lattice.write(f"{folder}/in/out")
        lattice.write(f"{folder}/out")
        assert freq_by_itemset(spark.read.parquet(f"{folder}/out/closed_itemsets")) == closed_at(3)

    def test_publish_with_retried_tasks_then_overwrite(self, spark, folder):
        out = f"{folder}/a day/out"
        publish_sample(spark, out, 5, fail_first_attempt)
        assert rows_of(open_result(spark, out)) == expected_rows(5)
        with pytest.raises(InputError, match="already exists"):
            publish_sample(spark, out, 7)
        publish_sample(spark, out, 7, overwrite=True, writer="spark")
        assert rows_of(open_result(spark, out)) == expected_rows(7)
        assert names_in(spark, f"{folder}/a day") == ["out"]

    def test_a_failed_run_leaves_no_folder(self, spark, root, folder):
        before = names_in(spark, root)
        with pytest.raises(InputError, match="Line 3"):
            publish_sample(spark, f"{folder}/new/out", 4, find_bad_input)
        assert names_in(spark, root) == before

    def test_other_files_and_the_input_are_never_replaced(self, spark, folder):
        store, path = Hadoop(spark).locate(folder)
        store.write(f"{path}/in/notes.txt", b"mine")
        for output in (f"{folder}/in", f"{folder}/in/notes.txt"):
            with pytest.raises(InputError, match="not a sparkfcil result"):
                publish_sample(spark, output, 4, overwrite=True)
        with pytest.raises(InputError, match="lies inside the input"):
            publish_sample(spark, f"{folder}/in/out", 4, inputs=[f"{path}/in"])
        assert (store.names(path), store.read(f"{path}/in/notes.txt")) == (["in"], b"mine")

    def test_of_two_runs_the_second_fails(self, spark, folder):
        with publishing(spark, f"{folder}/out") as first:
            first.write_frame("numbers", spark.range(3))
            with pytest.raises(InputError, match="Another run is writing"):
                publish_sample(spark, f"{folder}/out", 4, overwrite=True)
            first.publish("first", {})
        assert open_result(spark, f"{folder}/out").table("numbers").count() == 3

    def test_the_next_run_restores_what_a_killed_one_replaced(self, spark, settings, folder, monkeypatch):
        out = f"{folder}/out"
        publish_sample(spark, out, 4)
        command = [sys.executable, "-m", "tests.lake.killed_run", out]
        killed = subprocess.run(command, input=json.dumps(settings).encode(), start_new_session=True)
        assert killed.returncode == -signal.SIGKILL
        assert names_in(spark, out) == ["edges", "manifest.json"]
        with pytest.raises(InputError, match="incomplete"):
            open_result(spark, out)
        monkeypatch.setattr(lease, "EXPIRY_SECONDS", 3)
        with pytest.raises(InputError, match="already exists"):
            publish_sample(spark, out, 7)
        assert rows_of(open_result(spark, out)) == expected_rows(4)
        assert names_in(spark, folder) == ["out"]
