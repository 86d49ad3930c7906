"""Mine the closed itemsets, their generators and the edges between them."""

import argparse
from typing import TYPE_CHECKING

from sparkfcil.cli.arguments import add_output_arguments, add_threshold_arguments
from sparkfcil.cli.groups import add_grouping_arguments, group_facts, largest_groups
from sparkfcil.cli.reading import add_reading_arguments, read_options
from sparkfcil.cli.rule_options import add_rule_arguments
from sparkfcil.cli.saving import check_tables, save_tables, written_to
from sparkfcil.cli.session import Runtime
from sparkfcil.cli.text import count_text, dropped_text, facts, itemset_text, percent, table
from sparkfcil.limits import RowLimit
from sparkfcil.miner.warmup import compile_in_background
from sparkfcil.rules.options import OPTION_NAMES, requested_rules
from sparkfcil.thresholds import Threshold

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT OUTPUT (--min-support SHARE | --min-count N) [options]"
    parser.add_argument("input", metavar="INPUT", help="a file, a folder, a glob or a table")
    parser.add_argument("output", metavar="OUTPUT", help="the folder to write")
    add_threshold_arguments(parser)
    add_grouping_arguments(parser)
    add_reading_arguments(parser)
    add_rule_arguments(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    # These refuse bad arguments before Spark has started.
    Threshold.of(args.min_support, args.min_count).floored(args.count_floor, bool(args.group_by))
    RowLimit(args.max_rows)
    reading = vars(read_options(args))
    names = ["closed_itemsets", "generators", "edges", "items"]
    names += ["groups"] * bool(args.group_by) + ["rules"] * bool(requested_rules(vars(args)))
    compile_in_background()
    spark = runtime.spark

    from sparkfcil.lattice import mine

    check_tables(spark, args, names)
    lattice = mine(
        args.input,
        min_support=args.min_support,
        min_count=args.min_count,
        group_by=args.group_by,
        count_floor=args.count_floor,
        output=args.output,
        overwrite=args.overwrite,
        max_rows=args.max_rows,
        spark=spark,
        **reading,
        **{name: getattr(args, name) for name in OPTION_NAMES},
    )
    save_tables(spark, args)
    return summary(lattice, args)


def summary(lattice: "Lattice", args: argparse.Namespace) -> str:
    manifest, baskets, count = lattice.manifest, lattice.baskets, lattice.min_count
    used = count_text(count, baskets)
    overview = {
        "Baskets": baskets,
        "First basket": itemset_text(**manifest["first_basket"]),
        "Dropped": dropped_text(manifest["dropped"]),
        **(group_facts(lattice) if lattice.group_by else {"Count used": used}),
        "Frequent items": lattice.rows["items"],
        "Closed itemsets": lattice.rows["closed_itemsets"],
        "Generators": lattice.rows["generators"],
        "Edges": lattice.rows["edges"],
    }
    if "rules" in lattice.rows:
        overview["Rules"] = f"{lattice.rows['rules']:,} ({manifest['rule_parameters']['basis']})"
    parts = [facts(overview)]
    if lattice.group_by:
        parts.append(largest_groups(lattice))
    elif not lattice.rows["items"]:
        best = manifest["best_item_freq"]
        parts.append(f"No item is frequent: the best reaches {best:,} of {baskets:,}. Lower the threshold.")
    elif top := manifest["top_itemsets"]:
        rows = [(s["freq"], percent(s["freq"] / baskets), itemset_text(s["items"], s["length"])) for s in top]
        parts.append(table(["freq", "support", "most frequent closed itemsets"], rows, text_columns=1))
    return "\n\n".join([*parts, written_to(args)])
