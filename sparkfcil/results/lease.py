"""One run at a time on an output, on any store, without a killed run blocking the next for long.

A run writes a file of its own into the work folder and then lists the folder. It holds the lease if it
sees no live rival, so of two runs at least one sees the other. That takes a consistent listing and nothing
more. The holder keeps rewriting its file, and one that has stopped changing belongs to a dead run.
"""

import itertools
import os
import random
import tempfile
import threading
import time
import uuid
from contextlib import suppress

from filelock import FileLock, Timeout

from sparkfcil.errors import InputError, SparkfcilError
from sparkfcil.redaction import redacted
from sparkfcil.results.store import LocalStore, Store, work_folder

RENEWAL_SECONDS = 2.0
EXPIRY_SECONDS = 30.0
SUFFIX = ".lease"


class Lease:
    def __init__(self, store: Store, output: str) -> None:
        self.run = uuid.uuid4().hex[:16]
        self._store, self._shown, self._folder = store, redacted(output), work_folder(output)
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._renew, daemon=True)
        self._witness = _witness_of(self.run)
        self._own = f"{self._folder}/{self.run}.0{SUFFIX}"

    def acquire(self) -> None:
        """Returns once no other run is alive. Refuses as soon as one shows a sign of life."""
        if isinstance(self._store, LocalStore):
            self._witness.acquire()
        first_seen: dict[str, float] = {}
        for attempt in itertools.count():
            # A new name each time, so that a run that is only waiting never seems to renew.
            self._own = f"{self._folder}/{self.run}.{attempt}{SUFFIX}"
            if not (rivals := self._claim()):
                break
            self._store.remove(self._own)
            if any(first_seen.setdefault(file, renewed) != renewed for file, renewed in rivals.items()):
                raise InputError(f"Another run is writing {self._shown}. Wait for it, or name another path.")
            time.sleep(random.SystemRandom().uniform(0.1, 0.5) * RENEWAL_SECONDS)
        self._renewer.start()

    def is_held(self) -> bool:
        return self._store.exists(self._own)

    def confirm(self) -> None:
        if not self.is_held():
            raise SparkfcilError(f"Another run took over {self._shown} while this one was stalled.")

    def release(self) -> None:
        self._released.set()
        if self._renewer.is_alive():
            self._renewer.join()
        self._witness.release()
        _remove_witness(self._witness)
        self._store.remove(self._own)

    def _claim(self) -> dict[str, float]:
        """Put our file down, remove those of dead runs, and give the others with their last renewal."""
        store = self._store
        store.make_folder(self._folder)
        try:
            store.write(self._own)
        except FileNotFoundError:  # a run that was leaving removed the empty folder
            store.make_folder(self._folder)
            store.write(self._own)
        rivals = {}
        for name in store.names(self._folder):
            file = f"{self._folder}/{name}"
            if file == self._own or not name.endswith(SUFFIX):
                continue
            renewed, now = store.modified(file), store.modified(self._own)
            if renewed is None:
                continue
            expired = now is not None and now - renewed > EXPIRY_SECONDS
            if expired or _died_on_this_host(name.partition(".")[0]):
                store.remove(file)
            else:
                rivals[file] = renewed
        return rivals

    def _renew(self) -> None:
        while not self._released.wait(RENEWAL_SECONDS):
            with suppress(OSError):  # the next renewal may get through
                if not self.is_held():
                    return
                self._store.write(self._own)


def _witness_of(run: str) -> FileLock:
    """A lock that the operating system frees when the run dies, which saves waiting for expiry.

    Only runs on the local disk take it: elsewhere the dead run's JVM may still be finishing a move.
    """
    return FileLock(
        os.path.join(tempfile.gettempdir(), f"sparkfcil-{run}.lock"), timeout=0, thread_local=False
    )


def _died_on_this_host(run: str) -> bool:
    witness = _witness_of(run)
    if not os.path.exists(witness.lock_file):
        return False
    try:
        witness.acquire()
    except (Timeout, OSError):
        return False
    witness.release()
    _remove_witness(witness)
    return True


def _remove_witness(witness: FileLock) -> None:
    with suppress(OSError):
        os.unlink(witness.lock_file)
