"""Comparing whole sequences with each other, for patterns under which one more item does not tell enough."""

from typing import NamedTuple

import numpy as np

from sparkfcil.kernels.jit import short_loop_kernel, step
from sparkfcil.kernels.words import scrambled, top_bits


class Sequences(NamedTuple):
    """Longest first. Sequence i has itemsets from `starts[i]`, and itemset j codes from `offsets[j]`."""

    starts: np.ndarray
    offsets: np.ndarray
    codes: np.ndarray


class Holders(NamedTuple):
    """Lists of the sequences that have an item and may outdo each other, each in order."""

    list_of_code: np.ndarray  # for each position in `Sequences.codes`
    starts: np.ndarray
    sequences: np.ndarray


@short_loop_kernel
def drop_contained(
    given: Sequences, holders: Holders, contiguous: bool, signatures: np.ndarray, is_kept: np.ndarray
) -> None:
    """Clear `is_kept` for each sequence that another contains. Only its rarest item's holders are tried."""
    for sequence in range(len(is_kept)):
        first, last = given.offsets[given.starts[sequence]], given.offsets[given.starts[sequence + 1]]
        signature = _signature(given, first, last)
        signatures[sequence] = signature
        if not is_kept[sequence]:
            continue
        start, end = 0, len(holders.sequences) + 1
        for position in range(first, last):
            listed = holders.list_of_code[position]
            if holders.starts[listed + 1] - holders.starts[listed] < end - start:
                start, end = holders.starts[listed], holders.starts[listed + 1]
        for position in range(start, end):
            other = holders.sequences[position]
            if other == sequence:
                break
            if not signature & ~signatures[other] and _contains(given, other, sequence, contiguous):
                is_kept[sequence] = False
                break


@step
def _signature(given: Sequences, first: int, last: int) -> int:
    """A bit for each item."""
    signature = 0
    for position in range(first, last):
        signature |= 1 << top_bits(scrambled(given.codes[position] + 1), 6)
    return signature


@step
def _contains(given: Sequences, longer: int, shorter: int, contiguous: bool) -> bool:
    wanted, wanted_end = given.starts[shorter], given.starts[shorter + 1]
    offered, offered_end = given.starts[longer], given.starts[longer + 1]
    while wanted < wanted_end and wanted_end - wanted <= offered_end - offered:
        if _is_subset(given, wanted, offered):
            wanted += 1
        elif contiguous:
            offered, wanted = offered - (wanted - given.starts[shorter]), given.starts[shorter]
        offered += 1
    return wanted == wanted_end


@step
def _is_subset(given: Sequences, smaller: int, larger: int) -> bool:
    wanted, end = given.offsets[smaller], given.offsets[smaller + 1]
    for position in range(given.offsets[larger], given.offsets[larger + 1]):
        if wanted < end and given.codes[position] == given.codes[wanted]:
            wanted += 1
    return wanted == end
