"""Mining sequential patterns from end to end."""

from typing import Any

from pyspark.sql import DataFrame, SparkSession

from sparkfcil.inputs.sequences.options import SequenceReadOptions
from sparkfcil.inputs.sequences.read import read_sequences
from sparkfcil.lattice import session_for
from sparkfcil.limits import MAX_ROWS
from sparkfcil.pipeline.balance import Split
from sparkfcil.results.publish import publishing
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.sequences.database import SequenceDatabase, durations_in_ticks
from sparkfcil.sequences.options import Duration, SequenceOptions
from sparkfcil.sequences.tasks import NAME
from sparkfcil.thresholds import Share


def mine_sequences(
    source: DataFrame | AnyPath,
    *,
    min_support: Share | None = None,
    min_count: int | None = None,
    kind: str = "maximal",
    max_length: int | None = None,
    min_gap: Duration | None = None,
    max_gap: Duration | None = None,
    max_span: Duration | None = None,
    output: AnyPath | None = None,
    overwrite: bool = False,
    max_rows: int = MAX_ROWS,
    spark: SparkSession | None = None,
    split: Split = Split(),  # noqa: B008 (it is frozen)
    **reading: Any,
) -> DataFrame:
    """The `sequence`, `freq` and `support` of the maximal, the closed or all frequent sequences.

    Give `min_support` or `min_count`, which count customers. With `output` the result goes straight to
    Parquet there, which is the quickest way. Without it, Spark keeps the result until its `unpersist`.
    `reading` takes the options of docs/sequence-inputs.md, such as `customer`, `time` and `item`.
    """
    options = SequenceOptions(
        kind=kind,
        min_support=min_support,
        min_count=min_count,
        max_length=max_length,
        min_gap=min_gap,
        max_gap=max_gap,
        max_span=max_span,
        max_rows=max_rows,
    )
    spark = session_for(source, spark)
    customers = read_sequences(spark, source, SequenceReadOptions(**reading))
    durations_in_ticks(customers, options)  # a mistyped one is refused before the input is read
    if output is None:
        with SequenceDatabase.of(customers, split=split) as database:
            return database.mine(options)
    with (
        publishing(spark, output, overwrite=overwrite, inputs=customers.paths) as staging,
        SequenceDatabase.of(customers, split=split) as database,
    ):
        database.publish(staging, options)
    return open_result(spark, output).table(NAME)
