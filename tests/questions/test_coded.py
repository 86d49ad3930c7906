import numpy as np
import pyarrow as pa
import pytest

from sparkfcil import InputError
from sparkfcil.items import Vocabulary
from sparkfcil.pipeline.coded import codes_of_lists, require_items

NAMES = pa.array(["whole milk", "café", "7", "jam", "jam", None])
NUMBERS = Vocabulary(pa.array([3, 7, 10, 11, 12, 20], pa.int32()), np.ones(6), NAMES)


def test_lists_of_any_integer_width_slice_or_chunking_are_coded():
    lists = pa.array([[20], [3, 8_000_000_000], None, [], [10, None]])
    for given in (lists[1:], pa.chunked_array([lists[1:3], lists[3:]])):
        offsets, codes = codes_of_lists(NUMBERS, given)
        assert (offsets.tolist(), codes.tolist()) == ([0, 2, 2, 2, 4], [0, -1, 2, -1])


def test_items_are_found_by_code_before_name():
    assert require_items(NUMBERS, ["7", 20, "whole milk", " cafe\u0301 "]).tolist() == [1, 5, 0, 1]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Whole Milk", "mean 'whole milk'"),
        ("milk", "mean 'whole milk'"),
        ("jam", "11, 12"),
        ("zz", "lists them"),
    ],
)
def test_an_unclear_item_is_refused_with_the_candidates(typed, message):
    with pytest.raises(InputError, match=message):
        require_items(NUMBERS, [typed])
