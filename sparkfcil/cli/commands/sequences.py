"""Mine the sequences of itemsets that many customers go through."""

import argparse
from typing import TYPE_CHECKING

from sparkfcil.cli.arguments import add_output_arguments, add_threshold_arguments
from sparkfcil.cli.saving import check_tables, save_tables, written_to
from sparkfcil.cli.sequence_options import SEQUENCE_ARGUMENTS, add_sequence_arguments
from sparkfcil.cli.sequence_reading import add_sequence_reading_arguments, sequence_read_options
from sparkfcil.cli.session import Runtime
from sparkfcil.cli.text import count_text, dropped_text, facts, sequences_table
from sparkfcil.sequences.options import SequenceOptions

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

SHOWN, ITEMSETS_SHOWN = 10, 8
# Reading more rows back for the summary would take longer than mining them.
MOST_READ_BACK = 500_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT OUTPUT (--min-support SHARE | --min-count N) [options]"
    parser.add_argument("input", metavar="INPUT", help="a file, a folder, a glob or a table")
    parser.add_argument("output", metavar="OUTPUT", help="the folder to write")
    add_threshold_arguments(parser)
    for action in parser._actions:
        action.help = action.help and action.help.replace("baskets", "customers")
    add_sequence_arguments(parser)
    add_sequence_reading_arguments(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    # These refuse bad arguments before Spark has started.
    names = (*SEQUENCE_ARGUMENTS, "min_support", "min_count", "max_rows")
    options = SequenceOptions(**{name: getattr(args, name) for name in names})
    reading = sequence_read_options(args)
    spark = runtime.spark

    from sparkfcil.results.stored import open_result
    from sparkfcil.sequences.mining import mine_sequences

    check_tables(spark, args, ["sequences"])
    found = mine_sequences(
        args.input,
        output=args.output,
        overwrite=args.overwrite,
        spark=spark,
        **vars(options),
        **vars(reading),
    )
    save_tables(spark, args)
    manifest = open_result(spark, args.output).manifest
    customers, count, rows = manifest["customers"], manifest["min_count"], manifest["rows"]["sequences"]
    overview = {
        "Customers": customers,
        "Visits": manifest["visits"],
        "Dropped": dropped_text(manifest["dropped"]),
        "Count used": count_text(count, customers),
        f"{args.kind.capitalize()} sequences": rows,
    }
    parts = [facts(overview)]
    if not rows:
        parts.append("No item is frequent. Lower the threshold.")
    elif rows <= MOST_READ_BACK:
        parts.append(_most_frequent(found))
    return "\n\n".join([*parts, written_to(args)])


def _most_frequent(found: "DataFrame") -> str:
    """Sequences of one itemset say nothing of order, so they come last."""
    from pyspark.sql import functions as F

    top = found.orderBy(F.size("sequence") == 1, F.desc("freq"), "sequence").limit(SHOWN).collect()
    return sequences_table([row.asDict() for row in top], most_itemsets=ITEMSETS_SHOWN)
