"""Announcing and timing the stages of a job."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("sparkfcil")


class Stages:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextmanager
    def stage(self, name: str, doing: str) -> Iterator[None]:
        """The command line shows a record with `stage_done` as progress, and others as plain lines."""
        started = time.perf_counter()
        log.info("%s", doing, extra={"stage_done": False})
        yield
        self.seconds[name] = round(time.perf_counter() - started, 3)
        log.info("%s: done in %.1f s", doing, self.seconds[name], extra={"stage_done": True})


def roughly(estimate: float) -> str:
    """To two digits, so that it does not pass for a count."""
    return f"{float(f'{estimate:.2g}'):,.0f}" if estimate < 1e13 else f"{estimate:.0e}"
