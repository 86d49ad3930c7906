"""Finding the trunk: the closed itemsets near the root that have too many baskets for one task.

A branch is *heavy* if it has more baskets than the budget. A node takes its light branches first, by rising
freq, and then its heavy ones by rank. So the path to a trunk node rises in rank, and can be guessed before
the nodes above it have been counted.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from sparkfcil.counting.candidates import MOST_COUNTERS, Candidates, Layer, Scan
from sparkfcil.counting.prediction import Prediction
from sparkfcil.errors import LimitError
from sparkfcil.limits import MAX_TRUNK_EXTENSIONS, MAX_TRUNK_NODES
from sparkfcil.miner.root import Root, Top

MOST_GUESSES = 20_000  # in one scan

Path = tuple[int, ...]
Counts = dict[Path, tuple[np.ndarray, np.ndarray]]  # the ranks that are frequent with a path, and their freq


class Branch(NamedTuple):
    path: Path
    parent: Top
    extension: int  # its index among the parent's extensions


def trunk_of(root: Root, budget: int, prediction: Prediction, scan: Scan) -> list[Top]:
    """The root, and every closed itemset that the search reaches through heavy branches."""
    tops = [replace(root.top, heavy=int(np.count_nonzero(root.top.extension_freq > budget)))]
    waiting, extensions, is_repair = list(_heavy_branches(root, tops[0], ())), 0, False
    shares = root.top.extension_freq / root.baskets
    levels = prediction.levels
    while waiting:
        depth = max(len(branch.path) for branch in waiting) + levels
        least = [
            0 if is_repair else prediction.least_rank(shares, budget / root.baskets, r + 1)
            for r in range(depth)
        ]
        counts = _counted(root, _paths_to_count(root, waiting, levels, least), scan)
        ready, waiting = waiting, []
        while ready:
            branch = ready.pop()
            if branch.path not in counts:
                waiting.append(branch)
            elif child := _child(root, branch, *counts[branch.path], budget):
                tops.append(child)
                ready += _heavy_branches(root, child, branch.path)
                extensions += len(child.extensions)
                if len(tops) > MAX_TRUNK_NODES or extensions > MAX_TRUNK_EXTENSIONS:
                    raise LimitError(
                        f"Too many closed itemsets lie in over {budget:,} baskets each, more than a task may "
                        "hold. Raise the threshold, leave out the commonest items, or mine a sample."
                    )
        is_repair = not is_repair
    return tops


def _heavy_branches(root: Root, top: Top, path: Path) -> Iterator[Branch]:
    for index in range(len(top.extensions) - top.heavy, len(top.extensions)):
        yield Branch((*path, int(root.class_of_code[top.extensions[index]])), top, index)


def _paths_to_count(root: Root, waiting: list[Branch], levels: int, least: list[int]) -> dict[Path, Top]:
    """Paths, each with a node above it whose extensions are its candidates.

    `least[r - 1]` is the least rank in a path of r items that is guessed to be heavy.
    """

    def guesses(added: int) -> Iterator[tuple[Path, Top]]:
        for path, parent, index in waiting:
            if not added or path[0] >= least[len(path) + added - 1]:
                later = root.class_of_code[parent.extensions[index + 1 :]].tolist() if added else []
                yield from ((path + more, parent) for more in combinations(later, added))

    paths: dict[Path, Top] = {}
    counters = 0
    for added in range(levels):
        for path, parent in islice(guesses(added), max(0, MOST_GUESSES - len(paths)) if added else None):
            paths[path] = parent
            counters += len(parent.extensions)
            if counters > MOST_COUNTERS:
                return paths
    return paths


def _counted(root: Root, paths: dict[Path, Top], scan: Scan) -> Counts:
    by_length: dict[int, list[Path]] = {}
    for path in paths:
        by_length.setdefault(len(path), []).append(path)
    layers = []
    for alike in by_length.values():
        parents = list(dict.fromkeys(paths[path] for path in alike))
        starts = dict(zip(parents, np.cumsum([0] + [len(top.extensions) for top in parents]), strict=False))
        first, count = np.array([(starts[paths[path]], len(paths[path].extensions)) for path in alike]).T
        pool = root.class_of_code[np.concatenate([top.extensions for top in parents])]
        layers.append(Layer(np.array(alike, np.int32), first, count, pool))
    counts: Counts = {}
    scanned = scan(Candidates(layers, len(root.classes)))
    for alike, layer, (positions, freq) in zip(by_length.values(), layers, scanned, strict=True):
        rows, ranks = layer.locate(positions)
        cuts = np.searchsorted(rows, np.arange(1, len(alike)))
        counts |= zip(alike, zip(np.split(ranks, cuts), np.split(freq, cuts), strict=True), strict=True)
    return counts


def _child(root: Root, branch: Branch, ranks: np.ndarray, freq: np.ndarray, budget: int) -> Top | None:
    """None if an earlier branch owns the closed itemset."""
    parent, own_freq = branch.parent, int(branch.parent.extension_freq[branch.extension])
    codes, index, found = np.intersect1d(parent.extensions, root.classes[ranks], True, return_indices=True)
    ranks, freq, is_earlier = ranks[found], freq[found], index < branch.extension
    closes = freq == own_freq
    if (closes & is_earlier).any():
        return None
    is_heavy = (freq > budget) & ~is_earlier & ~closes
    order = np.lexsort((ranks, np.where(is_heavy, own_freq, freq), ~is_earlier))
    order = order[~closes[order]]
    items = np.sort(np.concatenate([parent.items, codes[closes]]))
    return Top(items, own_freq, codes[order], freq[order], int(is_earlier.sum()), int(is_heavy.sum()))
