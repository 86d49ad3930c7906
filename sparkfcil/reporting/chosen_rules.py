"""Choosing a report's rules in Spark: the best of finished ones, or derived from the top of the lattice."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparkfcil.errors import InputError
from sparkfcil.limits import MAX_ROWS
from sparkfcil.reporting.excerpt import Rule, RuleChoice
from sparkfcil.reporting.fetching import Decoder, brief, fetched
from sparkfcil.rules.delivery import delivery
from sparkfcil.rules.derivation import COUNTS, SIDES, Derivation
from sparkfcil.rules.job import RulesJob
from sparkfcil.rules.options import RuleOptions
from sparkfcil.rules.spreadsheet import ranked

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice

# The baskets that a rule has beyond chance. Lift alone favours flukes, and confidence the best sellers.
RANKING = "leverage"
# Rules are sought among this many of the most frequent closed itemsets, then the next number, then all.
POOLS = (100_000, 1_000_000)
# A pool with this share of the rules that a report has room for is enough.
ENOUGH = 0.2

FOREIGN = "These rules are not from this lattice. Derive them from it again, or leave out --rules."


def best_of(
    rules: DataFrame,
    lattice: "Lattice",
    decoder: Decoder,
    count: int,
    *,
    parameters: dict[str, Any] | None = None,
    total: int | None = None,
) -> RuleChoice:
    """Rules that `--top` chose keep their ranking."""
    by = parameters["by"] if parameters and parameters.get("top") else RANKING
    if lacking := [name for name in (*SIDES, *COUNTS, "support", by) if name not in rules.columns]:
        raise InputError(f"The rules lack the column {lacking[0]}. Give rules that sparkfcil derived.")
    rows = fetched(ranked(rules, by).limit(count + 1).select(*map(brief, SIDES), *COUNTS, "support"))
    try:
        best = [Rule(decoder.itemset(row[0]), decoder.itemset(row[1]), *row[2:5]) for row in rows]
    except KeyError:
        raise InputError(FOREIGN) from None
    freq = decoder.vocabulary.freq
    for rule, row in zip(best, rows, strict=True):
        sides = (rule.antecedent, rule.antecedent_freq), (rule.consequent, rule.consequent_freq)
        if round(rule.freq / row.support) != lattice.baskets or any(
            side.length == 1 and freq[side.items[0]] != its_freq for side, its_freq in sides
        ):
            raise InputError(FOREIGN)
    return RuleChoice(best[:count], by, parameters, total if len(best) > count else len(best))


def derived(
    lattice: "Lattice",
    options: RuleOptions,
    decoder: Decoder,
    count: int,
    *,
    max_rows: int = MAX_ROWS,
    pools: tuple[int, ...] = POOLS,
) -> RuleChoice:
    """The search stops at the first pool that has enough rules."""
    vocabulary, parameters = decoder.vocabulary, options.describe()
    wanted = replace(
        options, top=min(options.top or count + 1, count + 1), by=options.by if options.top else RANKING
    )
    derivation = Derivation.of(wanted, vocabulary, lattice.baskets, max(max_rows, MAX_ROWS))

    def best(source: Any, rows: dict[str, int]) -> RuleChoice:
        job = RulesJob.of(delivery(lattice.spark, source, vocabulary, rows), derivation)
        return best_of(job.dataframe(), lattice, decoder, count, parameters=parameters)

    # What these two options keep depends on all the other rules.
    for size in () if options.top or options.needs_test_count else pools:
        if size >= lattice.rows["closed_itemsets"]:
            break
        least_freq = _freq_at(lattice, size + 1) + 1
        share = size / lattice.rows["closed_itemsets"]
        with _top_of(lattice, least_freq) as tables:
            # These sizes only set the number of tasks, so an estimate saves counting.
            choice = best(tables, {name: int(rows * share) for name, rows in lattice.rows.items()})
        if len(choice.rules) >= ENOUGH * count:
            return replace(choice, total=None, least_freq=least_freq)
    return best(lattice.kept or lattice.table, lattice.rows)


def _freq_at(lattice: "Lattice", rank: int) -> int:
    highest = lattice.closed_itemsets.select("freq").orderBy(F.desc("freq")).limit(rank)
    return fetched(highest.agg(F.min("freq")))[0][0]


@contextmanager
def _top_of(lattice: "Lattice", least_freq: int) -> Iterator[Callable[[str], DataFrame]]:
    """The tables as mining at that count would give them."""
    # Once persisted it names no input files, which tasks in local mode would read whole in its place.
    closed = (
        lattice.closed_itemsets.where(F.col("freq") >= least_freq).select("id", "freq", "items").persist()
    )
    tables = {
        "closed_itemsets": closed,
        "generators": lattice.generators.where(F.col("freq") >= least_freq),
        "edges": lattice.edges.join(F.broadcast(closed.select(F.col("id").alias("dst"))), "dst", "left_semi"),
    }
    try:
        yield tables.__getitem__
    finally:
        closed.unpersist()
