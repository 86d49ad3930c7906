"""Seeded synthetic baskets in the manner of Agrawal and Srikant's Quest generator.

A basket is a few *patterns*, drawn by popularity from a pool, each with some of its items lost.
"""

import numpy as np
import pyarrow as pa


def quest_baskets(
    baskets: int,
    *,
    length: float = 10,
    pattern_length: float = 4,
    items: int = 1000,
    patterns: int = 2000,
    seed: int = 0,
) -> pa.Array:
    """Lists of distinct int32 items, about `length` long and never empty."""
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

    draws = 1 + random.poisson(max(0.0, length / (popularity @ (sizes * survival)) - 1), baskets)
    drawn = random.choice(patterns, draws.sum(), p=popularity)
    pattern = np.repeat(drawn, sizes[drawn])
    place = np.arange(len(pattern)) - np.repeat(np.cumsum(sizes[drawn]) - sizes[drawn], sizes[drawn])
    basket = np.repeat(np.repeat(np.arange(baskets), draws), sizes[drawn])
    kept = (random.random(len(pattern)) < survival[pattern]) | (np.diff(basket, prepend=-1) > 0)
    pairs = np.sort((basket * items + pooled[(np.cumsum(sizes) - sizes)[pattern] + place])[kept])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    offsets = np.searchsorted(pairs, np.arange(baskets + 1) * items).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, (pairs % items).astype(np.int32))
