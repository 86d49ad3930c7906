"""Choosing a report's itemsets in Spark.

A parent is more frequent than its child, so the most frequent closed itemsets include all their own parents.
They are the top of the Hasse diagram, with no edge missing.
"""

from typing import TYPE_CHECKING

import numpy as np
from pyspark.sql import DataFrame, Row, Window
from pyspark.sql import functions as F

from sparkfcil.reporting.excerpt import LONGEST_COUNTED, MOST_GENERATORS, Node, Spread
from sparkfcil.reporting.fetching import Decoder, brief, fetched

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice

BANDS = 8


def spread_of(lattice: "Lattice", best_freq: int) -> Spread:
    """The bands grow by a constant factor, since rare itemsets far outnumber common ones."""
    bounds = np.geomspace(lattice.min_count, max(best_freq, lattice.min_count) + 1, BANDS + 1)
    floors = np.unique(bounds[:-1].round().astype(np.int64).clip(max=max(best_freq, lattice.min_count)))
    band = sum(((F.col("freq") >= floor).cast("int") for floor in floors[1:].tolist()), F.lit(0))
    size = F.least(F.size("items"), F.lit(LONGEST_COUNTED))
    placed = lattice.closed_itemsets.select(size.alias("size"), band.alias("band"))
    cells = fetched(placed.groupBy("size", "band").count())
    return Spread(floors.tolist(), sorted((size, band, count) for size, band, count in cells if size))


def top_nodes(lattice: "Lattice", spread: Spread, decoder: Decoder, count: int) -> list[Node]:
    order = F.desc("freq"), F.size("items"), "id"
    candidates = lattice.closed_itemsets.where(F.col("freq") >= _floor_of_best(spread, count))
    closed = fetched(candidates.orderBy(*order).limit(count).select("id", "freq", brief("items")))
    if not closed:
        return []
    places = {row.id: place for place, row in enumerate(closed)}
    # One text crosses to the JVM in one call, where a list of literals takes a call for each.
    texts = F.explode(F.split(F.lit(",".join(map(str, places))), ","))
    ids = lattice.spark.range(1, numPartitions=1).select(texts.alias("id")).select(F.col("id").cast("long"))
    links = {row.src: row for row in _links(lattice.edges, ids)}
    generators = {row.closed_id: row for row in _generators(lattice.generators, ids, closed[-1].freq)}
    nodes = [
        Node(
            decoder.itemset(itemset),
            freq,
            [],
            links[key].children if key in links else 0,
            [decoder.itemset(generator) for generator in generators[key].shortest],
            generators[key].total,
        )
        for key, freq, itemset in closed
    ]
    for key, place in places.items():
        for child in links[key].shown if key in links else ():
            nodes[places[child]].parents.append(place)
    return nodes


def _floor_of_best(spread: Spread, count: int) -> int:
    """A freq that at least `count` itemsets reach. It spares the sort nearly all rows of a large lattice."""
    for band in reversed(range(len(spread.floors))):
        if sum(cell for _, its_band, cell in spread.cells if its_band >= band) >= count:
            return spread.floors[band]
    return 0


def _links(edges: DataFrame, ids: DataFrame) -> list[Row]:
    """For each of `ids`, how many children it has, and those that are among `ids`."""
    leaving = edges.join(F.broadcast(ids.withColumnRenamed("id", "src")), "src", "left_semi")
    marked = leaving.join(F.broadcast(ids), F.col("dst") == F.col("id"), "left")
    return fetched(
        marked.groupBy("src").agg(F.count("*").alias("children"), F.collect_list("id").alias("shown"))
    )


def _generators(generators: DataFrame, ids: DataFrame, least_freq: int) -> list[Row]:
    wanted = generators.where(F.col("freq") >= least_freq).join(
        F.broadcast(ids.withColumnRenamed("id", "closed_id")), "closed_id", "left_semi"
    )
    rank = F.row_number().over(Window.partitionBy("closed_id").orderBy(F.size("items"), "items"))
    shortest = F.collect_list(F.when(F.col("rank") <= MOST_GENERATORS, brief("items")))
    ranked = wanted.withColumn("rank", rank).groupBy("closed_id")
    return fetched(ranked.agg(F.count("*").alias("total"), F.sort_array(shortest).alias("shortest")))
