"""What every suite shares: the data, a warm session, alternating runs, and the tables printed."""

import multiprocessing.connection
import os
import shutil
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import pyarrow as pa


class Contender(NamedTuple):
    run: Callable[[], Any]
    check: Callable[[Any], None]  # raises unless the result is right; not timed
    is_slow: bool = False  # a peer that takes minutes runs in the first round only


def race(contenders: dict[str, Contender], repeats: int) -> dict[str, float]:
    """Median seconds of each contender. They take turns, and a time counts once its result is checked."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for is_repeat in map(bool, range(repeats)):
        for name, (run, check, is_slow) in contenders.items():
            if is_slow and is_repeat:
                continue
            started = time.perf_counter()
            result = run()
            elapsed = time.perf_counter() - started
            check(result)
            del result
            seconds[name].append(elapsed)
            print(f"  {name}: {elapsed:.2f} s", file=sys.stderr, flush=True)
    return {name: statistics.median(times) for name, times in seconds.items()}


def fastest(runs: dict[str, Callable]) -> Callable:
    """The run that ends first when they start together, each on a core of its own."""
    started = {multiprocessing.get_context("fork").Process(target=run): name for name, run in runs.items()}
    for process in started:
        process.start()
    ended = multiprocessing.connection.wait([process.sentinel for process in started])
    winner = next(process for process in started if process.sentinel in ended)
    for process in started:
        if process is not winner:
            process.kill()
        process.join()
    expect(winner.exitcode, 0)
    print(f"  pyfim uses {started[winner]}", file=sys.stderr)
    return runs[started[winner]]


def peak_memory(process: int | str = "self") -> int:
    """Peak resident bytes. Linux only."""
    return 1024 * int(Path(f"/proc/{process}/status").read_text().split("VmHWM:")[1].split()[0])


def largest_worker() -> int:
    """Spark reuses its workers, so they have run every task of the session."""
    children = psutil.Process().children(recursive=True)
    alive = (child for child in children if child.status() != psutil.STATUS_ZOMBIE)
    return max(peak_memory(child.pid) for child in alive if "pyspark.daemon" in child.cmdline())


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise SystemExit(f"Wrong result: {found}, where {wanted} is right.")


def data_file(name: str) -> Path:
    """A public data set, such as fimi/chess.dat."""
    if not os.environ.get("SPARKFCIL_DATA"):
        raise SystemExit("Set SPARKFCIL_DATA to the folder of data sets. See docs/performance.md.")
    return Path(os.environ["SPARKFCIL_DATA"], name)


def read_fimi(path: Path) -> pa.Array:
    lines = (line.split() for line in path.read_text().splitlines())
    return pa.array([list(map(int, items)) for items in lines if items], pa.list_(pa.int32()))


@contextmanager
def scratch() -> Iterator[Callable[[], str]]:
    """Gives a function that names a new output. Earlier ones are deleted when the block ends."""
    folder = tempfile.mkdtemp(prefix="sparkfcil-benchmark-")
    try:
        yield lambda: f"{folder}/{uuid.uuid4().hex}"
    finally:
        shutil.rmtree(folder)


@contextmanager
def session(settings: dict[str, str] | None = None) -> Iterator[Any]:
    """A `local[2]` session. Each suite has a process of its own, so its first session can set the heap."""
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    quiet = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "ERROR"}
    spark = SparkSession.builder.master("local[2]").config(map=quiet | (settings or {})).getOrCreate()
    try:
        yield spark
    finally:
        spark.stop()


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown."""
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{c:.2f}" if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else c for c in row)
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
