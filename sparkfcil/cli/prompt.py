"""Reading queries from a terminal or a pipe, and answering each in turn."""

import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext, suppress
from typing import NoReturn

from sparkfcil.cli.text import cause_of, printable
from sparkfcil.errors import InputError, SparkfcilError
from sparkfcil.queries.parsing import Query, parse
from sparkfcil.queries.syntax_errors import UnfinishedQuery
from sparkfcil.redaction import redacted

HELP = """\
  MINING ASSOCIATION RULES FROM 'path' WITH (tea), * SUPPORT 1% CONFIDENCE 30%
  MINING SEQUENTIAL PATTERNS FROM table WITH *, (tea, *), *, (jam) SUPPORT COUNT 20

  (a, b)     exactly that itemset
  (a, b, *)  any itemset that holds both
  *          in a rule, any itemset; in a sequence, any run of itemsets, or none

  reload     read the sources again at their next query
  exit       or Ctrl-D. Ctrl-C stops a query."""


def is_typed() -> bool:
    """Whether a person gives the queries."""
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


class Prompt:
    """A query may take several lines, and runs as soon as it is complete."""

    def __init__(
        self, answer: Callable[[Query], str], *, reload: Callable[[], None], cancel: Callable[[], None]
    ) -> None:
        self._answer, self._reload, self._cancel, self._is_typed = answer, reload, cancel, is_typed()
        # Ctrl-C reaches the main thread, which could not cancel a job while it was waiting on the JVM.
        self._worker = ThreadPoolExecutor(1)
        self._failure: SparkfcilError | None = None
        self._unfinished: list[str] = []

    def run(self) -> None:
        """A failed query does not end it. After piped queries it is raised, to set the exit status."""
        if self._is_typed:
            with suppress(ImportError):
                import readline  # noqa: F401 (it gives `input` line editing and history)
            print("Type a query, or help, or exit.")
        with self._worker, _ending_on_sigterm() if self._is_typed else nullcontext():
            while self._take_line():
                pass
        if self._failure and not self._is_typed:
            raise type(self._failure)("Not every query was answered.")

    def _take_line(self) -> bool:
        try:
            line = input(("     ...> " if self._unfinished else "sparkfcil> ") if self._is_typed else "")
            command = "" if self._unfinished else line.strip(" \t\r;\ufeff").lower()
            if command in ("exit", "quit"):
                return False
            if command == "help":
                print(f"{HELP}\n")
            elif command == "reload":
                self._reload()
            elif not line.lstrip().startswith("--"):
                self._add(line)
        except EOFError:
            self._add("")
            return False
        except UnicodeDecodeError:
            raise InputError(
                f"The queries are not in {sys.stdin.encoding}. Save them in that encoding."
            ) from None
        except KeyboardInterrupt:
            if not self._is_typed:
                raise
            self._unfinished = []
            print("\nStopped.")
        return True

    def _add(self, line: str) -> None:
        """An empty line ends an unfinished query, and so does the start of another."""
        is_empty = not line.strip(" \t\r;\ufeff")
        if self._unfinished and (is_empty or line.lower().split()[:1] == ["mining"]):
            self._try(self._unfinished, may_go_on=False)
        if not is_empty:
            self._try([*self._unfinished, line], may_go_on=True)

    def _try(self, lines: list[str], *, may_go_on: bool) -> None:
        self._unfinished = []
        try:
            asked = parse("\n".join(lines))
            with _working() if self._is_typed else nullcontext():
                text = self._answered(asked)
            print(printable(f"{text}\n"), flush=True)
        except SparkfcilError as error:
            if may_go_on and isinstance(error, UnfinishedQuery):
                self._unfinished = lines
            else:
                self._report(error)
        except Exception as error:
            self._report(SparkfcilError(cause_of(error)))

    def _answered(self, asked: Query) -> str:
        answering = self._worker.submit(self._answer, asked)
        try:
            return answering.result()
        finally:
            while not answering.done():  # a query that is between two jobs starts the next
                with suppress(KeyboardInterrupt):
                    self._cancel()
                    wait([answering], 0.2)

    def _report(self, error: SparkfcilError) -> None:
        self._failure = self._failure or error
        print(f"{redacted(str(error))}\n", file=sys.stderr, flush=True)


@contextmanager
def _working() -> Iterator[None]:
    from rich.console import Console

    with Console().status("Working"):
        yield


@contextmanager
def _ending_on_sigterm() -> Iterator[None]:
    """Other commands take SIGTERM for Ctrl-C, which here only stops a query."""

    def end(number: int, frame: object) -> NoReturn:
        raise SystemExit(1)

    previous = signal.signal(signal.SIGTERM, end)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
