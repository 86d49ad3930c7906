import json
import shutil
import subprocess
import sys

import pytest

from sparkfcil.errors import InputError
from sparkfcil.results.local import open_local_result
from sparkfcil.results.stored import is_result, open_result


def edit_manifest(result, **changes):
    manifest = result / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))


def first_part(result):
    return next(result.glob("edges/*.parquet"))


@pytest.mark.parametrize(
    ("damage", "message", "recognised"),
    [
        (shutil.rmtree, "does not exist", False),
        (lambda out: (out / "manifest.json").unlink(), "not a sparkfcil result", False),
        (lambda out: (out / "manifest.json").write_bytes(b"\xff["), "not a sparkfcil result", False),
        (lambda out: (out / "_SUCCESS").unlink(), "incomplete: it has no _SUCCESS", True),
        (lambda out: first_part(out).unlink(), "incomplete: edges has 1 files", True),
        (lambda out: shutil.rmtree(out / "nothing"), "incomplete: nothing has 0 files", True),
        (lambda out: shutil.copy(first_part(out), out / "edges" / "copy"), "altered: edges has 3", True),
        (lambda out: edit_manifest(out, format_version=2, files=None), "newer format version 2", True),
        (lambda out: edit_manifest(out, files=None), "damaged manifest", True),
    ],
)
def test_an_unusable_result_is_refused_with_the_reason(spark, result, damage, message, recognised):
    damage(result)
    assert is_result(spark, result) == recognised
    with pytest.raises(InputError, match=message):
        open_result(spark, result)
    with pytest.raises(InputError, match=message):
        open_local_result(result)


def test_files_and_globs_are_not_results(spark, result):
    assert not is_result(spark, first_part(result))
    assert not is_result(spark, result / "*")


def test_an_absent_table_is_refused_by_name(spark, result):
    with pytest.raises(InputError, match=r"no table rules\. It has sets, edges, nothing"):
        open_result(spark, result).table("rules")


def test_a_local_result_is_read_without_pyspark(result):
    script = f"""
import sys
from sparkfcil.results.local import open_local_result
print(open_local_result({str(result)!r}).dataset("edges").count_rows(), "pyspark" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "4 False\n"
