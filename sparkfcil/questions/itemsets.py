"""All frequent itemsets, or the maximal ones, from a lattice on Spark."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparkfcil.executors import Batches, core_count
from sparkfcil.inputs.tables import chunks
from sparkfcil.pipeline.coded import coded_partition, vocabulary_of
from sparkfcil.pipeline.stages import Stages
from sparkfcil.questions.expansion import Expansion, subset_count
from sparkfcil.questions.itemset_rows import NAME, check_limit, expanded
from sparkfcil.questions.options import ItemsetOptions
from sparkfcil.results.publish import publishing
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.results.tables import Tables

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice

ROWS_PER_TASK = 2_000_000


def itemsets_of(
    lattice: "Lattice",
    options: ItemsetOptions,
    output: AnyPath | None,
    overwrite: bool,
) -> DataFrame:
    """Raises LimitError now, and not when the rows are used."""
    lattice.require_ungrouped("a list of itemsets")
    count, stages = options.count_for(lattice.baskets, lattice.min_count), Stages()
    if output is None:
        if options.kind == "maximal":
            return _maximal(lattice, count, options)
        return _frequent(lattice, count, options).dataframe(NAME)
    with publishing(lattice.spark, output, overwrite=overwrite, inputs=lattice.inputs) as staging:
        with stages.stage("itemsets", f"Listing the {options.kind} itemsets"):
            if options.kind == "maximal":
                staging.write_frame(NAME, _maximal(lattice, count, options))
            else:
                staging.write(_frequent(lattice, count, options))
        details = {
            "parameters": options.describe(),
            "lattice": lattice.path,
            "input": lattice.manifest["input"],
            "baskets": lattice.baskets,
            "min_count": count,
            "dropped": lattice.manifest["dropped"],
            "seconds": ({} if lattice.path else lattice.manifest["seconds"]) | stages.seconds,
        }
        staging.publish(NAME, details)
    return open_result(lattice.spark, output).table(NAME)


def _maximal(lattice: "Lattice", count: int, options: ItemsetOptions) -> DataFrame:
    closed = lattice.closed_itemsets.where(F.col("freq") >= min(count, lattice.baskets + 1))
    if count == lattice.min_count:
        maximal = closed.where("is_maximal")
    else:
        # The hints keep Spark from collecting a side on the driver.
        targets = closed.select(F.col("id").alias("dst")).hint("merge")
        extended = lattice.edges.join(targets, "dst", "left_semi").select(F.col("src").alias("id"))
        maximal = closed.join(extended.distinct().hint("merge"), "id", "left_anti")
    maximal = maximal.where(F.size("items").between(1, _max_length(lattice, options)))
    if lattice.rows["closed_itemsets"] > options.max_rows:
        options.limit().add(maximal.count())
    return maximal.drop("id", "is_maximal")


def _frequent(lattice: "Lattice", count: int, options: ItemsetOptions) -> Tables:
    """Closed itemsets meet their generators in one shuffle, and each task expands its own."""
    vocabulary, baskets, max_length = vocabulary_of(lattice), lattice.baskets, _max_length(lattice, options)
    frequent = F.col("freq") >= min(count, baskets + 1)
    closed = lattice.closed_itemsets.where(frequent)
    generators = lattice.generators.where(frequent & (F.size("items") <= max_length))
    rows = closed.select("id", "items", "freq", F.lit(True).alias("is_closed")).union(
        generators.select("closed_id", "items", "freq", F.lit(False))
    )
    tasks = math.ceil((lattice.rows["closed_itemsets"] + lattice.rows["generators"]) / ROWS_PER_TASK)
    rows = rows.repartition(max(tasks, core_count(lattice.spark)), "id")

    def expansions(batches: Batches) -> Iterator[tuple[Expansion, np.ndarray]]:
        held, offsets, codes = coded_partition(chunks(batches), vocabulary, ["id", "freq", "is_closed"])
        yield (
            Expansion(held["id"], held["is_closed"] > 0, offsets, codes, max_length=max_length),
            held["freq"],
        )

    if subset_count(len(vocabulary), max_length) > options.max_rows:
        least, most = _size_bounds(closed, generators, max_length)
        options.limit().add(least)
        if most > options.max_rows:
            check_limit(rows, expansions, options)
    return expanded(rows, expansions, {}).tables(vocabulary, baskets, options.limit())


def _size_bounds(closed: DataFrame, generators: DataFrame, max_length: int) -> tuple[int, int]:
    """From lengths alone: the subsets of the longest closed itemset, and every generator's interval."""
    longer = closed.select("id", F.size("items").alias("long")).hint("merge")
    shorter = generators.select(F.col("closed_id").alias("id"), F.size("items").alias("short"))
    shapes = shorter.join(longer, "id", "inner").groupBy("long", "short").count().collect()
    return (
        max((subset_count(long, max_length) - 1 for long, _, _ in shapes), default=0),
        sum(times * subset_count(long - short, max_length - short) for long, short, times in shapes),
    )


def _max_length(lattice: "Lattice", options: ItemsetOptions) -> int:
    return int(min(options.max_length or math.inf, lattice.rows["items"]))
