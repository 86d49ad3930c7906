"""List the itemsets and rules that are new, gone, rising or falling between two lattices."""

import argparse
from typing import Any

from sparkfcil.changes.criteria import CHANGES, ITEMSETS, RULES, SIDES, LeastChange
from sparkfcil.cli.arguments import add_output_arguments
from sparkfcil.cli.groups import add_group_argument, chosen_group
from sparkfcil.cli.rule_options import add_rule_arguments
from sparkfcil.cli.saving import check_tables, save_tables, written_to
from sparkfcil.cli.session import Runtime
from sparkfcil.cli.text import facts, itemset_text, percent, table
from sparkfcil.limits import RowLimit
from sparkfcil.rules.options import OPTION_NAMES, requested_rules

_WORDS = {ITEMSETS: ("itemsets", "support"), RULES: ("rules", "confidence")}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s OLD NEW OUTPUT [options]"
    parser.add_argument("old", metavar="OLD", help="the earlier output of `sparkfcil mine`")
    parser.add_argument("new", metavar="NEW", help="the later one")
    parser.add_argument("output", metavar="OUTPUT", help="the folder to write")
    add = parser.add_argument_group("the least rise or fall of a support or a confidence").add_argument
    add("--min-change", metavar="SHARE", help="as a difference: 0.005 or 0.5%% is half a point")
    add("--min-ratio", metavar="RATIO", help="as the greater value over the lesser, such as 1.2")
    add_group_argument(parser)
    add_rule_arguments(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    options = {name: getattr(args, name) for name in (*OPTION_NAMES, "min_change", "min_ratio", "max_rows")}
    # These refuse bad arguments before Spark has started.
    derived = requested_rules(options)
    LeastChange.of(args.min_change, args.min_ratio)
    RowLimit(args.max_rows)
    spark = runtime.spark

    from sparkfcil.changes.job import diff
    from sparkfcil.lattice import load

    lattices = [load(spark, path) for path in (args.old, args.new)]
    # One group may be compared with a lattice that was mined from its baskets alone.
    any_grouped = any(each.group_by for each in lattices)
    old, new = (chosen_group(each, args) if each.group_by or not any_grouped else each for each in lattices)
    has_rules = derived or all("rules" in each.rows for each in lattices)
    check_tables(spark, args, [ITEMSETS, RULES] if has_rules else [ITEMSETS])
    changes = diff(old, new, output=args.output, overwrite=args.overwrite, **options)
    save_tables(spark, args)
    return "\n\n".join([*_summary(changes.manifest), written_to(args)])


def _summary(manifest: dict[str, Any]) -> list[str]:
    thresholds = {side: _threshold(manifest[side]) for side in SIDES}
    overview = {
        side.title(): f"{manifest[side]['baskets']:,} baskets at {thresholds[side]}" for side in SIDES
    }
    counts = [(*(each[c] for c in CHANGES), _WORDS[kind][0]) for kind, each in manifest["changes"].items()]
    parts = [facts(overview), table([*CHANGES, ""], counts, text_columns=1)]
    parts += [_top(kind, shown) for kind, shown in manifest["top_changes"].items() if shown]
    if thresholds["old"] != thresholds["new"]:
        parts.append("The thresholds differ, so only a pattern that passes both counts as new or gone.")
    if RULES not in manifest["changes"]:
        parts.append("To compare rules too, add --min-confidence.")
    return parts


def _threshold(lattice: dict[str, Any]) -> str:
    stated = [f"support {100 * lattice['min_support']:.10g}%"] if "min_support" in lattice else []
    counts = [f"count {lattice[key]:,}" for key in ("min_count", "count_floor") if key in lattice]
    return " and ".join(stated + counts)


def _top(kind: str, shown: list[dict[str, Any]]) -> str:
    rows = [
        (
            *("-" if each[side] is None else percent(each[side]) for side in SIDES),
            each["change"],
            " -> ".join(itemset_text(**itemset) for itemset in each["itemsets"])
            + (f"  in {each['group']}" if each["group"] else ""),
        )
        for each in shown
    ]
    name, measure = _WORDS[kind]
    return table([*SIDES, "", f"{name} whose {measure} changed most"], rows, text_columns=2)
