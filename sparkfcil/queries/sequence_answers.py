"""Answering a query for sequences. The sequence miner pushes the pattern into its search."""

from pyspark.sql import functions as F

from sparkfcil.queries.answer import Answer, Destination, first_rows
from sparkfcil.queries.parsing import SequenceQuery
from sparkfcil.sequences.database import SequenceDatabase
from sparkfcil.sequences.options import SequenceOptions


def sequence_answer(
    database: SequenceDatabase, query: SequenceQuery, options: SequenceOptions, destination: Destination
) -> Answer:
    found = database.mine(options, query.pattern, output=destination.output, overwrite=destination.overwrite)
    return Answer(
        frame=found,
        rows=found.count(),
        total=database.customers,
        min_count=query.threshold.count_among(database.customers),
        ranked=lambda count: first_rows(found.orderBy(F.desc("freq"), "sequence"), count),
        release=found.unpersist if destination.output is None else None,
    )
