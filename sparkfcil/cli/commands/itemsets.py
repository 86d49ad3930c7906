"""List all frequent itemsets, or the maximal ones, from a lattice or from baskets."""

import argparse
from typing import TYPE_CHECKING

from sparkfcil.cli.arguments import add_output_arguments, add_threshold_arguments, whole_number
from sparkfcil.cli.groups import add_group_argument, chosen_group
from sparkfcil.cli.reading import add_reading_arguments, read_options
from sparkfcil.cli.saving import check_tables, save_tables, written_to
from sparkfcil.cli.session import Runtime
from sparkfcil.cli.text import dropped_text, facts
from sparkfcil.errors import InputError
from sparkfcil.inputs.options import flag
from sparkfcil.questions.options import KINDS, ItemsetOptions

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT|LATTICE OUTPUT [THRESHOLD] [--kind KIND] [--max-length N] [options]"
    add = parser.add_argument
    add("input", metavar="INPUT", help="the output of `sparkfcil mine`, or baskets")
    add("output", metavar="OUTPUT", help="the folder to write")
    add("--kind", choices=KINDS, default="frequent", help="default: frequent")
    add("--max-length", metavar="N", type=whole_number, help="leave out itemsets with more items")
    add_threshold_arguments(parser)
    add_group_argument(parser)
    add_reading_arguments(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    # These refuse bad arguments before Spark has started.
    names = ("kind", "min_support", "min_count", "max_length", "max_rows")
    options = ItemsetOptions(**{name: getattr(args, name) for name in names})
    read_options(args)
    spark = runtime.spark

    from sparkfcil.results.stored import open_result

    check_tables(spark, args, ["itemsets"])
    _write(spark, args, options)
    save_tables(spark, args)
    manifest = open_result(spark, args.output).manifest
    overview = {
        "Baskets": manifest["baskets"],
        "Dropped": dropped_text(manifest["dropped"]),
        "Count used": manifest["min_count"],
        f"{args.kind.capitalize()} itemsets": manifest["rows"]["itemsets"],
    }
    return f"{facts(overview)}\n\n{written_to(args)}"


def _write(spark: "SparkSession", args: argparse.Namespace, options: ItemsetOptions) -> None:
    from sparkfcil.lattice import load
    from sparkfcil.listing.routes import itemsets
    from sparkfcil.results.stored import is_result

    reading, wanted = read_options(args), vars(options) | {"output": args.output, "overwrite": args.overwrite}
    if is_result(spark, args.input):
        for name in reading.given():
            raise InputError(f"{flag(name)} applies to baskets, and {args.input} is a stored result.")
        chosen_group(load(spark, args.input), args).itemsets(**wanted)
    elif options.threshold() is None:
        raise InputError(
            f"{args.input} is not a stored lattice. To mine it, give a threshold such as --min-support 1%."
        )
    elif args.group:
        raise InputError(
            "--group applies to a lattice that was mined with --group-by. For baskets, use --where."
        )
    else:
        itemsets(args.input, spark=spark, **wanted, **vars(reading))
