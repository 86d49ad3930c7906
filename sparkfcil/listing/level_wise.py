"""Frequent itemsets counted level by level where the baskets lie."""

from functools import reduce

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from sparkfcil.counting.candidates import Candidates, Counted
from sparkfcil.counting.levels import MOST_HELD, LevelWise, TooManyItemsets
from sparkfcil.counting.prediction import Prediction
from sparkfcil.executors import Batches, map_batches
from sparkfcil.miner.root import Root
from sparkfcil.parcels import PIECES, Flow, Parcel, Parcels, collected, packed
from sparkfcil.pipeline.encode import Encoded
from sparkfcil.pipeline.scans import Scanner, slots_in
from sparkfcil.questions.itemset_rows import Listing
from sparkfcil.questions.options import ItemsetOptions

ITEMSETS, SLOTS = range(2)
BATCH_ROWS = 1 << 18


def by_levels(encoded: Encoded, root: Root, options: ItemsetOptions, prediction: Prediction) -> Listing:
    """Raises TooManyItemsets if the driver would have to hold more than its share.

    Spark keeps what each scan finds. The driver gets only the itemsets that longer ones are made from.
    """
    vocabulary = root.vocabulary
    codes = np.argsort(vocabulary.freq, kind="stable")
    max_length = options.max_length or len(codes)
    scanner, found, sizes = Scanner(encoded, root, codes), [], []

    def scan(candidates: Candidates) -> list[Counted]:
        shorter = sum(layer.size for layer in candidates.layers if layer.length < max_length)

        def spell_out(parcels: Parcels) -> Parcels:
            for _, batch, _ in parcels:
                slots, freq = batch["slot"].to_numpy(), batch["freq"].to_numpy()
                yield Parcel(SLOTS, batch[: min(np.searchsorted(slots, shorter), MOST_HELD + 1)])
                for start in range(0, len(slots), BATCH_ROWS):
                    layers = candidates.by_layer(slots[start:][:BATCH_ROWS], freq[start:][:BATCH_ROWS])
                    for layer, counted in zip(candidates.layers, layers, strict=True):
                        yield _parcel(np.sort(codes[layer.itemsets(counted.positions)]), counted.freq)

        counters = scanner.frequent_counters(candidates.size, candidates.count)
        found.append(encoded.keep(counters.then(spell_out).pieces()))
        sizes.append(candidates.size)
        if not shorter:
            return candidates.by_layer(*np.zeros((2, 0), np.int64))
        slots, freq = slots_in(collected(found[-1].where(F.col("kind") == SLOTS)))
        if len(slots) > MOST_HELD:
            raise TooManyItemsets
        return candidates.by_layer(slots, freq)

    def single_items(batches: Batches) -> Batches:
        return packed(iter([_parcel(np.arange(len(vocabulary))[:, None], vocabulary.freq)]))

    LevelWise(
        vocabulary.freq[codes] / root.baskets, root.min_count / root.baskets, max_length, prediction, scan
    ).run()
    singles = map_batches(encoded.source.frame.sparkSession.range(0, 1, 1, 1), single_items, PIECES)
    itemsets = reduce(lambda a, b: a.union(b), found, singles).where(F.col("kind") == ITEMSETS)
    return Listing.of_parcels(
        Flow(itemsets), {"route": "levels", "scans": len(sizes), "candidates": sum(sizes)}
    )


def _parcel(itemsets: np.ndarray, freq: np.ndarray) -> Parcel:
    offsets = np.arange(len(itemsets) + 1, dtype=np.int32) * itemsets.shape[1]
    items = pa.ListArray.from_arrays(offsets, itemsets.astype(np.int32).ravel())
    return Parcel(ITEMSETS, pa.record_batch({"items": items, "freq": freq}))
