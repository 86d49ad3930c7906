"""Describe the baskets, and estimate the size of the lattice at several supports."""

import argparse
from bisect import bisect_left
from itertools import accumulate

from sparkfcil.cli.arguments import add_limit_argument
from sparkfcil.cli.reading import add_reading_arguments, read_options
from sparkfcil.cli.session import Runtime
from sparkfcil.cli.text import dropped_text, facts, item_text, itemset_text, percent, table
from sparkfcil.miner.warmup import compile_in_background
from sparkfcil.pipeline.stages import roughly


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT [options]"
    parser.add_argument("input", metavar="INPUT", help="a file, a folder, a glob or a table")
    add_limit_argument(parser)
    add_reading_arguments(parser)


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    reading = vars(read_options(args))
    compile_in_background()
    spark = runtime.spark

    from sparkfcil.profiling import profile

    found = profile(args.input, max_rows=args.max_rows, spark=spark, **reading)
    overview = {
        "Baskets": found.baskets,
        "Items": found.items,
        "Basket length": _lengths_text(found.lengths),
        "First basket": found.first and itemset_text(found.first.items, found.first.length),
        "Top items": ", ".join(f"{item_text(item)} ({freq:,})" for item, freq in found.top_items.items()),
        "Dropped": dropped_text(found.dropped),
    }
    longest = [(basket.length, itemset_text(basket.items, basket.length, most=5)) for basket in found.longest]
    estimates = [
        (
            percent(support),
            count,
            items,
            *map(roughly, sizes),
            "over --max-rows" * (sizes[-1] > args.max_rows),
        )
        for support, count, items, *sizes in found.estimate_rows
    ]
    header = ["support", "count", "frequent items", "closed itemsets", "edges", "rows", ""]
    return "\n\n".join(
        [
            facts(overview),
            table(["length", "longest baskets"], longest, text_columns=1),
            "Estimated size of the lattice, at one generator for each closed itemset:",
            table(header, estimates, text_columns=1),
        ]
    )


def _lengths_text(baskets_by_length: dict[int, int]) -> str:
    lengths, reached = list(baskets_by_length), list(accumulate(baskets_by_length.values()))
    mean = sum(length * count for length, count in baskets_by_length.items()) / reached[-1]
    median, most = (lengths[bisect_left(reached, share * reached[-1])] for share in (0.5, 0.99))
    return f"{lengths[0]:,} to {lengths[-1]:,}; mean {mean:.1f}, median {median:,}, 99% up to {most:,}"
