"""The memory of a search: a stack of nodes over several arenas, and the batch that it is filling.

A node is a sequence, spelt as one *key* for each item. The key is the item's number where it opens a new
itemset, and `item_count` more where it joins the last one. Within an itemset the numbers rise.

The node has a *row* for each customer who holds it. A row has bit strings with one bit for each visit:
where the sequence can end, and where a further itemset can follow. Its *entries* are the non-zero words of
the bit strings of the items that are still of use, so a customer of any length takes linear room.

All state is held as positions in these arrays, so the kernel can return at any node and be called again,
also with larger arenas.
"""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.lattice.stack import MAX_PREFIX_DEPTH, record

FREQUENT, CLOSED, MAXIMAL = range(3)

UNLIMITED = 2**63 - 1

# Two counts share a word: of an item in a new itemset, and of the item in the last itemset.
FOLLOWS, JOINS = 1, 1 << 32

ARENAS = ("rows", "words", "ints", "entries", "occurrences", "branches", "cells")

ROW = record(
    customer="i4",
    before="i4",  # the same customer's row for the sequence without its last itemset
    width="i4",  # the words in each bit string
    first="i4",  # the first visit where the sequence can end, or -1 in the root
    ends="i4",  # where the bit strings start in `words`
    after="i4",
    onward="i4",  # where any later itemset can lie: the same as `after` unless there is a greatest gap
    origins="i4",  # under a span, in `ints`: the latest start for each visit of `ends`, then of `after`
    entries="i4",
    entries_end="i4",
)

ENTRY = record(item="i4", word="i4", bits="i8")  # in a row, those of one item lie together

OCCURRENCE = record(row="i4", entry="i4")

BRANCH = record(key="i4", freq="i4", occurrences="i4", promise="f4")

# What the newest node knows of an item.
ITEM = record(
    counts="i8",
    onward_counts="i8",
    keep_onward="i8",  # all bits or none
    keep_ends="i8",
    branches="i8",  # FOLLOWS and JOINS
    next_following="i4",  # where the next occurrences of those branches go
    next_joining="i4",
)

# A count of customers. It is void if its tick is from an earlier check, so cells are never cleared.
CELL = record(tick="i8", count="i8")

# How far a look back has come in one customer: `last` is the latest useful end of the place's itemset.
CURSOR = record(place="i4", row="i4", last="i4")

NODE = record(
    itemsets="i8",
    rows="i8",
    items="i8",  # in `ints`: the items that its rows' entries may have
    items_end="i8",
    is_new="?",
    on_start="?",  # a proper prefix of the path where the task starts: another task reports this node
    on_stop="?",  # a proper prefix of the path where it stops
    branches="i8",
    cursor="i8",
    # Its share of the arenas ends here:
    **{f"{arena}_end": "i8" for arena in ARENAS},
    # In a survey:
    weight="f8",  # the nodes that it stands for
    probes="f8",
    promise="f8",
    carry="f8",
)

SAMPLE = record(weight="f8", work="f8", is_reported="?", path=("i4", MAX_PREFIX_DEPTH))

STATE = record(
    item_count="i8",
    min_count="i8",
    kind="i8",
    max_length="i8",
    min_gap="i8",
    max_gap="i8",
    max_span="i8",
    is_timed="?",
    can_prune="?",
    has_itemsets="?",  # some visit has several items
    elements="i8",  # of the pattern, or 0 if every sequence matches
    stars="i8",  # a bit for each element that is `*`
    longest="i8",  # the most visits of a customer
    depth="i8",
    start_depth="i8",
    stop_depth="i8",
    tick="i8",
    work="i8",  # about the nanoseconds spent on the newest node
    is_survey="?",
    random="i8",
    # The batch:
    found="i8",
    found_size="i8",
    codes_size="i8",
    **{f"{arena}_{what}": "i8" for arena in ARENAS for what in ("size", "needed")},
)

ELEMENT = record(required="i8", required_end="i8", max_size="i8")  # positions in `Pattern.required`

NAMING = record(required_by="i8", barred_by="i8")  # an item's bit for each element


class Pattern(NamedTuple):
    elements: np.ndarray
    required: np.ndarray
    naming: np.ndarray


class Customers(NamedTuple):
    """Customer c has the visits from `starts[c]`, and visit v the items from `offsets[v]`."""

    starts: np.ndarray
    offsets: np.ndarray
    items: np.ndarray
    times: np.ndarray  # empty unless there are gaps or a span


class Batch(NamedTuple):
    freq: np.ndarray
    sequence_offsets: np.ndarray
    itemset_offsets: np.ndarray
    codes: np.ndarray
    samples: np.ndarray


class Search(NamedTuple):
    state: np.ndarray
    customers: Customers
    pattern: Pattern
    batch: Batch
    code_of_item: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    items: np.ndarray
    cursors: np.ndarray
    # By depth:
    nodes: np.ndarray
    keys: np.ndarray
    trial: np.ndarray  # the keys with one more put in
    best: np.ndarray  # the highest count at each place where an item could be put in
    # The arenas. `words` opens with two spare bit strings, and `ints` with two spare lists of visits.
    rows: np.ndarray
    words: np.ndarray
    ints: np.ndarray
    entries: np.ndarray
    occurrences: np.ndarray
    branches: np.ndarray
    cells: np.ndarray
