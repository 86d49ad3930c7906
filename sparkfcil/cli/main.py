"""The entry point of the `sparkfcil` command and of the spark-submit jobs."""

import signal
import sys
import traceback
from collections.abc import Sequence

from sparkfcil import __version__
from sparkfcil.cli.arguments import Parser, add_running_arguments
from sparkfcil.cli.commands import (
    bundle,
    diff,
    graph,
    itemsets,
    mine,
    profile,
    query,
    recommend,
    report,
    rules,
    sequences,
    support,
)
from sparkfcil.cli.config import parse_with_config
from sparkfcil.cli.progress import showing_progress
from sparkfcil.cli.session import Runtime
from sparkfcil.cli.text import cause_of, printable
from sparkfcil.errors import SparkfcilError
from sparkfcil.redaction import redacted

# Each has a docstring, `add_arguments(parser)`, and `run(args, runtime)`, which returns the text to print.
COMMANDS = {
    "profile": profile,
    "mine": mine,
    "rules": rules,
    "itemsets": itemsets,
    "support": support,
    "recommend": recommend,
    "sequences": sequences,
    "query": query,
    "diff": diff,
    "report": report,
    "graph": graph,
    "bundle": bundle,
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    verbose = "--verbose" in arguments
    # A scheduler ends a job with SIGTERM, which deserves the same cleaning up as Ctrl-C.
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        parser, command_parsers = _parsers()
        if not arguments or arguments[0] not in COMMANDS:
            parser.parse_args(arguments or ["--help"])
        args = parse_with_config(command_parsers[arguments[0]], arguments[1:])
        verbose = args.verbose
        with Runtime(args) as runtime, showing_progress(runtime, quiet=args.quiet):
            text = COMMANDS[arguments[0]].run(args, runtime)
        print(printable(text))
        return 0
    except SparkfcilError as error:
        return _fail(str(error), error.exit_status)
    except KeyboardInterrupt:
        return _fail("Stopped.", 1)
    except Exception as error:
        if verbose:
            return _fail(traceback.format_exc(), 1)
        return _fail(f"{cause_of(error)}\nRun again with --verbose for the details.", 1)
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _parsers() -> tuple[Parser, dict[str, Parser]]:
    parser = Parser(prog="sparkfcil", description="Mine the frequent closed itemset lattice on Apache Spark.")
    parser.add_argument("--version", action="version", version=f"sparkfcil {__version__}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        command_parser = choices.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(command_parser)
        add_running_arguments(command_parser)
    return parser, choices.choices


def _fail(message: str, status: int) -> int:
    print(f"sparkfcil: {redacted(message)}", file=sys.stderr)
    return status
