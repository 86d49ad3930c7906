from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparkfcil.counting import candidates, levels
from sparkfcil.counting.levels import LevelWise, TooManyItemsets
from sparkfcil.counting.prediction import Prediction
from tests import naive
from tests.counting.scans import Database
from tests.lattices import BOOK_SHOP, databases

predictions = st.builds(
    Prediction, levels=st.integers(1, 4), weight=st.sampled_from([0, 0.5, 1]), per_level=st.booleans()
)


def run(database, max_length, prediction):
    """The itemsets found with their freq, and how often each candidate was counted."""
    root = database.root
    shares, labels = root.top.class_freq / root.baskets, np.array(root.vocabulary.labels)[root.classes]
    LevelWise(shares, root.min_count / root.baskets, max_length, prediction, database.scan).run()
    found, tried = {}, Counter()
    for scanned, results in database.scans:
        for layer, (positions, freq) in zip(scanned.layers, results, strict=True):
            found |= zip(
                map(frozenset, labels[layer.itemsets(positions)].tolist()), freq.tolist(), strict=True
            )
            tried.update(map(frozenset, layer.itemsets(np.arange(layer.size)).tolist()))
    return found, tried


def expected(baskets, count, max_length):
    everywhere = set.intersection(*map(set, baskets))
    frequent = naive.frequent_itemsets(baskets, count)
    return {s: freq for s, freq in frequent.items() if 1 < len(s) <= max_length and not s & everywhere}


@given(databases(), st.integers(1, 9), predictions, st.sampled_from([0, 2]), st.sampled_from([5, 40, 10**6]))
def test_exact_whatever_is_predicted(database, max_length, prediction, dense, counters):
    baskets, count = database
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(candidates, "DENSE", dense)
        patch.setattr(levels, "MOST_COUNTERS", counters)
        found, tried = run(Database(baskets, count), max_length, prediction)
    assert found == expected(baskets, count, max_length)
    assert set(tried.values()) <= {1}


@pytest.mark.parametrize("dense", [0, 2])
def test_many_baskets_with_and_without_weights(dense, monkeypatch):
    monkeypatch.setattr(candidates, "DENSE", dense)
    wanted = {itemset: 3000 * freq for itemset, freq in expected(BOOK_SHOP, 2, 9).items()}
    assert run(Database(BOOK_SHOP * 3000, 6000), 9, Prediction())[0] == wanted
    assert run(Database(BOOK_SHOP, 6000, np.full(6, 3000)), 9, Prediction())[0] == wanted


@pytest.mark.parametrize(
    ("prediction", "scans"),
    [(Prediction(levels=1), 3), (Prediction(weight=1), 1), (Prediction(weight=0), 3)],
)
def test_right_guesses_save_scans(prediction, scans):
    database = Database([list("abcd")] * 2 + [["e"]] * 8, 2)
    assert len(run(database, 4, prediction)[0]) == 11
    assert len(database.scans) == scans


def test_the_threshold_runs_from_the_support_to_that_of_independent_items():
    thresholds = [Prediction(weight=weight).threshold(0.001, 3) for weight in (1, 0.5, 0)]
    assert thresholds == pytest.approx([0.001, 0.0505, 0.1])


def test_too_many_itemsets_for_the_driver(monkeypatch):
    monkeypatch.setattr(levels, "MOST_HELD", 5)
    with pytest.raises(TooManyItemsets):
        run(Database(BOOK_SHOP, 1), 9, Prediction())
