"""Counting the items of basket blocks, and turning blocks into the rows that a search starts from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.kernels.lattice import projection
from sparkfcil.kernels.lattice.stack import ROW_HEADER
from sparkfcil.miner.arrays import read_only
from sparkfcil.miner.root import Root


@dataclass(frozen=True)
class Rows:
    """Baskets in the kernels' row format, over the root's extensions."""

    count: int
    ints: np.ndarray
    checksum: int  # of how often each class's item occurs: see `Root.checksum`


def weights_of(block: BasketBlock) -> np.ndarray:
    return read_only(np.ones(len(block), np.int64) if block.weights is None else block.weights, np.int64)


def counted(block: BasketBlock, tally: Tally) -> tuple[BasketBlock, np.ndarray]:
    """The block without dropped and repeated items, and the freq of each label. The given one is used up."""
    weights = weights_of(block)
    offsets, codes = np.array(block.offsets, np.int64), np.require(block.codes, np.int32, ["C", "A", "W"])
    freq, last_basket = np.zeros(len(block.labels), np.int64), np.full(len(block.labels), -1)
    if repeats := projection.count_items(offsets, codes, weights, freq, last_basket):
        tally["repeated items"] += repeats
    return replace(block, offsets=offsets, codes=codes[: offsets[-1]]), freq


def summed_counts(counts: Iterable[pa.Table]) -> pa.Table:
    """One row for each item, from tables of `item` and `freq`."""
    summed = pa.concat_tables(counts).group_by("item", use_threads=False).aggregate([("freq", "sum")])
    return pa.table({"item": summed["item"], "freq": summed["freq_sum"]}).filter(pc.field("freq") > 0)


def project(
    block: BasketBlock, freq: np.ndarray, root: Root, class_ranges: Iterable[tuple[int, int]]
) -> Iterator[Rows]:
    """For each range of classes, the baskets of a `counted` block that hold one of its items."""
    classes = root.class_of_code[root.vocabulary.codes_of(block.labels)]
    class_freq = np.zeros(len(root.classes) + 1, np.int64)
    class_freq[classes] = freq
    offsets, codes = read_only(block.offsets, np.int64), read_only(block.codes, np.int32)
    weights = weights_of(block)
    for class_range in class_ranges:
        ints = np.empty(len(codes) + ROW_HEADER * len(block) + 1, np.int32)
        count, size = projection.project(offsets, codes, weights, classes, class_range, ints)
        yield Rows(count, ints[:size], root.checksum(class_range, class_freq))
