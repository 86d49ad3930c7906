import os
import shutil
from fractions import Fraction
from pathlib import PurePosixPath

import numpy as np
import pytest

from sparkfcil.errors import InputError, SparkfcilError
from sparkfcil.results import lease
from sparkfcil.results.publish import publishing
from sparkfcil.results.store import LocalStore
from sparkfcil.results.stored import open_result
from tests.results.samples import expected_rows, publish_sample, rows_of, snapshot


def refused(spark, folder, output, message, **options):
    before = snapshot(folder)
    with pytest.raises(InputError, match=message), publishing(spark, output, **options):
        pytest.fail("entered")
    assert snapshot(folder) == before


def publish_no_tables(spark, output, details=None, **options):
    with publishing(spark, output, **options) as staging:
        return staging.publish("bare", details or {})


def test_a_result_is_replaced_only_on_request_and_not_served_from_a_cache(spark, tmp_path, result):
    refused(spark, tmp_path, result, r"already exists\. .*--overwrite")
    earlier = open_result(spark, result)
    cached = earlier.table("edges").cache()
    assert cached.count() == 4
    publish_sample(spark, f"file://{result}/", 6, overwrite=True)
    assert rows_of(open_result(spark, result)) == expected_rows(6)
    assert os.listdir(tmp_path) == ["out"]
    with pytest.raises(InputError, match="has changed since"):
        earlier.table("edges")
    cached.unpersist()


@pytest.mark.parametrize(
    "name", ["out", "out/notes.txt", "out/manifest.json", "out/_SUCCESS", "out/.git/HEAD"]
)
def test_other_files_are_never_replaced(spark, tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text('{"format_version": 1}')
    refused(spark, tmp_path, tmp_path / "out", "not a sparkfcil result", overwrite=True)


@pytest.mark.parametrize("name", ["notes.txt", "edges/notes.txt"])
def test_files_added_to_a_result_are_not_lost(spark, tmp_path, result, name):
    (result / name).touch()
    refused(spark, tmp_path, result, f"holds {name}", overwrite=True)


def test_an_empty_folder_and_a_damaged_result_may_be_replaced(spark, tmp_path, result):
    (tmp_path / "empty").mkdir()
    (result / "_SUCCESS").unlink()
    (result / ".DS_Store").touch()
    for output in (tmp_path / "empty", result):
        publish_no_tables(spark, output, overwrite=True)
        assert sorted(os.listdir(output)) == ["_SUCCESS", "manifest.json"]


@pytest.mark.parametrize(
    ("output", "source", "relation"),
    [
        ("out", "./out/", "is"),
        ("out", "out/edges", "holds"),
        ("out/rules", "out", "lies inside"),
        ("link", "out", "is"),
        ("out", "link/edges", "holds"),
        ("out", "o*/edges/*.parquet", "holds"),
        ("out/rules", "{in,out}", "lies inside"),
    ],
)
def test_an_input_is_never_touched(spark, tmp_path, result, monkeypatch, output, source, relation):
    monkeypatch.chdir(tmp_path)
    os.symlink("out", "link")
    refused(spark, tmp_path, output, f"{relation} the input", overwrite=True, inputs=[source])


def test_an_output_may_lie_beside_its_inputs_and_behind_a_link(spark, tmp_path, result):
    (tmp_path / "link").symlink_to(result)
    inputs = [tmp_path / "*.csv", tmp_path / "out.dat", tmp_path / "{a,b}", f"s3a://bucket{result}"]
    publish_no_tables(spark, tmp_path / "link", overwrite=True, inputs=inputs)
    assert (tmp_path / "link").is_symlink()
    assert open_result(spark, result).manifest["kind"] == "bare"


@pytest.mark.parametrize(
    ("output", "message"),
    [("", "is empty"), ("/", "root"), ("file/out", "Cannot write"), ("nowhere://b/out", "cannot reach")],
)
def test_an_impossible_output_is_refused(spark, tmp_path, monkeypatch, output, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    refused(spark, tmp_path, output, message)


def test_a_failure_at_any_write_or_move_restores_the_previous_result(spark, tmp_path, result, monkeypatch):
    before = snapshot(tmp_path)
    stages = [("write", name) for name in ("manifest.json", "retiring", "installing", "_SUCCESS")]
    for operation, name in [*stages, ("move", "out"), ("move", "result")]:
        working = getattr(LocalStore, operation)

        def fail_once(store, path, *rest, operation=operation, name=name, working=working):
            if os.path.basename(path) != name:
                return working(store, path, *rest)
            monkeypatch.setattr(LocalStore, operation, working)
            raise OSError("disk full")

        monkeypatch.setattr(LocalStore, operation, fail_once)
        with pytest.raises(SparkfcilError, match="disk full"):
            publish_no_tables(spark, result, overwrite=True)
        assert snapshot(tmp_path) == before


def test_the_next_run_restores_what_a_crash_left_aside(spark, tmp_path, result, monkeypatch):
    before, crashed = snapshot(tmp_path), tmp_path / "crashed"
    move = LocalStore.move

    def copy_the_scene(store, source, target):
        move(store, source, target)
        shutil.copytree(tmp_path / ".out.sparkfcil", crashed / ".out.sparkfcil")
        monkeypatch.undo()

    monkeypatch.setattr(LocalStore, "move", copy_the_scene)
    publish_no_tables(spark, result, overwrite=True)
    os.utime(next(crashed.rglob("*.lease")), (0, 0))
    with pytest.raises(InputError, match=r"incomplete: a run .* was stopped"):
        open_result(spark, crashed / "out")
    with pytest.raises(InputError, match="already exists"):
        publish_no_tables(spark, crashed / "out")
    assert snapshot(crashed) == before


def test_a_second_run_fails_and_does_not_disturb_the_first(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.05)
    with publishing(spark, tmp_path / "out") as first:
        first.write_frame("numbers", spark.range(3))
        with pytest.raises(InputError, match="Another run is writing"):
            publish_no_tables(spark, tmp_path / "out", overwrite=True)
        first.publish("first", {})
    assert open_result(spark, tmp_path / "out").table("numbers").count() == 3


def test_a_stalled_run_fails_once_another_has_taken_over(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 600)
    with pytest.raises(SparkfcilError, match="took over"), publishing(spark, tmp_path / "out") as stalled:
        os.utime(next(tmp_path.rglob("*.lease")), (0, 0))
        publish_no_tables(spark, tmp_path / "out")
        stalled.publish("stalled", {})
    assert open_result(spark, tmp_path / "out").manifest["kind"] == "bare"
    assert os.listdir(tmp_path) == ["out"]


def test_a_folder_that_appears_while_mining_is_kept(spark, tmp_path):
    with pytest.raises(InputError), publishing(spark, tmp_path / "out", overwrite=True) as staging:
        (tmp_path / "out").mkdir()
        (tmp_path / "out" / "notes.txt").write_text("mine")
        staging.publish("bare", {})
    assert snapshot(tmp_path) == {"out": False, "out/notes.txt": b"mine"}


def test_the_manifest_holds_plain_details_and_no_secret(spark, tmp_path):
    details = {
        "baskets": np.int64(6),
        "support": Fraction(7, 100),
        "input": {"url": "jdbc:h2:shop;PASSWORD=hunter2", "file": PurePosixPath("a?token=hunter2")},
    }
    manifest = publish_no_tables(spark, tmp_path / "out", details)
    assert (manifest["format_version"], manifest["baskets"], manifest["support"]) == (1, 6, "7/100")
    assert "hunter2" not in (tmp_path / "out" / "manifest.json").read_text()
