"""Derive association rules from a stored lattice."""

import argparse
from typing import TYPE_CHECKING

from sparkfcil.cli.arguments import add_output_arguments
from sparkfcil.cli.groups import add_group_argument, chosen_group
from sparkfcil.cli.rule_options import add_rule_arguments
from sparkfcil.cli.saving import check_tables, save_tables, written_to
from sparkfcil.cli.session import Runtime
from sparkfcil.cli.text import facts, itemset_text, percent, table
from sparkfcil.limits import RowLimit
from sparkfcil.rules.options import OPTION_NAMES, RuleOptions

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

RULES_SHOWN = 10
# Finding the best of more would take longer than deriving them did.
MOST_RANKED = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s LATTICE OUTPUT --min-confidence SHARE [options]"
    parser.add_argument("lattice", metavar="LATTICE", help="the output of `sparkfcil mine`")
    parser.add_argument("output", metavar="OUTPUT", help="the folder to write")
    add_group_argument(parser)
    add_rule_arguments(parser)
    add_output_arguments(parser)
    parser.add_argument("--csv", metavar="FILE.csv", help="also export the rules for a spreadsheet")


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    given = {name: getattr(args, name) for name in OPTION_NAMES}
    # These refuse bad arguments before Spark has started.
    options = RuleOptions.of(**given)
    RowLimit(args.max_rows)
    spark = runtime.spark

    from sparkfcil.lattice import load
    from sparkfcil.results.stored import open_result

    lattice = chosen_group(load(spark, args.lattice), args)
    check_tables(spark, args, ["rules"])
    rules = lattice.rules(
        output=args.output, csv=args.csv, overwrite=args.overwrite, max_rows=args.max_rows, **given
    )
    save_tables(spark, args)
    manifest = open_result(spark, args.output).manifest
    count, tests = manifest["rows"]["rules"], manifest["rule_parameters"].get("tests")
    overview = {
        "Baskets": lattice.baskets,
        "Groups": lattice.rows.get("groups"),
        "Basis": options.basis,
        "Rules": count,
    }
    parts = [facts(overview | ({"Tests corrected for": tests} if tests else {}))]
    if not count:
        parts.append(
            "No rule passes. Lower --min-confidence, relax a filter, or mine with a lower threshold."
        )
    elif count <= MOST_RANKED:
        parts.append(_best_rules(rules, options.by))
    return "\n\n".join([*parts, written_to(args) + (f"\nExported to {args.csv}" if args.csv else "")])


def _best_rules(rules: "DataFrame", by: str) -> str:
    from sparkfcil.groups.columns import group_text
    from sparkfcil.rules.spreadsheet import group_columns, ranked

    groups = group_columns(rules)
    sides = [side + "_names" * ("antecedent_names" in rules.columns) for side in ("antecedent", "consequent")]
    rows = [
        (
            rule.freq,
            percent(rule.confidence),
            f"{rule.lift:.2f}",
            *([group_text({name: rule[name] for name in groups})] if groups else []),
            " -> ".join(itemset_text(rule[s]) for s in sides),
        )
        for rule in ranked(rules, by).take(RULES_SHOWN)
    ]
    texts = ["group"] * bool(groups) + [f"best rules by {by}"]
    return table(["freq", "confidence", "lift", *texts], rows, text_columns=len(texts))
