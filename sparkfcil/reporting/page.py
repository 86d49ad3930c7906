"""`sparkfcil.report`: from a lattice to the file of its report."""

from typing import TYPE_CHECKING, Any

import numpy as np
from pyspark.sql import DataFrame

from sparkfcil.errors import InputError
from sparkfcil.groups.choosing import tables_of
from sparkfcil.limits import MAX_ROWS, RowLimit
from sparkfcil.pipeline.coded import vocabulary_of
from sparkfcil.pipeline.stages import Stages
from sparkfcil.redaction import redacted
from sparkfcil.reporting.chosen_nodes import spread_of, top_nodes
from sparkfcil.reporting.chosen_rules import FOREIGN, best_of, derived
from sparkfcil.reporting.document import Contents, document
from sparkfcil.reporting.excerpt import MOST_NODES, MOST_RULES, TOP, Excerpt, Item, RuleChoice, codes_in
from sparkfcil.reporting.fetching import Decoder
from sparkfcil.reporting.options import PAGE_ENDINGS, TITLE, USUAL_RULES, asked_rules, ending_of
from sparkfcil.reporting.wording import distinct_names
from sparkfcil.results.single_file import SingleFile
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.rules.job import RULES
from sparkfcil.rules.options import RuleOptions

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice

# Rules to derive, finished ones, or None for the lattice's own or the usual ones.
WantedRules = RuleOptions | DataFrame | AnyPath | None


def report(
    lattice: "Lattice",
    path: AnyPath,
    *,
    rules: DataFrame | AnyPath | None = None,
    title: str = TITLE,
    overwrite: bool = False,
    max_rows: int = MAX_ROWS,
    **options: Any,
) -> Contents:
    """Write one HTML file that works offline, and say how much it holds. See docs/report.md.

    The rules are `rules`, a DataFrame or a stored result; or those that `options` of docs/rules.md ask for;
    or those that were mined with the lattice; or else a usual choice.
    """
    ending_of(path, PAGE_ENDINGS)
    lattice.require_ungrouped("a report")
    asked = asked_rules(options, has_rules=rules is not None)
    stored_rules = [] if rules is None or isinstance(rules, DataFrame) else [rules]
    file = SingleFile(lattice.spark, path, overwrite=overwrite, apart_from=[*lattice.inputs, *stored_rules])
    excerpt = excerpt_of(lattice, asked if rules is None else rules, RowLimit(max_rows).max_rows)
    page, contents = document(excerpt, title)
    file.write(page)
    return contents


def excerpt_of(lattice: "Lattice", rules: WantedRules, max_rows: int) -> Excerpt:
    vocabulary, stages = vocabulary_of(lattice), Stages()
    decoder = Decoder(vocabulary)
    with stages.stage("rules", "Choosing rules"):
        choice = _rules(lattice, rules, decoder, max_rows)
    with stages.stage("itemsets", "Choosing itemsets"):
        spread = spread_of(lattice, int(vocabulary.freq.max(initial=0)))
        nodes = top_nodes(lattice, spread, decoder, MOST_NODES)
    top_items = np.argsort(-vocabulary.freq, kind="stable")[:TOP].tolist()
    codes = codes_in(nodes, choice.rules, top_items)
    places = np.array(codes, np.int64)
    labels = vocabulary.labels.take(places).to_pylist()
    names = labels if vocabulary.names is None else vocabulary.names.take(places).to_pylist()
    items = map(Item, distinct_names(names, labels), vocabulary.freq[places].tolist())
    return Excerpt(
        baskets=lattice.baskets,
        min_count=lattice.min_count,
        rows=lattice.rows,
        dropped=lattice.manifest.get("dropped", {}),
        group=lattice.manifest.get("group", {}),
        spread=spread,
        nodes=nodes,
        choice=choice,
        top_items=top_items,
        items=dict(zip(codes, items, strict=True)),
    )


def _rules(lattice: "Lattice", rules: WantedRules, decoder: Decoder, max_rows: int) -> RuleChoice:
    if isinstance(rules, DataFrame):
        return best_of(rules, lattice, decoder, MOST_RULES)
    if isinstance(rules, RuleOptions) or (rules is None and RULES not in lattice.rows):
        return derived(lattice, rules or USUAL_RULES, decoder, MOST_RULES, max_rows=max_rows)
    if rules is None:
        manifest, table = lattice.manifest, lattice.table
    else:
        stored = open_result(lattice.spark, rules)
        manifest, table = stored.manifest, stored.table
        if RULES not in manifest["rows"]:
            raise InputError(f"{redacted(stored.path)} holds no rules. Name the output of `sparkfcil rules`.")
    total = manifest["rows"][RULES]
    if manifest.get("group_by"):
        group = lattice.manifest.get("group", {})
        if [*group] != manifest["group_by"]:
            raise InputError(FOREIGN)
        table, total = tables_of(table, group), None
    elif manifest.get("baskets", lattice.baskets) != lattice.baskets:
        raise InputError(FOREIGN)
    parameters = manifest.get("rule_parameters")
    return best_of(table(RULES), lattice, decoder, MOST_RULES, parameters=parameters, total=total)
