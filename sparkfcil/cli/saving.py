"""`--save-table`, and the line that says where a command's result went."""

import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def check_tables(spark: "SparkSession", args: argparse.Namespace, names: Iterable[str]) -> None:
    """Refuse before the work what could not be saved after it."""
    from sparkfcil.results import catalog

    if args.save_table:
        catalog.check_tables(spark, args.save_table, names, overwrite=args.overwrite)


def save_tables(spark: "SparkSession", args: argparse.Namespace) -> None:
    """Copy every table of the result that was just published."""
    from sparkfcil.results import catalog
    from sparkfcil.results.stored import open_result

    if args.save_table:
        stored = open_result(spark, args.output)
        frames = {name: stored.table(name) for name in stored.manifest["rows"]}
        catalog.save_tables(frames, args.save_table, overwrite=args.overwrite, format=args.table_format)


def written_to(args: argparse.Namespace) -> str:
    tables = f", and to the tables {args.save_table}_*" if args.save_table else ""
    return f"Written to {args.output}{tables}"
