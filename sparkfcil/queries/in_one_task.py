"""A small question from baskets to rules within one process, which spares it every further Spark job."""

from collections import Counter
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import BasketBlock
from sparkfcil.errors import LimitError
from sparkfcil.items import Vocabulary
from sparkfcil.limits import RowLimit
from sparkfcil.miner.encoding import counted, project, summed_counts, weights_of
from sparkfcil.miner.labelling import table_batches
from sparkfcil.miner.root import Interval, Root
from sparkfcil.miner.search import Searcher
from sparkfcil.miner.whole import whole_bucket
from sparkfcil.queries.asking import Question
from sparkfcil.queries.focus import Focus
from sparkfcil.rules.graph import COLUMNS, LinkedLattice, coded, linked
from sparkfcil.rules.storage import Storage

# Up to here one task is quicker than a planned job: the items in all baskets, and the rows of the lattice.
FEW_ENTRIES, FEW_LATTICE_ROWS = 10_000_000, 2_000_000
# An answer of this size goes to the driver: rules, and their bytes as codes.
FEW_RULES, FEW_BYTES = 250_000, 32_000_000

Few = list[pa.RecordBatch]


def small_lattice(question: Question, focus: Focus, blocks: Sequence[BasketBlock]) -> LinkedLattice | None:
    """What the rules are derived from, unless it is large."""
    count = focus.boost * question.count_to_mine(sum(map(focus.antecedent_freq, blocks)))
    focused = [counted(focus.weighted(block), Counter()) for block in blocks]
    counts = summed_counts(pa.table({"item": block.labels, "freq": freq}) for block, freq in focused)
    frequent = counts.filter(pc.field("freq") >= count)
    items = Vocabulary.sorted(frequent["item"].combine_chunks(), frequent["freq"].to_numpy())
    root = Root(items, sum(int(weights_of(block).sum()) for block, _ in focused), count)
    everything = Interval.of_classes(0, len(root.classes))
    rows = [part for block, freq in focused for part in project(block, freq, root, [everything.classes])]
    vocabulary = question.derivation.vocabulary
    try:
        bucket = whole_bucket(Searcher(root, rows, everything), FEW_LATTICE_ROWS)
        parts = table_batches(bucket, items, COLUMNS, RowLimit(FEW_LATTICE_ROWS), keep_coded=True)
        return focus.unweighted(linked(coded(parts, vocabulary), vocabulary, Storage()))
    except LimitError:
        return None


def few_rules(batches: Iterable[pa.RecordBatch], shares: int = 1) -> Few | None:
    """All of one share of the rules, unless that is too much for the driver."""
    held, rules, size = [], 0, 0
    for batch in batches:
        held.append(batch)
        rules, size = rules + len(batch), size + batch.nbytes
        if rules * shares > FEW_RULES or size * shares > FEW_BYTES:
            return None
    return held
