"""Counting the items of basket blocks, and turning blocks into the rows that a search starts from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.kernels.counting.baskets import Baskets, rank_items
from sparkfcil.kernels.lattice import projection
from sparkfcil.kernels.lattice.stack import ROW_HEADER
from sparkfcil.miner.arrays import list_parts, pooled, read_only
from sparkfcil.miner.root import Root, Top


@dataclass(frozen=True)
class Rows:
    """Baskets in the kernels' row format, over a top's extensions."""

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
    return _rows(block, classes, class_freq, root, root.top, class_ranges)


def project_shard(
    batch: pa.RecordBatch, root: Root, top: Top, class_ranges: Iterable[tuple[int, int]]
) -> Iterator[Rows]:
    """As `project`, from rows that were spread to a shard of `top`."""
    offsets, indexes = list_parts(batch["items"], np.int32)
    weights, count = batch["weight"].to_numpy(), len(top.extensions)
    freq = np.bincount(indexes, np.repeat(weights, np.diff(offsets)), count).astype(np.int64)
    block = BasketBlock(offsets, indexes, pa.nulls(count), weights)
    return _rows(block, np.arange(count, dtype=np.int32), freq, root, top, class_ranges)


def _rows(
    block: BasketBlock,
    index_of: np.ndarray,
    extension_freq: np.ndarray,
    root: Root,
    top: Top,
    class_ranges: Iterable[tuple[int, int]],
) -> Iterator[Rows]:
    offsets, codes = read_only(block.offsets, np.int64), read_only(block.codes, np.int32)
    weights = weights_of(block)
    for first, last in map(top.indexes, class_ranges):
        ints = np.empty(len(codes) + ROW_HEADER * len(block) + 1, np.int32)
        count, size = projection.project(offsets, codes, weights, index_of, (first, last), ints)
        yield Rows(count, ints[:size], root.checksum(top.extensions[first:last], extension_freq[first:last]))


def ranked(block: BasketBlock, rank_of_label: np.ndarray) -> Baskets:
    """A `counted` block over ranks, without the items whose rank is -1."""
    offsets, items = np.empty(len(block) + 1, np.int64), pooled(len(block.codes) + 1, np.int32)
    baskets = Baskets(offsets, items, weights_of(block))
    rank_items(read_only(block.offsets, np.int64), read_only(block.codes, None), rank_of_label, baskets)
    items[offsets[-1]] = -1  # so that even an empty last basket starts inside the array
    return baskets._replace(items=items[: offsets[-1] + 1])
