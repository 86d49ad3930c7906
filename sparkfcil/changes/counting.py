"""Filling in a pattern's counts in the lattice that does not list it, from a part of the closed itemsets.

One index serves both lattices and all groups. Each closed itemset gets a further item that stands for its
lattice and group, and so does each question, which therefore finds no other's supersets.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.changes.criteria import SIDES
from sparkfcil.items import Vocabulary, codes_of_labels
from sparkfcil.pipeline.coded import coded_partition, codes_of_lists
from sparkfcil.questions.grid import closed_then_asked
from sparkfcil.questions.index import ClosureIndex

COUNTS = ("freq", "antecedent_freq", "consequent_freq")

Lists = tuple[np.ndarray, np.ndarray]  # offsets and codes


def counted(tables: Iterable[pa.Table], vocabulary: Vocabulary) -> Iterator[pa.Table]:
    """The closed itemsets come first, and have a `side`. The patterns stream past their index."""
    indexed, patterns = closed_then_asked(tables, "side")
    scopes = []

    def closed_itemsets() -> Iterator[pa.Table]:
        for table in indexed:
            scopes.extend(table["scope"].chunks)
            yield table

    rows, offsets, codes = coded_partition(closed_itemsets(), vocabulary, ["side", "freq"])
    coded = pc.dictionary_encode(pa.chunked_array(scopes, pa.string()).combine_chunks())

    def marked(lists: Lists, scope: np.ndarray, side: np.ndarray | int) -> Lists:
        marks = np.where(scope < 0, -1, len(vocabulary) + 2 * scope + side)
        return _joined((np.arange(len(marks) + 1), marks), lists)

    closed = marked((offsets, codes), coded.indices.to_numpy(), rows["side"])
    index = ClosureIndex(*closed, rows["freq"], len(vocabulary) + 2 * len(coded.dictionary))
    freq_of_row = np.append(rows["freq"], 0)

    for table in patterns:
        filled = {name: table[name] for name in table.column_names if name not in ("side", "freq")}
        for number, side in enumerate(SIDES):
            counts = np.stack([table[f"{side}_{name}"].to_numpy() for name in COUNTS])
            asked = np.flatnonzero(counts[0] == 0)
            some = table.select(["scope", "antecedent", "items"]).take(asked)
            scope = codes_of_labels(coded.dictionary, some["scope"])
            antecedent, consequent = (codes_of_lists(vocabulary, some[name]) for name in (1, 2))
            whole = _joined(antecedent, consequent)
            of_rules = some["antecedent"].null_count < len(some)
            for at, lists in enumerate([whole, antecedent, consequent] if of_rules else [whole]):
                counts[at, asked] = freq_of_row[index.closure_rows(*marked(lists, scope, number))]
            filled |= {f"{side}_{name}": column for name, column in zip(COUNTS, counts, strict=True)}
        yield pa.table(filled)


def _joined(first: Lists, second: Lists) -> Lists:
    """Each list of `first`, followed by that of `second`."""
    places = np.repeat(second[0][:-1], np.diff(first[0]))
    return first[0] + second[0], np.insert(second[1], places, first[1])
