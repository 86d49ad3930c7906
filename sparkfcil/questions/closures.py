"""Looks up a DataFrame of itemsets in a lattice.

Tasks form a grid. Each indexes one part of the closed itemsets and answers one slice of the questions.
Among the parts' answers to a question, the most frequent is its closure.
"""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from sparkfcil.baskets import Tally, block_from_lists
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches, core_count, deal, map_batches, partition_keys
from sparkfcil.inputs.tables import chunks
from sparkfcil.items import Vocabulary
from sparkfcil.miner.arrays import taken
from sparkfcil.miner.labelling import labelled
from sparkfcil.pipeline.coded import coded_partition, vocabulary_of
from sparkfcil.questions.columns import column_named, items_column
from sparkfcil.questions.grid import cell_keys, closed_then_asked
from sparkfcil.questions.index import PARTITION_ROWS, ClosureIndex
from sparkfcil.results.schemas import items_of

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice

ANSWERS_PER_BATCH = 1 << 16


def with_closures(
    lattice: "Lattice",
    itemsets: DataFrame,
    *,
    items_col: str = "items",
    generators: bool = False,
    neighbours: bool = False,
    prefix: str = "",
    partition_rows: int = PARTITION_ROWS,
) -> DataFrame:
    """`itemsets` with the answers' columns, which are null where an itemset is not frequent."""
    lattice.require_ungrouped("a look-up")
    asked, item_type = items_column(itemsets, items_col)
    asked = asked.cast(from_arrow_type(items_of(item_type)))
    answers = _answers(lattice, itemsets.select(asked.alias("asked")), item_type, partition_rows)
    if generators:
        answers = _with_lists(answers, lattice.generators, "closed_id", F.col("items"), "generators")
    if neighbours:
        closed = lattice.closed_itemsets.hint("merge")
        for name, near, far in (("subsets", "dst", "src"), ("supersets", "src", "dst")):
            reached = lattice.edges.hint("merge").join(closed, F.col(far) == F.col("id"), "inner")
            answers = _with_lists(answers, reached, near, F.struct("items", "freq", "id"), name)
    added = [name for name in answers.columns if name != "asked"]
    own = {name.lower() for name in itemsets.columns}
    if clashing := [prefix + name for name in added if (prefix + name).lower() in own]:
        raise InputError(
            f"The DataFrame already has a column {clashing[0]!r}. "
            'Rename it, or give the new columns a prefix, such as prefix="lattice_".'
        )
    spare = "_" * (1 + max(map(len, [*own, *(prefix + name for name in added)])))
    answers = answers.select(F.col("asked").alias(spare), *(F.col(n).alias(prefix + n) for n in added))
    return itemsets.join(answers.hint("merge"), asked == column_named(spare), "left").drop(spare)


def _answers(
    lattice: "Lattice", questions: DataFrame, item_type: pa.DataType, partition_rows: int
) -> DataFrame:
    """One row for each distinct frequent itemset in the column `asked`."""
    vocabulary = vocabulary_of(lattice)
    parts = max(1, math.ceil(lattice.rows["closed_itemsets"] / partition_rows))
    slices = math.ceil(core_count(lattice.spark) / parts)
    grid = partition_keys(parts * slices).reshape(parts, slices)
    closed = lattice.closed_itemsets.select("id", "freq", "items", cell_keys("id", grid))
    questions = questions.where("asked is not null").select("asked", cell_keys("asked", grid.T))
    rows = deal(closed.unionByName(questions, allowMissingColumns=True), parts * slices)
    found = {"freq": pa.int64(), "closed_id": pa.int64(), "closure": items_of(vocabulary.labels.type)}
    if vocabulary.names is not None:
        found["closure_names"] = items_of(pa.string())
    schema = pa.schema({"asked": items_of(item_type)} | found)

    def answer(batches: Batches) -> Batches:
        return (pa.record_batch(each, names=schema.names) for each in _answer_cell(batches, vocabulary))

    hits = map_batches(rows.sortWithinPartitions(F.isnull("id")).drop("key"), answer, schema)
    best = hits.groupBy("asked").agg(F.max(F.struct(*found)).alias("best")).select("asked", "best.*")
    return best.select("asked", "freq", (F.col("freq") / lattice.baskets).alias("support"), *list(found)[1:])


def _answer_cell(batches: Batches, vocabulary: Vocabulary) -> Iterator[list[pa.Array | np.ndarray]]:
    """The closed itemsets come first, and the questions stream past their index."""
    indexed, questions = closed_then_asked(chunks(batches), "id")
    rows, offsets, codes = coded_partition(indexed, vocabulary, ["id", "freq"])
    index = ClosureIndex(offsets, codes, rows["freq"], len(vocabulary))
    closed = pa.ListArray.from_arrays(offsets.astype(np.int32), codes)
    for table in questions:
        asked = table["asked"].combine_chunks()
        block = block_from_lists(asked, Tally())
        kept = block.codes >= 0  # null and blank items are dropped, as they are from baskets
        found = index.closure_rows(
            np.append(0, np.cumsum(kept))[block.offsets],
            vocabulary.codes_of(block.labels)[block.codes[kept]],
        )
        answered = np.flatnonzero(found >= 0)
        for start in range(0, len(answered), ANSWERS_PER_BATCH):
            some = answered[start : start + ANSWERS_PER_BATCH]
            closures, texts = taken(closed, found[some]), (vocabulary.labels, vocabulary.names)
            yield [
                taken(asked, some),
                rows["freq"][found[some]],
                rows["id"][found[some]],
                *(labelled(closures, each, keep_coded=False) for each in texts if each is not None),
            ]


def _with_lists(answers: DataFrame, rows: DataFrame, owner: str, value: Column, name: str) -> DataFrame:
    """Adds the sorted `value`s of the rows whose `owner` is the answer's closure."""
    lists = rows.groupBy(F.col(owner).alias("closed_id")).agg(F.array_sort(F.collect_list(value)).alias(name))
    joined = answers.join(lists.hint("merge"), "closed_id", "left")
    return joined.select(*answers.columns, F.coalesce(name, F.array()).alias(name))
