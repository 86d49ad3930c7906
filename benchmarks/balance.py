"""A simulation: the plan for 256 cores, with each task's search timed here and replayed onto those cores."""

import heapq
import statistics
import time
from collections import Counter

from benchmarks.cases import Case
from benchmarks.harness import expect, print_table
from sparkfcil.baskets import block_from_lists
from sparkfcil.miner.encoding import counted, project
from sparkfcil.miner.root import Interval
from sparkfcil.miner.search import Searcher
from sparkfcil.miner.whole import whole_search
from sparkfcil.pipeline.balance import Split, digest_of, even_parts, even_samples, survey_size, task_shares
from sparkfcil.thresholds import Threshold

CORES = 256
CASES = [Case("chess", 959), Case("connect", 6756), Case("retail", 2), Case("c73d10k", 3500)]


def run(repeats: int) -> None:
    header = ["Case", "Survey, s", "Tasks", "Unsplit, s", "Total / unsplit", "Busiest core / mean"]
    print_table(f"Simulated balance on {CORES} cores", header, [_measure(case, repeats) for case in CASES])


def _measure(case: Case, repeats: int) -> list[object]:
    baskets = case.baskets()
    block, freq = counted(block_from_lists(baskets, Counter()), Counter())
    surveyor = whole_search(baskets, Threshold.of(None, case.count))
    root, size = surveyor.root, survey_size(CORES, shards=1)
    whole = Interval.of_classes(0, len(root.classes))

    def search(interval: Interval) -> tuple[float, int]:
        searcher = Searcher(root, list(project(block, freq, root, [interval.classes])), interval)
        started = time.perf_counter()
        closed = sum(len(found.closed) for found in searcher.found())
        return time.perf_counter() - started, closed

    def median_search(interval: Interval) -> tuple[float, int]:
        return statistics.median_low(search(interval) for _ in range(repeats))

    unsplit, closed = median_search(whole)
    started = time.perf_counter()
    digests = [digest_of(even_samples(surveyor.survey, whole, size.probes), size.points)]
    survey = time.perf_counter() - started
    parts = even_parts([whole], digests, task_shares(digests, CORES, Split()), Split())
    tasks = [median_search(part.interval) for part in parts]
    expect(sum(found for _, found in tasks), closed)
    loads = [0.0] * CORES
    for seconds, _ in tasks:  # as Spark does: in the plan's order, each to the first core that is free
        heapq.heapreplace(loads, loads[0] + seconds)
    return [str(case), survey, len(tasks), unsplit, sum(loads) / unsplit, max(loads) / statistics.mean(loads)]
