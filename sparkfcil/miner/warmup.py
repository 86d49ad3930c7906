"""Compiling the miner in a second process, while this one starts Spark or reads the input."""

import atexit
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache

from filelock import FileLock, Timeout

from sparkfcil.kernels.cache import cache_folder, cache_root

_SLOWEST_TO_COMPILE = "sparkfcil.kernels.lattice.bvcl"


@cache
def compile_in_background() -> None:
    if any(cache_folder(_SLOWEST_TO_COMPILE).glob("*.nbi")):
        return
    environment = {"PYTHONPATH": os.pathsep.join(sys.path), "SPARKFCIL_CACHE": str(cache_root())}
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-m", __name__]
    compiler = subprocess.Popen(
        command, env=os.environ | environment, stdin=quiet, stdout=quiet, stderr=quiet
    )
    atexit.register(compiler.kill)


if __name__ == "__main__":
    with suppress(Timeout), FileLock(cache_folder(_SLOWEST_TO_COMPILE) / "warmup.lock", timeout=0):
        from sparkfcil import local

        local.mine([["a", "b"], ["c"]], min_count=1)
