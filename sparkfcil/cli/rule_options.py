"""The flags that choose rules, for `rules` and `mine`."""

import argparse

from sparkfcil.cli.arguments import whole_number
from sparkfcil.rules.options import BASES, CORRECTIONS, RANKINGS


def add_rule_arguments(parser: argparse.ArgumentParser) -> None:
    """Every default is None, which `RuleOptions.of` takes as not given."""
    add = parser.add_argument_group("rules").add_argument
    add("--min-confidence", metavar="SHARE", help="the least confidence of a rule: 0.8 or 80%%")
    add("--basis", choices=BASES, help="default: min-max, or all with a size cap or an item constraint")
    for side in ("antecedent", "consequent"):
        add(f"--max-{side}", metavar="N", type=whole_number, help=f"the most items in the {side}")
        add(f"--{side}-has", metavar="ITEM", action="append", help="an item that it must hold (repeatable)")
        add(f"--{side}-lacks", metavar="ITEM", action="append", help="an item that it must not (repeatable)")
    add("--min-lift", metavar="RATIO", help="the least lift")
    add("--min-improvement", metavar="SHARE", help="the least gain in confidence over every simpler rule")
    add(
        "--productive",
        action="store_const",
        const=True,
        help="only rules more confident than all simpler ones",
    )
    add("--p-value", action="store_const", const=True, help="add the p-value of Fisher's exact test")
    add("--significance", metavar="LEVEL", help="only rules that pass that test at this level, such as 0.05")
    add("--correction", choices=CORRECTIONS, help="of that level, for multiple tests (default: bonferroni)")
    add("--top", metavar="N", type=whole_number, help="only the best N rules")
    add("--by", choices=RANKINGS, help="what --top ranks by (default: confidence)")
