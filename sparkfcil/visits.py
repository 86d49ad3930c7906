"""A block of customers' visits: what the sequence readers give and the sequence encoder takes."""

from dataclasses import dataclass

import numpy as np

from sparkfcil.baskets import BasketBlock


@dataclass(frozen=True)
class VisitBlock:
    """Customer i has the visits `starts[i]:starts[i + 1]`, in order of time, and is in no other block.

    A customer may have no visit. A visit may be empty, repeat a code or hold -1, as any basket may.
    """

    visits: BasketBlock
    starts: np.ndarray  # int64, from 0
    times: np.ndarray  # int64, one for each visit, in the clock's ticks, strictly rising within a customer

    def __len__(self) -> int:
        return len(self.starts) - 1


def counted_visits(visits: BasketBlock, starts: np.ndarray) -> VisitBlock:
    """For input without times: a visit's time is its position among its customer's visits."""
    return VisitBlock(visits, starts, np.arange(len(visits)) - np.repeat(starts[:-1], np.diff(starts)))
