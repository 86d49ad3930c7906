"""Answer a query for rules or sequences. Without one, open a prompt."""

import argparse
import signal
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sparkfcil.cli.arguments import add_output_arguments, whole_number
from sparkfcil.cli.groups import add_group_argument
from sparkfcil.cli.reading import add_reading_arguments
from sparkfcil.cli.saving import check_tables, save_tables, written_to
from sparkfcil.cli.sequence_options import add_sequence_arguments
from sparkfcil.cli.sequence_reading import add_sequence_columns
from sparkfcil.cli.session import Runtime
from sparkfcil.cli.text import rules_table, sequences_table
from sparkfcil.errors import InputError
from sparkfcil.limits import RowLimit

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from sparkfcil.queries.answer import Answer
    from sparkfcil.queries.parsing import Query

ROWS_SHOWN, MOST_SHOWN = 20, 100_000


class _TextOrPrompt(argparse.Action):
    def __call__(self, parser: Any, namespace: argparse.Namespace, text: Any, option: Any = None) -> None:
        namespace.text = text
        if text is None:
            from sparkfcil.cli.prompt import is_typed

            # The live line of progress would overwrite the line being typed.
            namespace.quiet = namespace.quiet or is_typed() or None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s ['MINING ...'] [--output OUTPUT] [options]"
    add = parser.add_argument
    add(
        "text",
        metavar="QUERY",
        nargs="?",
        action=_TextOrPrompt,
        help="default: read queries from standard input",
    )
    add("--output", metavar="OUTPUT", help="publish the whole answer to this folder")
    add(
        "--show",
        metavar="N",
        type=whole_number,
        default=ROWS_SHOWN,
        help=f"rows to print (default: {ROWS_SHOWN})",
    )
    add_sequence_arguments(parser)
    parser.set_defaults(kind=None)  # so that a query for rules can tell whether it was given
    add_group_argument(parser)
    add_reading_arguments(parser)
    add_sequence_columns(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    from sparkfcil.queries.parsing import RuleQuery, parse
    from sparkfcil.queries.settings import NAMES, Settings

    # These refuse bad arguments before Spark has started.
    options = _checked({name: getattr(args, name) for name in NAMES}, args)
    asked = None if args.text is None else parse(args.text)
    if asked:
        Settings(**options).refuse_unused_by(asked)
    spark = runtime.spark

    from sparkfcil.cli.prompt import Prompt
    from sparkfcil.queries.answering import Queries

    with Queries(spark, max_rows=args.max_rows, **options) as queries:

        def answered(asked: "Query") -> str:
            noun = "rules" if isinstance(asked, RuleQuery) else "sequences"
            check_tables(spark, args, [noun])
            answer = queries.answer(asked, output=args.output, overwrite=args.overwrite)
            try:
                save_tables(spark, args)
                return _answer_text(answer, noun, args)
            finally:
                if answer.release:
                    answer.release()

        if asked:
            return answered(asked)
        Prompt(answered, reload=queries.close, cancel=lambda: _cancel_jobs(spark)).run()
        return ""


def _cancel_jobs(spark: "SparkSession") -> None:
    from sparkfcil.executors import is_remote

    if is_remote(spark):
        spark.interruptAll()
    else:
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)  # PySpark's handler cancels them, in every release


def _checked(options: dict[str, Any], args: argparse.Namespace) -> dict[str, Any]:
    RowLimit(args.max_rows)
    if not 0 <= args.show <= MOST_SHOWN:
        raise InputError(f"--show takes a number from 0 to {MOST_SHOWN:,}. For more rows use --output.")
    if args.output is not None and args.text is None:
        raise InputError("--output takes the answer to one query. Give that query as an argument.")
    if args.save_table and args.output is None:
        raise InputError("--save-table copies a published answer. Add --output.")
    if args.group and len(dict(args.group)) < len(args.group):
        raise InputError("--group names a column twice. It chooses one group.")
    return options | {"group": dict(args.group) if args.group else None}


def _answer_text(answer: "Answer", noun: str, args: argparse.Namespace) -> str:
    whole, parts = "baskets" if noun == "rules" else "customers", []
    if rows := answer.leading(args.show):
        parts.append(rules_table(rows) if noun == "rules" else sequences_table(rows))
    found = f"{answer.rows:,} {noun[:-1] if answer.rows == 1 else noun}" if answer.rows else f"No {noun}"
    lines = [f"{found} in at least {answer.min_count:,} of {answer.total:,} {whole}."]
    if answer.remark:
        lines.append(answer.remark)
    if left_out := answer.rows - len(rows):
        order = "" if answer.is_ranked else " There are too many to rank."
        remedy = "" if args.output else " For more use --show N, or --output."
        lines.append(f"{left_out:,} not shown.{order}{remedy}")
    if args.output:
        lines.append(written_to(args))
    return "\n\n".join([*parts, "\n".join(lines)])
