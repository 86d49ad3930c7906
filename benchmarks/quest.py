"""Seeded synthetic baskets in the manner of Agrawal and Srikant's Quest generator.

A basket is a few *patterns*, drawn by popularity from a pool, each with some of its items lost.
"""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


def quest_baskets(
    baskets: int,
    *,
    length: float = 10,
    pattern_length: float = 4,
    items: int = 1000,
    patterns: int = 2000,
    seed: int = 0,
    part: int | None = None,
) -> pa.Array:
    """Lists of distinct int32 items, about `length` long and never empty. Parts share their patterns."""
    random = np.random.default_rng(seed)
    pool: list[np.ndarray] = []
    for size in 1 + random.poisson(pattern_length - 1, patterns):
        # Neighbouring patterns overlap, by half on average.
        shared = random.permutation(pool[-1])[: int(size * min(1, random.exponential(0.5)))] if pool else []
        pool.append(np.union1d(shared, random.integers(items, size=size - len(shared))).astype(np.int64))
    sizes, pooled = np.array([len(pattern) for pattern in pool]), np.concatenate(pool)
    popularity = random.exponential(size=patterns)
    popularity /= popularity.sum()
    survival = random.normal(0.75, 0.1, patterns).clip(0.1, 1)

    random = random if part is None else np.random.default_rng([seed, part])
    draws = 1 + random.poisson(max(0.0, length / (popularity @ (sizes * survival)) - 1), baskets)
    drawn = random.choice(patterns, draws.sum(), p=popularity)
    pattern = np.repeat(drawn, sizes[drawn])
    place = np.arange(len(pattern)) - np.repeat(np.cumsum(sizes[drawn]) - sizes[drawn], sizes[drawn])
    basket = np.repeat(np.repeat(np.arange(baskets), draws), sizes[drawn])
    kept = (random.random(len(pattern)) < survival[pattern]) | (np.diff(basket, prepend=-1) > 0)
    return lists_of(basket[kept], pooled[(np.cumsum(sizes) - sizes)[pattern] + place][kept], baskets, items)


def lists_of(basket: np.ndarray, item: np.ndarray, baskets: int, items: int) -> pa.Array:
    pairs = np.sort(basket * items + item)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    offsets = np.searchsorted(pairs, np.arange(baskets + 1) * items).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, (pairs % items).astype(np.int32))


def lake_files(millions: int) -> list[str]:
    """Parquet files of a million baskets each. They are kept in the temporary folder for later runs.

    A basket has about 10 items out of 10,000: its patterns, one at random, and item 0 half of the time.
    """
    paths = [Path(tempfile.gettempdir(), f"sparkfcil-baskets/{part}.parquet") for part in range(millions)]
    count, items = 1_000_000, 10_000
    for part, path in enumerate(paths):
        if not path.exists():
            lists, random = (
                quest_baskets(count, length=8.5, items=items, part=part),
                np.random.default_rng(part),
            )
            with_hot = np.flatnonzero(random.random(count) < 0.5)
            basket = np.concatenate([pc.list_parent_indices(lists), np.arange(count), with_hot])
            item = np.concatenate([lists.values, random.integers(items, size=count), 0 * with_hot])
            path.parent.mkdir(exist_ok=True)
            pq.write_table(
                pa.table({"items": lists_of(basket, item, count, items)}), path.with_suffix(".new")
            )
            path.with_suffix(".new").rename(path)
    return list(map(str, paths))
