"""`--group`, which chooses one group of a lattice that was mined with `--group-by`."""

import argparse
from typing import TYPE_CHECKING

from sparkfcil.errors import InputError

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice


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


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"takes COL=VALUE, not {text!r}")
    return name, value
