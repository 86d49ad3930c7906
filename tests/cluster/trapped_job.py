"""`sparkfcil mine`, in which one mining task and one merging task stop half-way and ask to be killed.

The first argument is a folder. A task that stops leaves there the process id of its executor.
"""

import os
import sys
import time
from pathlib import Path

from sparkfcil import executors
from sparkfcil.cli.main import main
from sparkfcil.pipeline import balance

FOLDER = sys.argv[1]


def parent_of(process):
    return int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])


def wait_to_be_killed(phase):
    executor = parent_of(os.getppid())  # a worker's parent is PySpark's daemon
    try:
        os.symlink(str(executor), f"{FOLDER}/{phase}")
    except FileExistsError:
        return
    while os.path.exists(f"/proc/{executor}"):
        time.sleep(0.1)
    os._exit(1)


def trapped(pickled, batches):
    from sparkfcil.executors import _conforming
    from sparkfcil.miner.search import Searcher
    from sparkfcil.results.parquet import PartWriter

    if not hasattr(Searcher, "is_trapped"):
        found, close = Searcher.found, PartWriter.close

        def find_and_stop(*given, **named):
            for batch in found(*given, **named):
                yield batch
                wait_to_be_killed("mining")

        def close_and_stop(writer):
            close(writer)
            wait_to_be_killed("merging")

        Searcher.found, PartWriter.close, Searcher.is_trapped = find_and_stop, close_and_stop, True
    return _conforming(pickled, batches)


if __name__ == "__main__":
    executors._conforming = trapped
    # So that a small input is split among the executors too.
    balance.LEAST_TASK_WORK = balance.LEAST_SPARE_WORK = 1
    sys.exit(main(["mine", *sys.argv[2:]]))
