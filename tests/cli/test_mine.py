import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sparkfcil.cli.main import main

REPOSITORY = Path(__file__).resolve().parents[2]
BOOKS = ["examples/bookshop.csv", "out", "--layout", "baskets"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with the examples in it."""
    for name in ("examples", "conf"):
        shutil.copytree(REPOSITORY / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def manifest_of(path="out"):
    return json.loads(Path(path, "manifest.json").read_text())


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_job_runs_under_spark_submit():
    submit = [shutil.which("spark-submit", path=Path(sys.executable).parent), "--master", "local[2]"]
    settings = os.environ | {"PYSPARK_DRIVER_PYTHON": sys.executable}
    job = [REPOSITORY / "jobs" / "mine_lattice.py", *BOOKS, "--min-support", "50%"]
    done = subprocess.run([*submit, *job], capture_output=True, text=True, env=settings)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Closed itemsets  9" in done.stdout
    assert manifest_of()["rows"]["edges"] == 12


def test_the_command_starts_spark_and_prints_only_its_own_lines():
    command = [sys.executable, "-m", "sparkfcil", "mine", *BOOKS, "--min-count", "3"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(line[19:25] == " INFO " for line in done.stderr.splitlines()), done.stderr
    for expected in (
        "Baskets          6",
        "3 (a support of 50%)",
        "{Logic Design, Networking}",
        "Written to out",
    ):
        assert expected in done.stdout


def test_missing_java_gets_one_line(folder):
    settings = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"} | {
        "PATH": str(folder)
    }
    command = [sys.executable, "-m", "sparkfcil", "mine", *BOOKS, "--min-count", "3", "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True, env=settings)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "Java 17" in done.stderr


def test_nothing_frequent_is_a_success_with_a_hint(spark, capsys):
    Path("in.dat").write_text("p\nq\nr\n")
    assert main(["mine", "in.dat", "out", "--min-support", "0.5"]) == 0
    assert "the best reaches 1 of 3" in capsys.readouterr().out
    assert manifest_of()["rows"]["closed_itemsets"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere.dat out --min-count 1", "nowhere.dat"),
        ("examples/sales.csv out --min-count 1 --basket receipt --item nothing", "nothing"),
        ("examples/bookshop.csv out --min-count 1", "--layout baskets"),
        ("examples/bookshop.csv out --layout baskets --min-support 10", "10%"),
        ("examples/bookshop.csv out --layout baskets --min-count 1%", "whole number"),
        ("examples/bookshop.csv out --layout baskets", "Give a threshold"),
        ("examples/bookshop.csv --layout baskets --min-count 1", "OUTPUT is missing"),
        ("examples/bookshop.csv conf --layout baskets --min-count 1", "conf"),
        ("examples/bookshop.csv conf --layout baskets --min-count 1 --overwrite", "not a sparkfcil result"),
        (
            "examples/sales.csv new/out --min-count 1 --basket receipt --item code --where quantity>99",
            "no baskets",
        ),
    ],
)
def test_bad_input_gets_a_short_error_and_changes_nothing(spark, folder, capsys, arguments, message):
    before = contents(folder)
    assert main(["mine", *arguments.split(), "--quiet"]) == 2
    printed = capsys.readouterr()
    assert message in printed.err and len(printed.err.splitlines()) < 15 and not printed.out
    assert contents(folder) == before


def test_a_limit_gives_status_3(spark):
    assert main(["mine", *BOOKS, "--min-count", "3", "--max-rows", "20"]) == 3
    assert not Path("out").exists()


def test_an_item_cannot_move_the_cursor(spark, capsys):
    Path("in.csv").write_text('"a,b",\x1b[2Jc\n')
    assert main(["mine", "in.csv", "out", "--layout", "baskets", "--min-count", "1"]) == 0
    assert r"{'a,b', '\x1b[2Jc'}" in capsys.readouterr().out


@pytest.mark.parametrize(("name", "baskets"), [("bookshop", 6), ("sales", 6)])
def test_the_example_job_files_run(spark, name, baskets):
    assert main(["mine", "--config", f"conf/{name}.toml"]) == 0
    assert manifest_of(f"out/{name}")["baskets"] == baskets
    assert manifest_of(f"out/{name}")["rows"]["closed_itemsets"] == 9


def test_flags_override_the_job_file(spark):
    assert (
        main(["mine", "examples/bookshop.csv", "there", "--config", "conf/bookshop.toml", "--min-count", "5"])
        == 0
    )
    assert manifest_of("there")["min_count"] == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min-suport = 0.5", "Did you mean min-support?"),
        ("overwrite = 'no'", "takes true or false"),
        ("min-count = 2.5", "whole number"),
        ("layout = 'wide'", "one of baskets"),
        ("min-support = 5%", "not valid TOML"),
        ("[reading]\nlayout = 'baskets'", "unknown key reading"),
    ],
)
def test_a_bad_job_file_is_refused(capsys, text, message):
    Path("job.toml").write_text(text)
    assert main(["mine", *BOOKS, "--config", "job.toml"]) == 2
    assert message in capsys.readouterr().err


def test_profile_marks_where_the_limit_is_passed(spark, capsys):
    lines = (" ".join(str(i) for i in range(40) if i != lacking) for lacking in range(40))
    Path("in.dat").write_text("\n".join(lines))
    assert main(["profile", "in.dat"]) == 0
    printed = capsys.readouterr().out
    assert "39 to 39" in printed
    assert printed.splitlines()[-1].endswith("over --max-rows")
    assert printed.count("over --max-rows") == 1
