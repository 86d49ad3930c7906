"""From the visits where one itemset lies to those where the next can lie, or the one before."""

from sparkfcil.kernels.jit import step
from sparkfcil.kernels.lattice.stack import Record
from sparkfcil.kernels.sequences.stack import UNLIMITED, Search
from sparkfcil.kernels.words import highest_bit, lowest_bit

FORWARD, BACKWARD = 1, -1


@step
def width_of(visits: int) -> int:
    return (visits + 63) >> 6


@step
def visit_count(s: Search, row: Record) -> int:
    return s.customers.starts[row.customer + 1] - s.customers.starts[row.customer]


@step
def above_first(s: Search, source: int, target: int, width: int) -> None:
    """Clear everything up to and including the first set bit, and set the rest."""
    passed = 0
    for word in range(width):
        bits = s.words[source + word]
        s.words[target + word] = passed | (bits ^ -bits)
        passed |= -(bits != 0)


@step
def next_set(s: Search, source: int, visit: int, visits: int, direction: int) -> int:
    """The nearest set bit from `visit` on. Without one, the first position outside the visits."""
    while 0 <= visit < visits:
        bits, base = s.words[source + (visit >> 6)], visit & -64
        if direction == FORWARD:
            bits &= -1 << (visit & 63)
            if bits:
                return base + lowest_bit(bits)
            visit = base + 64
        else:
            bits &= ~(-2 << (visit & 63))
            if bits:
                return base + highest_bit(bits)
            visit = base - 1
    return min(visit, visits)


@step
def windows(s: Search, row: Record, source: tuple[int, int], target: tuple[int, int], direction: int) -> None:
    """Set the visits that the gaps and the span allow beyond any set bit.

    `source` and `target` each give a bit string, and a list with the visit from which each bit's span runs.
    Those origins never fall as the visits rise, so the nearest bit that is far enough is always the best.
    """
    state, times = s.state[0], s.customers.times
    first, visits = s.customers.starts[row.customer], visit_count(s, row)
    for word in range(row.width):
        s.words[target[0] + word] = 0
    best, coming = -1, next_set(s, source[0], 0 if direction == FORWARD else visits - 1, visits, direction)
    visit = coming + direction
    while 0 <= visit < visits:
        time = times[first + visit]
        while (visit - coming) * direction > 0 and abs(time - times[first + coming]) >= state.min_gap:
            best, coming = coming, next_set(s, source[0], coming + direction, visits, direction)
        is_allowed = best >= 0 and abs(time - times[first + best]) <= state.max_gap
        if is_allowed and state.max_span != UNLIMITED:
            origin = s.ints[source[1] + best]
            s.ints[target[1] + visit] = origin
            is_allowed = abs(time - times[first + origin]) <= state.max_span
        if is_allowed:
            s.words[target[0] + (visit >> 6)] |= 1 << (visit & 63)
        elif (coming - visit) * direction > 0:
            visit = coming
        visit += direction
        state.work += 3
