"""Frequent itemsets expanded from the lattice, in the buckets that merge it."""

from collections.abc import Iterator

import numpy as np

from sparkfcil.executors import Batches
from sparkfcil.limits import MAX_ROWS
from sparkfcil.miner.arrays import list_parts
from sparkfcil.miner.root import Root
from sparkfcil.parcels import Flow
from sparkfcil.pipeline.balance import Split
from sparkfcil.pipeline.encode import Encoded
from sparkfcil.pipeline.merge import bucket_of
from sparkfcil.pipeline.mine import mined
from sparkfcil.pipeline.plan import Plan, plan
from sparkfcil.questions.expansion import Expansion, subset_count
from sparkfcil.questions.itemset_rows import Listing, check_limit, expanded
from sparkfcil.questions.options import ItemsetOptions


def lattice_plan(encoded: Encoded, root: Root, options: ItemsetOptions, split: Split) -> Plan:
    return plan(encoded, root, _most_rows(options), split)


def _most_rows(options: ItemsetOptions) -> int:
    """A low limit is meant for the itemsets, which may be fewer than the lattice's rows."""
    return max(options.max_rows, MAX_ROWS)


def by_lattice(encoded: Encoded, root: Root, options: ItemsetOptions, planned: Plan) -> Listing:
    max_length = min(options.max_length or len(root.vocabulary), len(root.vocabulary))
    buckets = mined(encoded, root, planned, _most_rows(options))
    could_exceed = subset_count(len(root.vocabulary), max_length) > options.max_rows
    if could_exceed:
        buckets = Flow(encoded.keep(buckets.settled().frame))
    run = buckets.runner()

    def expansions(batches: Batches) -> Iterator[tuple[Expansion, np.ndarray]]:
        for rows in bucket_of(run(batches), root).classes(max_length):
            ids, is_closed, items = np.asarray(rows["id"]), np.asarray(rows["is_closed"]), rows["items"]
            yield (
                Expansion(ids, is_closed, *list_parts(items, None), max_length=max_length),
                np.asarray(rows["freq"]),
            )

    if could_exceed:
        check_limit(buckets.frame, expansions, options)
    return expanded(buckets.frame, expansions, {"route": "lattice", "tasks": len(planned.tasks)})
