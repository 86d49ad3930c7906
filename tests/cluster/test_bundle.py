"""The bundle as a file, and the choice of a session. These need no Spark."""

import os
import subprocess
import sys
from argparse import Namespace
from zipfile import ZipFile

import pytest

from sparkfcil.bundling import installed_libraries
from sparkfcil.cli.main import main
from sparkfcil.cli.session import _properties


def test_python_imports_the_bundle_and_can_bundle_it_again(tmp_path, capsys):
    first, second = tmp_path / "new" / "a b.zip", tmp_path / "b.zip"
    assert main(["bundle", str(first)]) == 0
    assert f"--py-files '{first}'" in capsys.readouterr().out
    code = "import sys, sparkfcil.bundling as b; b.write_bundle(b.Path(sys.argv[1])); print(b.__file__)"
    settings = os.environ | {"PYTHONPATH": str(first)}
    printed = subprocess.check_output([sys.executable, "-c", code, second], cwd=tmp_path, env=settings)
    assert printed.decode().strip() == f"{first}/sparkfcil/bundling.pyc"
    assert ZipFile(second).namelist() == ZipFile(first).namelist()


def test_only_a_bundle_is_replaced_and_only_if_asked(tmp_path, capsys):
    ours, theirs = str(tmp_path / "a.zip"), tmp_path / "b.zip"
    ZipFile(theirs, "w").close()
    assert [main(["bundle", ours, *more]) for more in ([], [], ["--overwrite"])] == [0, 2, 0]
    for path in (theirs, theirs / "c.zip", tmp_path / "a.tar"):
        assert main(["bundle", str(path), "--overwrite"]) == 2
    assert sorted(os.listdir(tmp_path)) == ["a.zip", "b.zip"] and not ZipFile(theirs).namelist()


def test_libraries_come_with_what_they_require_but_without_spark():
    names = {library.name for library in installed_libraries()}
    assert {"llvmlite", "python-dateutil"} <= names and not {"pyspark", "pytest"} & names


@pytest.mark.parametrize(
    ("master", "settings", "expected"),
    [
        (None, [], {"spark.remote": "sc://127.0.0.1:1"}),
        ("sc://127.0.0.1:2", [], {"spark.remote": "sc://127.0.0.1:2"}),
        (None, ["spark.remote=sc://127.0.0.1:2"], {"spark.remote": "sc://127.0.0.1:2"}),
        ("local", ["spark.remote=sc://127.0.0.1:2"], {"spark.master": "local"}),
    ],
)
def test_flags_go_before_the_environment(monkeypatch, master, settings, expected):
    monkeypatch.setattr(os, "environ", {"SPARK_REMOTE": "sc://127.0.0.1:1"})
    assert _properties(Namespace(master=master, spark_conf=settings)) == expected
    assert ("SPARK_REMOTE" in os.environ) == ("spark.remote" in expected)
