"""Mining kept baskets for one question: in one task where that will do, and otherwise as a planned job."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

import pyarrow as pa
from pyspark.sql import DataFrame

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.errors import LimitError
from sparkfcil.executors import Batches
from sparkfcil.inputs.source import BasketSource
from sparkfcil.keeping import kept_until
from sparkfcil.limits import MAX_ROWS
from sparkfcil.parcels import Flow, Parcel, Parcels, collected
from sparkfcil.pipeline.balance import Split
from sparkfcil.pipeline.encode import Encoded, block_of, encoding
from sparkfcil.pipeline.merge import merged
from sparkfcil.pipeline.mine import mined
from sparkfcil.pipeline.plan import plan
from sparkfcil.queries import in_one_task
from sparkfcil.queries.asking import Question
from sparkfcil.queries.focus import Focus
from sparkfcil.queries.in_one_task import Few
from sparkfcil.rules.delivery import Delivery, delivery
from sparkfcil.rules.graph import LinkedLattice

_RULES, _COUNT = range(2)


def report(count: int, rules: Few | None = None) -> Parcels:
    """What a task tells the driver."""
    yield from (Parcel(_RULES, batch) for batch in rules or ())
    yield Parcel(_COUNT, pa.record_batch({"count": [count]}))


def reports_in(pieces: DataFrame) -> tuple[list[int], Few]:
    parcels = collected(pieces)
    counts = [batch["count"][0].as_py() for kind, batch, _ in parcels if kind == _COUNT]
    return counts, [batch for kind, batch, _ in parcels if kind == _RULES]


def quick_rules(encoded: Encoded, question: Question) -> Few | None:
    """One job. It gives up early unless the source, the lattice and the answer are all small."""
    if encoded.census.entries + encoded.census.rows > in_one_task.FEW_ENTRIES:
        return None
    focus = Focus.of(question.derivation)

    def answer(blocks: Parcels) -> Parcels:
        lattice = in_one_task.small_lattice(question, focus, [block_of(block)[0] for block in blocks])
        if lattice and (rules := in_one_task.few_rules(question.derivation.rules(lattice))) is not None:
            yield from report(sum(map(len, rules)), rules)

    counts, rules = reports_in(encoded.blocks.gathered().then(answer).pieces())
    return rules if counts else None


def focused_lattice(
    encoded: Encoded, question: Question, split: Split, mining: ExitStack, kept: ExitStack | None
) -> Delivery:
    """The first job on it mines it, and needs `mining` open. Spark then keeps it until `kept` closes."""
    spark, derivation = encoded.source.frame.sparkSession, question.derivation
    focus, most_rows = Focus.of(derivation), max(derivation.max_rows, MAX_ROWS)
    count = question.count_to_mine(_antecedent_freq(encoded, question, focus))
    focused = mining.enter_context(encoding(_weighted(encoded, focus))) if focus.named else encoded
    root = focused.root(focus.boost * count)
    try:
        planned = plan(focused, root, most_rows, split)
    except LimitError:
        # The planner's own advice is in weighted counts.
        raise LimitError(
            f"This query takes a lattice of more than {most_rows:,} rows. "
            "Raise SUPPORT, name more items, or lift the limit with --max-rows."
        ) from None
    buckets = mined(focused, root, planned, most_rows)
    if kept is not None:
        buckets = Flow(kept_until(kept, buckets.settled().frame))
    closed, edges = int(planned.estimate.closed), int(planned.estimate.edges)
    rows = {"closed_itemsets": closed, "generators": closed, "edges": edges}
    delivered = delivery(spark, merged(buckets, root, most_rows), derivation.vocabulary, rows)
    load_weighted = delivered.load

    def load(batches: Batches) -> tuple[LinkedLattice, int]:
        lattice, share = load_weighted(batches)
        return focus.unweighted(lattice), share

    return replace(delivered, load=load)


def _weighted(encoded: Encoded, focus: Focus) -> BasketSource:
    parcels_in = encoded.blocks.runner()

    def decode(batches: Batches, tally: Tally) -> Iterator[BasketBlock]:
        return (focus.weighted(block_of(parcel)[0]) for parcel in parcels_in(batches))

    return BasketSource(encoded.blocks.frame, decode, encoded.source.item_type)


def _antecedent_freq(encoded: Encoded, question: Question, focus: Focus) -> int:
    """Needed only of a fixed antecedent. It takes a job only where that has several items."""
    side, vocabulary = focus.antecedent, question.derivation.vocabulary
    if not side.max_size:
        return 0
    if side.max_size == 1:
        return int(vocabulary.freq[vocabulary.codes_of(pa.array(side.required))[0]])

    def count(blocks: Parcels) -> Parcels:
        return report(sum(focus.antecedent_freq(block_of(block)[0]) for block in blocks))

    return sum(reports_in(encoded.blocks.then(count).pieces())[0])
