import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sparkfcil.errors import InputError
from sparkfcil.results import lease
from sparkfcil.results.lease import Lease
from sparkfcil.results.store import LocalStore


@pytest.fixture(autouse=True)
def quick_renewal(monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.05)


def test_of_runs_that_start_together_exactly_one_holds_the_lease(tmp_path):
    leases = [Lease(LocalStore(), f"{tmp_path}/out") for _ in range(4)]
    start = threading.Barrier(len(leases))

    def attempt(candidate):
        start.wait()
        try:
            candidate.acquire()
        except InputError:
            return False
        return True

    with ThreadPoolExecutor(len(leases)) as pool:
        assert sum(pool.map(attempt, leases)) == 1
    for candidate in leases:
        candidate.release()
    assert os.listdir(tmp_path / ".out.sparkfcil") == []


def test_the_lease_of_a_killed_process_is_taken_without_waiting(tmp_path, monkeypatch):
    script = f"""
import os
from sparkfcil.results.lease import Lease, LocalStore
held = Lease(LocalStore(), {f"{tmp_path}/out"!r})
held.acquire()
os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert len(os.listdir(tmp_path / ".out.sparkfcil")) == 1
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("waited"))
    successor = Lease(LocalStore(), f"{tmp_path}/out")
    successor.acquire()
    successor.release()
    assert os.listdir(tmp_path / ".out.sparkfcil") == []


def test_the_lease_of_a_silent_machine_is_waited_out(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.3)
    silent = tmp_path / ".out.sparkfcil" / "elsewhere.lease"
    silent.parent.mkdir()
    silent.touch()
    last_renewal = silent.stat().st_mtime
    successor = Lease(LocalStore(), f"{tmp_path}/out")
    successor.acquire()
    (own,) = silent.parent.iterdir()
    assert own != silent
    assert own.stat().st_mtime > last_renewal + 0.3
    successor.release()
