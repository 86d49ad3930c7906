"""Arguments that several commands share."""

import argparse
from decimal import Decimal, InvalidOperation
from typing import Any, NoReturn

from sparkfcil.errors import InputError
from sparkfcil.limits import MAX_ROWS


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # A scheduled job that abbreviates a flag would break when a later release adds another.
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def whole_number(text: str) -> int:
    """Also 1e9 and 1_000."""
    try:
        number = Decimal(text)
        if number == number.to_integral_value() and abs(number) < 10**30:
            return int(number)
    except InvalidOperation:
        pass
    raise argparse.ArgumentTypeError(f"takes a whole number, not {text!r}")


def add_threshold_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("threshold (give one)").add_argument
    add("--min-support", metavar="SHARE", help="the least share of the baskets: 0.01 or 1%%")
    add("--min-count", metavar="N", type=whole_number, help="the least number of baskets")


def add_limit_argument(parser: argparse.ArgumentParser | argparse._ArgumentGroup) -> None:
    parser.add_argument(
        "--max-rows",
        metavar="N",
        type=whole_number,
        default=MAX_ROWS,
        help=f"refuse a result with more rows (default: {MAX_ROWS:,})",
    )


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    add = group.add_argument
    add("--overwrite", action=argparse.BooleanOptionalAction, default=False, help="replace an earlier result")
    add("--save-table", metavar="PREFIX", help="also save the result as catalog tables PREFIX_<table>")
    add("--table-format", metavar="NAME", help="of those tables (default: the catalog's)")
    add_limit_argument(group)


def add_running_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("running").add_argument
    add("--config", metavar="FILE.toml", help="read options from this file; flags override it")
    add(
        "--master",
        "--remote",
        metavar="URL",
        help="the Spark master, or sc://HOST for Spark Connect (default: Spark's own setting, or local[*])",
    )
    add(
        "--spark-conf", metavar="KEY=VALUE", action="append", default=[], help="a Spark property (repeatable)"
    )
    add("--quiet", action="store_true", help="show no progress")
    add("--verbose", action="store_true", help="show Spark's own log, and stack traces")
