"""Running the search on Spark: each task gets only the customers of its classes, and labels what it finds."""

from collections.abc import Callable, Collection, Iterator, Sequence

import pyarrow as pa

from sparkfcil.executors import Batches, core_count
from sparkfcil.limits import RowLimit
from sparkfcil.miner.labelling import labelled
from sparkfcil.miner.root import Interval
from sparkfcil.parcels import Flow, Parcel, Parcels
from sparkfcil.results.schemas import items_of
from sparkfcil.results.tables import Tables
from sparkfcil.sequences.comparing import undominated
from sparkfcil.sequences.customers import CountedBlock, project
from sparkfcil.sequences.goal import Goal
from sparkfcil.sequences.searcher import Searcher

NAME = "sequences"  # of the table, and of the kind of result

OWN, OTHERS = range(2)
# Each one costs a further copy of the candidates.
MOST_COMPARERS = 16

Task = Callable[[int, list[pa.RecordBatch]], Parcels]


def run_on_classes(blocks: Flow, goal: Goal, intervals: Sequence[Interval], task: Task) -> Flow:
    """Run `task` with the number and the customers of each interval, in a partition of its own."""

    def deal_customers(parcels: Parcels) -> Parcels:
        ranges = [interval.classes for interval in intervals]
        for parcel in parcels:
            for to, customers in enumerate(project(CountedBlock.from_batch(parcel.batch), goal, ranges)):
                about = customers.schema.metadata
                if len(customers) or int(about[b"checksum"]):
                    yield Parcel(0, customers.replace_schema_metadata(about | {b"task": str(to)}), to)

    def run(parcels: Parcels) -> Parcels:
        parts = [parcel.batch for parcel in parcels]
        return task(int(parts[0].schema.metadata[b"task"]) if parts else 0, parts)

    dealt = blocks.then(deal_customers)
    return (dealt.gathered() if len(intervals) == 1 else dealt.dealt(len(intervals))).then(run)


def mined(blocks: Flow, goal: Goal, intervals: Sequence[Interval], limit: RowLimit) -> Tables:
    """Each task applies `limit` to its own rows."""

    def search(number: int, parts: list[pa.RecordBatch]) -> Parcels:
        searcher = Searcher(goal, parts, intervals[number])
        parts.clear()
        return (Parcel(OWN, batch, number) for batch in searcher.found())

    found = run_on_classes(blocks, goal, intervals, search)
    if goal.needs_comparing:
        found = _compared(found, goal, len(intervals))
    run, vocabulary, customers = found.runner(), goal.root.vocabulary, goal.root.baskets
    fields = [("sequence", items_of(items_of(vocabulary.labels.type))), ("freq", pa.int64())]
    fields += [("support", pa.float64())]
    if vocabulary.names is not None:
        fields += [("names", items_of(items_of(pa.string())))]
    schema = pa.schema(fields)

    def produce(batches: Batches, wanted: Collection[str]) -> Iterator[tuple[str, pa.RecordBatch]]:
        own_limit = RowLimit(limit.max_rows, limit.remedy)
        for _, batch, _ in run(batches):
            own_limit.add(len(batch))
            codes, freq = batch["sequence"], batch["freq"].to_numpy()
            columns = [_spelt(codes, vocabulary.labels, keep_coded=True), freq, freq / customers]
            if vocabulary.names is not None:
                columns.append(_spelt(codes, vocabulary.names, keep_coded=False))
            yield NAME, pa.record_batch(columns, names=schema.names)

    return Tables(found.frame, produce, {NAME: schema})


def _compared(found: Flow, goal: Goal, tasks: int) -> Flow:
    """Every comparer gets all candidates, and judges those of some tasks."""
    comparers = min(tasks, core_count(found.frame.sparkSession), MOST_COMPARERS)

    def copy(parcels: Parcels) -> Parcels:
        for _, batch, task in parcels:
            yield from (
                Parcel(OWN if to == task % comparers else OTHERS, batch, to) for to in range(comparers)
            )

    def compare(parcels: Parcels) -> Parcels:
        candidates = ((batch, kind == OWN) for kind, batch, _ in parcels)
        return (Parcel(OWN, batch) for batch in undominated(goal, candidates))

    return (found if tasks == 1 else found.then(copy).dealt(comparers)).then(compare)


def _spelt(codes: pa.ListArray, labels: pa.Array, keep_coded: bool) -> pa.ListArray:
    itemsets = labelled(codes.values, labels, keep_coded)
    return pa.ListArray.from_arrays(codes.offsets, itemsets, items_of(itemsets.type))
