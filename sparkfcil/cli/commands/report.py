"""Write one HTML file that shows a lattice and its rules, and works offline."""

import argparse

from sparkfcil.cli.arguments import whole_number
from sparkfcil.cli.groups import add_group_argument, chosen_group
from sparkfcil.cli.rule_options import add_rule_arguments
from sparkfcil.cli.session import Runtime
from sparkfcil.cli.text import facts
from sparkfcil.limits import MAX_ROWS
from sparkfcil.reporting.options import LEAST_CONFIDENCE, PAGE_ENDINGS, TITLE, asked_rules, ending_of
from sparkfcil.rules.options import OPTION_NAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s LATTICE FILE.html [options]"
    parser.epilog = (
        "Without --rules or a rule option, the report shows the lattice's own rules, or else those of "
        f"--min-confidence {LEAST_CONFIDENCE} --basis reduced --productive."
    )
    add = parser.add_argument
    add("lattice", metavar="LATTICE", help="the output of `sparkfcil mine`")
    add("file", metavar="FILE.html", help="the file to write")
    add("--title", metavar="TEXT", default=TITLE, help=f"the page's heading (default: {TITLE})")
    add("--rules", metavar="RESULT", help="show these rules: the output of `sparkfcil rules`")
    add("--overwrite", action=argparse.BooleanOptionalAction, default=False, help="replace an earlier file")
    add(
        "--max-rows",
        metavar="N",
        type=whole_number,
        default=MAX_ROWS,
        help=f"look through up to N rules, if that is above {MAX_ROWS:,}",
    )
    add_group_argument(parser)
    add_rule_arguments(parser)


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    given = {name: getattr(args, name) for name in OPTION_NAMES}
    # These refuse bad arguments before Spark has started.
    ending_of(args.file, PAGE_ENDINGS)
    asked_rules(given, has_rules=args.rules is not None)
    spark = runtime.spark

    from sparkfcil.lattice import load
    from sparkfcil.reporting.page import report

    lattice = chosen_group(load(spark, args.lattice), args)
    contents = report(
        lattice,
        args.file,
        rules=args.rules,
        title=args.title,
        overwrite=args.overwrite,
        max_rows=args.max_rows,
        **given,
    )
    overview = {
        "Closed itemsets shown": f"{contents.closed_itemsets:,} of {lattice.rows['closed_itemsets']:,}",
        "Rules shown": f"{contents.rules:,}" + ("" if contents.has_all_rules else " (others are left out)"),
        "Size": f"{contents.size / 1e6:.1f} MB",
    }
    return f"{facts(overview)}\n\nWritten to {args.file}"
