"""Reading and encoding ten million long-form rows, against Spark's own groupBy with collect_set."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet
from pyspark.sql import Observation
from pyspark.sql import functions as F

from benchmarks.harness import Contender, expect, print_table, race, scratch, session
from benchmarks.quest import quest_baskets
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets
from sparkfcil.pipeline.encode import encoding

BASKETS = 1_020_000


def run(repeats: int) -> None:
    baskets = quest_baskets(BASKETS, items=10_000, seed=4)
    skus = pc.binary_join_element_wise("SKU", baskets.flatten().cast(pa.string()), "")
    in_order = pa.table({"receipt": pc.list_parent_indices(baskets), "sku": skus})
    orders = {
        "by basket": in_order,
        "shuffled": in_order.take(np.random.default_rng(0).permutation(len(skus))),
    }
    check, rows = partial(expect, wanted=(BASKETS, len(skus))), []
    with (
        session({"spark.driver.memory": "4g", "spark.sql.shuffle.partitions": "4"}) as spark,
        scratch() as new_path,
    ):
        for order, table in orders.items():
            paths = {"CSV": f"{new_path()}.csv", "Parquet": f"{new_path()}.parquet"}
            csv.write_csv(table, paths["CSV"], csv.WriteOptions(quoting_style="none"))
            parquet.write_table(table, paths["Parquet"])
            for kind, path in paths.items():
                contenders = {
                    f.__name__: Contender(partial(f, spark, path), check) for f in (collect_set, encode)
                }
                if order == "by basket":
                    race(contenders, 1)  # warms up this format's reader
                peer, ours = race(contenders, repeats).values()
                rows.append((kind, order, peer, ours, f"{peer / ours:.1f}×"))
    header = ["Format", "Rows", "collect_set, s", "Read and encode, s", "Speed-up"]
    print_table(f"{len(skus):,} long-form rows", header, rows)


def collect_set(spark, path: str) -> tuple[int, int]:
    rows = (
        spark.read.csv(path, "receipt string, sku string", header=True)
        if path.endswith("csv")
        else spark.read.parquet(path)
    )
    baskets, seen = rows.groupBy("receipt").agg(F.collect_set("sku").alias("items")), Observation()
    totals = F.count(F.lit(1)).alias("baskets"), F.sum(F.size("items")).alias("entries")
    baskets.observe(seen, *totals).write.format("noop").mode("overwrite").save()
    return seen.get["baskets"], seen.get["entries"]


def encode(spark, path: str) -> tuple[int, int]:
    with encoding(read_baskets(spark, path, ReadOptions(basket="receipt", item="sku"))) as encoded:
        return encoded.root(1000).baskets, encoded.census.entries
