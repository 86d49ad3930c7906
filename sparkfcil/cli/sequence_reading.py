"""The flags that say how to read sequences."""

import argparse
from dataclasses import fields

from sparkfcil.cli.reading import add_reading_arguments
from sparkfcil.inputs.sequences.options import BASKETS_ONLY, PERIODS, TIME_FORMATS, SequenceReadOptions


def add_sequence_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """For a command that reads sequences alone."""
    add_sequence_columns(parser)
    of_baskets = argparse.ArgumentParser(add_help=False)
    add_reading_arguments(of_baskets)
    group = parser.add_argument_group("reading")
    for action in of_baskets._actions:
        if action.dest == "item":
            action.help = "the item column"
        if action.dest not in BASKETS_ONLY:
            group._add_action(action)


def add_sequence_columns(parser: argparse.ArgumentParser) -> None:
    """The flags that `add_reading_arguments` lacks. As there, every default is None."""
    add = parser.add_argument_group("customers and times").add_argument
    add("--customer", metavar="COL", help="the column that says whose row it is; goes with --time and --item")
    add("--time", metavar="COL", help="timestamps, dates or numbers; the items of one time are one visit")
    add("--time-format", metavar="FORMAT", help=f"{', '.join(TIME_FORMATS)}, or a pattern like %%d/%%m/%%Y")
    add("--time-zone", metavar="ZONE", help="where days begin, and the zone of times that state none")
    add("--truncate-time", choices=PERIODS, help="make one visit of a customer's rows in each such period")
    add("--sequence-col", metavar="COL", help="a column of arrays of arrays (default: sequence)")


def sequence_read_options(namespace: argparse.Namespace) -> SequenceReadOptions:
    """Where the parser also reads baskets, their layout is passed over. Weights would change the answer."""
    names = [each.name for each in fields(SequenceReadOptions) if each.name not in BASKETS_ONLY]
    return SequenceReadOptions(
        **{name: getattr(namespace, name) for name in names}, weight=getattr(namespace, "weight", None)
    )
