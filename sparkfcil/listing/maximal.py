"""Maximal itemsets, searched for class by class. Tasks share nothing, so there is no merge."""

from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.miner.encoding import Rows
from sparkfcil.miner.maximal import MaximalSearcher
from sparkfcil.miner.root import Interval, Root
from sparkfcil.miner.trunk import closed_batch
from sparkfcil.parcels import Parcel, Parcels
from sparkfcil.pipeline.balance import ESTIMATE_MARGIN, Split, digest_of, total
from sparkfcil.pipeline.encode import Encoded
from sparkfcil.pipeline.shards import sharded
from sparkfcil.questions.itemset_rows import Listing
from sparkfcil.questions.options import ItemsetOptions

MARGIN = 2 * ESTIMATE_MARGIN  # a survey tells less of maximal itemsets than of closed ones


def maximal_itemsets(encoded: Encoded, root: Root, options: ItemsetOptions, split: Split) -> Listing:
    max_length = min(options.max_length or len(root.vocabulary), len(root.vocabulary))

    def digest(samples: np.ndarray, points: int) -> pa.RecordBatch:
        return digest_of(samples, points, maximal=(samples["length"] > 0) & (samples["length"] <= max_length))

    database = sharded(encoded, root, split.entries_per_task)
    digests = database.digests(MaximalSearcher, digest)
    options.limit().add(int(total(digests, "maximal") / MARGIN))
    trunk = closed_batch(root, database.tops)[1:]
    in_trunk = trunk.filter(trunk["is_maximal"]).select(["items", "freq"])

    def search(interval: Interval, rows: list[Rows]) -> Parcels:
        for found in chain(
            [] if interval.start else [in_trunk], MaximalSearcher(root, rows, interval).itemsets()
        ):
            yield Parcel(0, found.filter(pc.less_equal(found["items"].value_lengths(), max_length)))

    tasks = database.tasks(digests, split)
    details = {"route": "maximal", "tasks": len(tasks), "trunk_nodes": len(trunk)}
    return Listing.of_parcels(database.run(tasks, search), details)
