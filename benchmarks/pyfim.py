"""`local.mine` and the Spark job against pyfim, which counts closed itemsets and then generators."""

import shutil
import statistics
import sys
from functools import partial

import fim

import sparkfcil
from benchmarks.cases import HARD, UNTUNED, Case
from benchmarks.harness import Contender, expect, fastest, largest_worker, print_table, race, scratch, session

TABLES = ("closed_itemsets", "generators", "edges")
ALGORITHMS = ("fpgrowth", "eclat")


def run(repeats: int) -> None:
    with session() as spark, scratch() as new_output:
        for _ in range(3):
            sparkfcil.mine(HARD[0].path, min_count=HARD[0].count, output=new_output(), spark=spark)
        hard = {case: _measure(case, repeats, partial(_job, spark, new_output, case)) for case in HARD}
        worker_memory = largest_worker()
    untuned = {case: _measure(case, repeats) for case in UNTUNED}

    for title, results in (("The hard cases", hard), ("Cases not tuned to", untuned)):
        ratios = {case: (t["closed"] + t["generators"]) / t["local"] for case, t in results.items()}
        rows = [
            (str(c), t["closed"], t["generators"], t["local"], f"{ratios[c]:.1f}×")
            for c, t in results.items()
        ]
        mean = f"{statistics.geometric_mean(ratios.values()):.1f}×"
        header = ["Case", "pyfim closed, s", "pyfim generators, s", "local.mine, s", "Speed-up"]
        print_table(f"{title}, on one thread", header, [*rows, ("geometric mean", "", "", "", mean)])
    rows = [(str(case), t["job"], 2 + (t["closed"] + t["generators"]) / 2) for case, t in hard.items()]
    print_table("The job, file to published Parquet", ["Case", "Job, s", "2 s + half of pyfim"], rows)
    print(f"\nThe largest Python worker peaked at {worker_memory / 1e6:,.0f} MB, with Spark's default heap.")


def _measure(case: Case, repeats: int, job=None) -> dict[str, float]:
    print(case, file=sys.stderr)
    baskets = case.baskets()
    lists = baskets.to_pylist()
    first = sparkfcil.local.mine(baskets, min_count=case.count)
    totals = [len(getattr(first, name)) for name in TABLES]
    del first
    expect(totals[2], case.edges or totals[2])

    def peer(target: str, total: int) -> Contender:
        runs = {
            name: partial(getattr(fim, name), lists, target, -case.count, report="#") for name in ALGORITHMS
        }
        # pyfim reports neither the root nor the empty generator.
        return Contender(fastest(runs), lambda spectrum: expect(round(sum(spectrum.values())) + 1, total))

    peers = {"closed": peer("c", totals[0]), "generators": peer("g", totals[1])}
    ours = {
        "local": Contender(
            partial(sparkfcil.local.mine, baskets, min_count=case.count),
            lambda lattice: expect([len(getattr(lattice, name)) for name in TABLES], totals),
        )
    }
    if job:
        ours["job"] = Contender(job, partial(_check_job, totals))
    return race(peers | ours, repeats)


def _job(spark, new_output, case: Case):
    return sparkfcil.mine(case.path, min_count=case.count, output=new_output(), spark=spark)


def _check_job(totals: list[int], lattice) -> None:
    expect([getattr(lattice, name).count() for name in TABLES], totals)
    shutil.rmtree(lattice.path.removeprefix("file:"))
