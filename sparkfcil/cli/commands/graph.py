"""Export a small lattice for graph tools, as DOT or GraphML."""

import argparse

from sparkfcil.cli.groups import add_group_argument, chosen_group
from sparkfcil.cli.session import Runtime
from sparkfcil.cli.text import facts
from sparkfcil.reporting.options import GRAPH_ENDINGS, ending_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s LATTICE FILE.dot|FILE.graphml [options]"
    add = parser.add_argument
    add("lattice", metavar="LATTICE", help="the output of `sparkfcil mine`")
    add("file", metavar="FILE", help="the file to write, whose ending chooses the format")
    add("--overwrite", action=argparse.BooleanOptionalAction, default=False, help="replace an earlier file")
    add_group_argument(parser)


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    ending_of(args.file, GRAPH_ENDINGS)  # refused before Spark has started
    spark = runtime.spark

    from sparkfcil.lattice import load
    from sparkfcil.reporting.graph_files import export_graph

    lattice = chosen_group(load(spark, args.lattice), args)
    export_graph(lattice, args.file, overwrite=args.overwrite)
    overview = {"Nodes": f"{lattice.rows['closed_itemsets']:,}", "Edges": f"{lattice.rows['edges']:,}"}
    return f"{facts(overview)}\n\nWritten to {args.file}"
