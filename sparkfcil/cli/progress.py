"""Progress on standard error: a live line in a terminal, and plain log lines anywhere else."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from sparkfcil.cli.session import Runtime
from sparkfcil.redaction import redacted


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))


class _LiveHandler(logging.Handler):
    """Shows the current stage with its time and Spark's tasks, and leaves a line for each finished one."""

    def __init__(self, runtime: Runtime, held: ExitStack) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner

        super().__init__()
        self._runtime, self._doing, self._since = runtime, "", 0.0
        self._spinner = Spinner("dots", style="cyan")
        # A copy of the descriptor, since the original is hidden while the JVM starts.
        terminal = held.enter_context(os.fdopen(os.dup(sys.stderr.fileno()), "w", errors="replace"))
        self._console = Console(file=terminal, markup=False, highlight=False, emoji=False)
        live = Live(console=self._console, get_renderable=self._line, transient=True, redirect_stdout=False)
        held.enter_context(live)

    def emit(self, record: logging.LogRecord) -> None:
        if getattr(record, "stage_done", None) is False:
            self._doing, self._since = self.format(record), time.monotonic()
            return
        if getattr(record, "stage_done", None):
            self._doing = ""
        self._console.print(self.format(record), style="dim" if record.levelno == logging.INFO else "yellow")

    def _line(self):  # type: ignore[no-untyped-def]
        from rich.text import Text

        self._spinner.update(
            text=Text(f"{self._doing}  {time.monotonic() - self._since:.0f} s{self._tasks()}")
        )
        return self._spinner if self._doing else ""

    def _tasks(self) -> str:
        # Spark may be stopping, and a missing task count must not fail the job.
        with suppress(Exception):
            if counts := self._runtime.task_counts():
                return "  {} of {} tasks".format(*counts)
        return ""


@contextmanager
def showing_progress(runtime: Runtime, *, quiet: bool) -> Iterator[None]:
    log = logging.getLogger("sparkfcil")
    with ExitStack() as held:
        handler: logging.Handler
        if sys.stderr.isatty() and not quiet:
            handler = _LiveHandler(runtime, held)
            handler.setFormatter(_Redacting())
        else:
            handler = logging.StreamHandler(sys.stderr)
            handler.setFormatter(_Redacting("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
        held.callback(log.setLevel, log.level)
        held.callback(log.removeHandler, handler)
        log.setLevel(logging.WARNING if quiet else logging.INFO)
        log.addHandler(handler)
        yield
