"""The flags that say how to read an input, shared by every command."""

import argparse
from dataclasses import fields

from sparkfcil.inputs.options import LAYOUTS, ReadOptions


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """Every default is None, so that a configuration file can fill in what the flags leave out."""
    add = parser.add_argument_group("reading").add_argument
    add("--layout", choices=LAYOUTS, help="how rows make baskets; inferred where it is plain")
    add("--basket", action="append", metavar="COL", help="long layout: a key column (repeatable)")
    add("--item", metavar="COL", help="long layout: the item column")
    add("--items-col", metavar="COL", help="array layout: the column of baskets")
    add("--item-separator", metavar="TEXT", help="array layout: what divides the items in a text column")
    add("--weight", metavar="COL", help="the column that says how many times a basket occurs")
    add("--where", metavar="SQL", help="keep only the rows that meet this condition")
    add("--ignore-column", action="append", metavar="COL", help="a name, or a position from 1 (repeatable)")
    add("--format", metavar="NAME", help="csv, text, parquet, orc, json, cxt, table or any Spark source")
    add("--option", action="append", metavar="KEY=VALUE", help="an option of the source (repeatable)")
    add("--separator", metavar="TEXT", help="what divides cells in a text file; also 'tab' or 'space'")
    add("--encoding", metavar="NAME", help="of text files (default: utf-8)")
    add("--header", action=argparse.BooleanOptionalAction, help="default: in all layouts but baskets")
    add("--skip-lines", type=int, metavar="N", help="lines to skip at the top of each text file")
    add("--include", action="append", metavar="ITEM", help="keep only these items (repeatable)")
    add("--exclude", action="append", metavar="ITEM", help="drop this item (repeatable)")
    add("--include-file", metavar="PATH", help="items to keep, one a line")
    add("--exclude-file", metavar="PATH", help="items to drop, one a line")
    add("--lookup", metavar="SOURCE", help="a file or table that describes the items")
    add("--lookup-key", metavar="COL", help="its column of item codes")
    add("--lookup-name", metavar="COL", help="its column of names to show beside the codes")
    add("--roll-up", metavar="COL", help="its column of categories to mine instead of the items")


def read_options(namespace: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**{each.name: getattr(namespace, each.name) for each in fields(ReadOptions)})
