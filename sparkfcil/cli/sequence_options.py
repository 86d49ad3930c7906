"""The arguments that say which sequences are wanted."""

import argparse

from sparkfcil.cli.arguments import whole_number
from sparkfcil.sequences.options import DURATIONS, KINDS

# The fields of `SequenceOptions` that these arguments set.
SEQUENCE_ARGUMENTS = ("kind", "max_length", *DURATIONS)


def add_sequence_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("sequences").add_argument
    add("--kind", choices=KINDS, default="maximal", help="default: maximal")
    add("--max-length", metavar="N", type=whole_number, help="the most items in a sequence")
    add("--min-gap", metavar="TIME", help="the least time from one itemset to the next, such as 1d")
    add("--max-gap", metavar="TIME", help="the most time from one itemset to the next")
    add("--max-span", metavar="TIME", help="the most time from the first itemset to the last")
