import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sparkfcil

CALLEE = "from sparkfcil.kernels.jit import step\n@step\ndef inner():\n    return {}\n"
CALLER = """from sparkfcil.kernels.jit import kernel
from sparkfcil.kernels.callee import inner
@kernel
def outer():
    return inner()
"""
PROGRAM = "from sparkfcil.kernels.caller import outer; print(outer(), len(outer.stats.cache_hits))"


@pytest.fixture
def run_from_zip(tmp_path):
    """Zips the package to a new path, with a kernel whose callee returns `value`, and calls that kernel."""
    package = shutil.copytree(Path(sparkfcil.__file__).parent, tmp_path / "source" / "sparkfcil")
    (package / "kernels" / "caller.py").write_text(CALLER)

    def run(name, value, **environment):
        (package / "kernels" / "callee.py").write_text(CALLEE.format(value))
        archive = shutil.make_archive(tmp_path / name, "zip", package.parent)
        settings = (
            os.environ | {"PYTHONPATH": archive, "SPARKFCIL_CACHE": str(tmp_path / "cache")} | environment
        )
        output = subprocess.check_output(
            [sys.executable, "-c", PROGRAM], env=settings, cwd=tmp_path, text=True
        )
        return tuple(map(int, output.split()))

    return run


def test_a_moved_zip_is_a_hit_and_a_changed_callee_is_not(run_from_zip):
    assert run_from_zip("first", 1) == (1, 0)
    assert run_from_zip("moved", 1) == (1, 1)
    assert run_from_zip("changed", 2) == (2, 0)


def test_a_folder_that_others_can_write_to_is_not_used(run_from_zip, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache").chmod(0o777)
    assert run_from_zip("first", 1, TMPDIR=str(tmp_path)) == (1, 0)
    assert not any((tmp_path / "cache").iterdir())
    assert any(tmp_path.glob("sparkfcil-*/*/*.nbi"))
