"""Sequential patterns straight from their definitions. Imports nothing from sparkfcil.

A customer is a list of visits, each a collection of items. A sequence is a tuple of sorted tuples.
A pattern's element is None for `*`, or anything with `required`, `barred` and `max_size`.
"""

FIVE_CUSTOMERS = [
    line.split()
    for line in ["C AC ACE", "AE A ACE CE", "C E E CE", "BD AE BC AE ABE F", "D DEF CEF AD BD DF"]
]


def mine(customers, min_count, *, kind="frequent", pattern=None, **constraints):
    """{sequence: freq}. `constraints` are those of `frequent`."""
    found = frequent(customers, min_count, **constraints)
    if pattern is not None:
        found = {sequence: freq for sequence, freq in found.items() if matches(sequence, pattern)}
    return of_kind(found, kind, contiguous=constraints.get("max_gap") is not None)


def frequent(customers, min_count, *, times=None, max_length=None, **gaps):
    """`times` has a list for each customer; by default visits are counted. `gaps` are those of `occurs`."""
    times = times or [range(len(visits)) for visits in customers]
    histories = [
        list(zip(at, map(set, visits), strict=True)) for at, visits in zip(times, customers, strict=True)
    ]
    items = sorted({item for visits in customers for visit in visits for item in visit})
    found, level = {}, [()]
    # Whatever the gaps, a customer who holds a sequence holds it without its last item.
    while level and sum(map(len, level[0])) != max_length:
        longer = [(*sequence, (item,)) for sequence in level for item in items]
        longer += [(*s[:-1], (*s[-1], item)) for s in level for item in items if s and item > s[-1][-1]]
        counts = {s: sum(occurs(s, history, **gaps) for history in histories) for s in longer}
        level = [sequence for sequence in longer if counts[sequence] >= min_count]
        found |= {sequence: counts[sequence] for sequence in level}
    return found


def occurs(sequence, history, *, min_gap=None, max_gap=None, max_span=None):
    """`history` is a customer's pairs of a time and a set of items."""
    reached = {(time, time) for time, visit in history if visit.issuperset(sequence[0])}
    for itemset in sequence[1:]:
        reached = {
            (first, time)
            for time, visit in history
            if visit.issuperset(itemset)
            for first, last in reached
            if time > last
            and (min_gap is None or time - last >= min_gap)
            and (max_gap is None or time - last <= max_gap)
            and (max_span is None or time - first <= max_span)
        }
    return bool(reached)


def matches(sequence, pattern):
    if not pattern:
        return not sequence
    element, rest = pattern[0], pattern[1:]
    if element is None:
        return any(matches(sequence[skipped:], rest) for skipped in range(len(sequence) + 1))
    return (
        bool(sequence)
        and set(element.required) <= set(sequence[0])
        and not set(element.barred) & set(sequence[0])
        and (element.max_size is None or len(sequence[0]) <= element.max_size)
        and matches(sequence[1:], rest)
    )


def contains(longer, shorter, contiguous=False):
    """With `contiguous`, no itemset of `longer` may be skipped between two of `shorter`."""
    if contiguous:
        runs = (longer[start : start + len(shorter)] for start in range(len(longer)))
        return any(contains(run, shorter) for run in runs)
    rest = iter(longer)
    return all(any(set(itemset) <= set(other) for other in rest) for itemset in shorter)


def of_kind(found, kind, contiguous=False):
    """The closed or the maximal sequences among `found`."""
    if kind == "frequent":
        return found
    longest_first = sorted(found, key=lambda sequence: -sum(map(len, sequence)))
    return {
        sequence: freq
        for sequence, freq in found.items()
        if not any(
            (kind == "maximal" or found[other] == freq)
            and other != sequence
            and contains(other, sequence, contiguous)
            for other in longest_first
        )
    }
