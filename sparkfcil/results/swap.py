"""Moving a staged result into place so that a stop at any moment can be undone.

Before each move, a note in the work folder says what is being moved. No move is taken to be atomic:

| Notes                     | The previous result is in          | The output holds                 |
|---------------------------|------------------------------------|----------------------------------|
| none                      | the output                         | a whole result, or nothing       |
| `retiring`                | the output and `previous` together | part of the previous result      |
| `installing`              | `previous`, if there was one       | part of the new result           |
| `installing`, `_SUCCESS`  | no longer needed                   | the new result                   |
"""

import json
from collections.abc import Callable

from sparkfcil.errors import InputError
from sparkfcil.redaction import redacted
from sparkfcil.results import lease
from sparkfcil.results.guards import is_litter
from sparkfcil.results.manifest import SUCCESS
from sparkfcil.results.store import Store, work_folder


class Swap:
    """To be used only while holding the output's lease."""

    def __init__(self, store: Store, output: str, held: lease.Lease) -> None:
        self._store, self._output, self._lease = store, output, held
        self._work = work_folder(output)
        self._previous = f"{self._work}/previous"
        self._retiring = f"{self._work}/retiring"
        self._installing = f"{self._work}/installing"
        self._success = f"{output}/{SUCCESS}"

    def install(self, staged: str, check_arrival: Callable[[], None]) -> None:
        store = self._store
        self._lease.confirm()
        if store.exists(self._output):
            store.write(self._retiring, json.dumps(store.names(self._output)).encode())
            store.remove(self._success)
            store.move(self._output, self._previous)
            self._lease.confirm()
        store.write(self._installing, json.dumps([*store.names(staged), SUCCESS]).encode())
        store.move(staged, self._output)
        self._lease.confirm()
        check_arrival()
        store.write(self._success)

    def settle(self) -> None:
        """Undo an unfinished swap and empty the work folder. This too may be stopped and run again."""
        store = self._store
        retiring, installing = self._read_note(self._retiring), self._read_note(self._installing)
        if installing is not None:
            self._refuse_strangers(installing)
            if store.exists(self._success):
                store.remove(self._retiring)
                retiring = None
            else:
                store.remove(self._output)
            store.remove(self._installing)
        if retiring is not None:
            self._refuse_strangers(retiring)
            if not store.exists(self._success):
                self._move_back(self._previous, self._output)
                if SUCCESS in retiring:
                    store.write(self._success)
            store.remove(self._retiring)
        for name in store.names(self._work):
            if not name.endswith(lease.SUFFIX):
                store.remove(f"{self._work}/{name}")

    def _read_note(self, note: str) -> list[str] | None:
        try:
            return json.loads(self._store.read(note))
        except (FileNotFoundError, ValueError):  # a note cut short announces a move that never began
            return None

    def _refuse_strangers(self, expected: list[str]) -> None:
        """Someone may have used the path between the crash and now."""
        store, output = self._store, self._output
        is_file = store.exists(output) and not store.is_folder(output)
        if is_file or any(name not in expected and not is_litter(name) for name in store.names(output)):
            raise InputError(
                f"A run on {redacted(output)} was stopped, and other files have been put there since. "
                f"Move them away and run again. Any previous result is kept in {redacted(self._previous)}."
            )

    def _move_back(self, source: str, target: str) -> None:
        store = self._store
        if not store.exists(source):
            return
        if not store.exists(target):
            store.move(source, target)
        elif store.is_folder(source):
            for name in store.names(source):
                self._move_back(f"{source}/{name}", f"{target}/{name}")
