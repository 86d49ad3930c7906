"""Queries by brute force and a filter, and the same queries from the package without Spark."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
from hypothesis import strategies as st

from sparkfcil.baskets import block_from_lists
from sparkfcil.items import Vocabulary
from sparkfcil.miner.encoding import counted, summed_counts
from sparkfcil.queries.asking import Question
from sparkfcil.queries.focus import Focus
from sparkfcil.queries.in_one_task import small_lattice
from sparkfcil.queries.parsing import parse
from tests.rules.oracle import defined, keyed
from tests.sequences.naive import FIVE_CUSTOMERS

CUSTOMERS = [[list(visit) for visit in customer] for customer in FIVE_CUSTOMERS]
VISITS = [visit for customer in CUSTOMERS for visit in customer]


def written(part):
    """A part is text such as "ab", "ab*" or "*"."""
    return f"({', '.join(part)})"


def fits(items, part):
    named = set(part) - {"*"}
    return named <= set(items) if "*" in part else named == set(items)


def rule_query(source, left, right, count, percent):
    sides = f"{written(left)}, {written(right)}"
    return f"MINING ASSOCIATION RULES FROM {source} WITH {sides} SUPPORT COUNT {count} CONFIDENCE {percent}%"


def filtered_rules(baskets, left, right, count, percent):
    every_rule = defined(baskets, count, 0, "all")
    return {
        (antecedent, consequent): counts
        for (antecedent, consequent), counts in every_rule.items()
        if fits(antecedent, left) and fits(consequent, right) and 100 * counts[0] >= percent * counts[1]
    }


@st.composite
def sides(draw, items):
    """Two parts that name different items."""
    items, parts = draw(st.permutations(sorted(items))), []
    for _ in range(2):
        size = draw(st.sampled_from([0, 1, 1, 2, 3]))
        named, items = "".join(items[:size]), items[size:]
        parts.append(named + "*" * (not named or draw(st.booleans())))
    return parts


def rules_in(question, lattice):
    derivation = question.derivation
    return keyed(
        [row for batch in derivation.labelled(derivation.rules(lattice)) for row in batch.to_pylist()]
    )


def answered(baskets, text, *, weights=None, boost=None, block_size=5):
    weights = np.array(weights or [1] * len(baskets), np.int64)
    lists = pa.array(baskets, pa.list_(pa.string()))
    cuts = [slice(start, start + block_size) for start in range(0, len(baskets), block_size)]
    blocks = [counted(block_from_lists(lists[cut], Counter(), weights[cut]), Counter()) for cut in cuts]
    counts = summed_counts(pa.table({"item": block.labels, "freq": freq}) for block, freq in blocks)
    known = Vocabulary.sorted(counts["item"].combine_chunks(), counts["freq"].to_numpy())
    question = Question.of_baskets(parse(text), known, int(weights.sum()), 10**9, "the baskets")
    if question.obstacle:
        return {}
    focus = Focus.of(question.derivation)
    focus = replace(focus, boost=boost) if boost and focus.named else focus
    return rules_in(question, small_lattice(question, focus, [block for block, _ in blocks]))
