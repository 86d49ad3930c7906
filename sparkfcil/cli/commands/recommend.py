"""Recommend for each basket the best items that it lacks, each with the rule behind it."""

import argparse

from sparkfcil.cli.arguments import add_output_arguments, whole_number
from sparkfcil.cli.reading import add_reading_arguments, read_options
from sparkfcil.cli.saving import check_tables, save_tables, written_to
from sparkfcil.cli.session import Runtime
from sparkfcil.questions.options import SCORES, TOP, RecommendOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s RULES INPUT OUTPUT [--top N] [options]"
    add = parser.add_argument
    add("rules", metavar="RULES", help="a result that holds rules")
    add("input", metavar="INPUT", help="the baskets: a file, a folder, a glob or a table")
    add("output", metavar="OUTPUT", help="the folder to write")
    add("--top", metavar="N", type=whole_number, default=TOP, help=f"items for each basket (default: {TOP})")
    add("--score", choices=SCORES, default="confidence", help="what ranks the rules (default: confidence)")
    add(
        "--group-by",
        action="append",
        metavar="COL",
        help="the baskets' group column, if the rules call it otherwise (repeatable)",
    )
    add_reading_arguments(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    # These refuse bad arguments before Spark has started.
    options = vars(RecommendOptions(top=args.top, score=args.score, max_rows=args.max_rows))
    reading = vars(read_options(args))
    spark = runtime.spark

    from sparkfcil.questions.recommending import NAME, recommend
    from sparkfcil.results.stored import open_result

    check_tables(spark, args, [NAME])
    recommend(
        args.rules,
        args.input,
        group_by=args.group_by,
        output=args.output,
        overwrite=args.overwrite,
        spark=spark,
        **options,
        **reading,
    )
    save_tables(spark, args)
    rows = open_result(spark, args.output).manifest["rows"][NAME]
    hint = (
        ""
        if rows
        else "\nNo rule offers any basket an item. Check that both spell their items and groups alike."
    )
    return f"Recommendations  {rows:,}{hint}\n\n{written_to(args)}"
