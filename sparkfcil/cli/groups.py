"""`--group-by`, which mines a lattice for each group, and `--group`, which chooses one of them."""

import argparse
from typing import TYPE_CHECKING

from sparkfcil.cli.arguments import whole_number
from sparkfcil.cli.text import table
from sparkfcil.errors import InputError
from sparkfcil.thresholds import COUNT_FLOOR

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice

GROUPS_SHOWN = 5


def add_grouping_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("groups").add_argument
    add("--group-by", action="append", metavar="COL", help="mine a lattice for each value (repeatable)")
    add(
        "--count-floor",
        metavar="N",
        type=whole_number,
        help=f"the least count that --min-support comes to in a group (default: {COUNT_FLOOR})",
    )


def add_group_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--group",
        action="append",
        metavar="COL=VALUE",
        type=_pair,
        help="use one group of a lattice that was mined with --group-by (once for each column)",
    )


def chosen_group(lattice: "Lattice", args: argparse.Namespace) -> "Lattice":
    """Without --group, the lattice itself, which may have groups."""
    if not args.group:
        return lattice
    if len(dict(args.group)) < len(args.group):
        raise InputError("--group names a column twice. It chooses one group.")
    return lattice.group(**dict(args.group))


def group_facts(lattice: "Lattice") -> dict[str, str]:
    """For the summary of a grouped lattice."""
    from pyspark.sql import functions as F

    most, barren = lattice.groups.agg(F.max("min_count"), F.count_if(F.col("frequent_items") == 0)).collect()[
        0
    ]
    least, floored = lattice.min_count, lattice.manifest["floored_groups"]
    return {
        "Groups": f"{lattice.rows['groups']:,}"
        + (f" ({barren:,} without a frequent item)" if barren else ""),
        "Count used": (f"{least:,} to {most:,}" if least < most else f"{least:,}")
        + (f" (--count-floor raised it in {floored:,} of the groups)" if floored else ""),
    }


def largest_groups(lattice: "Lattice") -> str:
    from pyspark.sql import functions as F

    from sparkfcil.groups.columns import group_text
    from sparkfcil.questions.columns import column_named

    largest = lattice.groups.orderBy(F.desc("baskets"), *map(column_named, lattice.group_by))
    rows = [
        (
            *(group[name] for name in ("baskets", "min_count", "closed_itemsets")),
            group_text({name: group[name] for name in lattice.group_by}),
        )
        for group in largest.take(GROUPS_SHOWN)
    ]
    return table(["baskets", "count", "closed itemsets", "largest groups"], rows, text_columns=1)


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"takes COL=VALUE, not {text!r}")
    return name, value
