"""Kills and failures at every step of a swap, on a disk and on a store whose moves are copies."""

import itertools
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from sparkfcil.errors import InputError, SparkfcilError
from sparkfcil.results.lease import Lease
from sparkfcil.results.store import LocalStore, work_folder
from sparkfcil.results.swap import Swap
from tests.results.samples import snapshot

HELD = SimpleNamespace(confirm=lambda: None)
OLD = {"manifest.json": b"old", "a/part-1": b"1", "a/part-2": b"2", "b/part-1": b"3", "_SUCCESS": b""}
NEW = {"manifest.json": b"new", "a/part-3": b"4", "c/part-1": b"5"}


class Killed(BaseException):
    pass


class MortalStore(LocalStore):
    """Dies after a number of changes. Deletions go file by file, and so do moves if they are copies."""

    def __init__(self, changes, copies):
        self.changes, self.copies = changes, copies

    def step(self):
        if self.changes == 0:
            raise Killed
        self.changes -= 1

    def write(self, path, content=b""):
        for written in (content[:3], content):
            self.step()
            super().write(path, written)

    def move(self, source, target):
        if not self.copies:
            self.step()
            return super().move(source, target)
        assert not self.exists(target)
        for file in files_below(source):
            self.step()
            copy = Path(target, file.relative_to(source))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
            if self.copies == "deleting at once":
                self.step()
                file.unlink()
        self.remove(source)

    def remove(self, path):
        for file in files_below(path):
            self.step()
            file.unlink()
        super().remove(path)


def files_below(path):
    return [found for found in (Path(path), *sorted(Path(path).rglob("*"))) if found.is_file()]


def lay_out(folder, files):
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)


def contents(folder):
    return {name: content for name, content in snapshot(folder).items() if content is not False}


def killed_swap(output, previous, store):
    """Whether the store died before the swap and its cleaning were over."""
    staged = f"{work_folder(str(output))}/run/result"
    lay_out(output, previous)
    lay_out(staged, NEW)
    swap = Swap(store, str(output), HELD)
    try:
        swap.install(staged, lambda: None)
        swap.settle()
    except Killed:
        return True
    return False


@pytest.mark.parametrize("copies", [None, "deleting at once", "deleting afterwards"])
@pytest.mark.parametrize("previous", [OLD, {}], ids=["overwriting", "first"])
def test_a_kill_at_any_step_even_of_recovery_leaves_one_whole_result(tmp_path, previous, copies):
    new, outcomes = NEW | {"_SUCCESS": b""}, set()
    for changes in itertools.count():
        output = tmp_path / f"out{changes}"
        killed = killed_swap(output, previous, MortalStore(changes, copies))
        published = contents(output) == new
        for recovery_changes in itertools.count():
            if (output / "_SUCCESS").exists():
                assert contents(output) in (previous, new)
            try:
                Swap(MortalStore(recovery_changes, copies), str(output), HELD).settle()
                break
            except Killed:
                pass
        assert contents(output) == (new if published else previous)
        assert snapshot(work_folder(str(output))) == {}
        outcomes.add(published)
        if not killed:
            break
    assert outcomes == {False, True}


@pytest.mark.parametrize("changes", [4, 6], ids=["moved aside", "about to move in"])
def test_recovery_spares_files_that_were_put_at_the_output_after_the_crash(tmp_path, changes):
    output = tmp_path / "out"
    assert killed_swap(output, OLD, MortalStore(changes, None))
    lay_out(output, {"thesis.txt": b"mine", "_SUCCESS": b""})
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="other files have been put there"):
        Swap(LocalStore(), str(output), HELD).settle()
    assert snapshot(tmp_path) == before


def test_a_run_that_lost_its_lease_moves_nothing(tmp_path):
    lay_out(tmp_path / "out", OLD)
    output = str(tmp_path / "out")
    with pytest.raises(SparkfcilError, match="took over"):
        Swap(LocalStore(), output, Lease(LocalStore(), output)).install("staged", lambda: None)
    assert contents(output) == OLD
