"""Show an itemset's freq, closure, generators and neighbours."""

import argparse
import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from sparkfcil.cli.groups import add_group_argument, chosen_group
from sparkfcil.cli.session import Runtime
from sparkfcil.cli.text import facts, itemset_text, percent, table
from sparkfcil.results.store import SCHEME, local_path

if TYPE_CHECKING:
    from sparkfcil.questions.lookup import Answer, Item

MOST_SHOWN = 10

# Where one is set, Spark may take a bare path for one on the cluster's storage.
_CLUSTER_SETTINGS = (
    "HADOOP_CONF_DIR",
    "YARN_CONF_DIR",
    "SPARK_CONF_DIR",
    "SPARK_HOME",
    "SPARK_REMOTE",
    "PYSPARK_GATEWAY_PORT",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s LATTICE ITEM... [options]"
    parser.add_argument("lattice", metavar="LATTICE", help="the output of `sparkfcil mine`")
    parser.add_argument("items", metavar="ITEM", nargs="*", default=[], help="a code or a display name")
    parser.add_argument("--json", action="store_true", help="print the whole answer as JSON")
    add_group_argument(parser)


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    from sparkfcil.questions.scanners import look_up_on_disk, look_up_with_spark

    if _is_local(args) and not args.group:
        from sparkfcil.results.local import open_local_result

        stored = open_local_result(args.lattice)
        answer, manifest = look_up_on_disk(stored, args.items), stored.manifest
    else:
        from sparkfcil.lattice import load

        lattice = chosen_group(load(runtime.spark, args.lattice), args)
        answer, manifest = look_up_with_spark(lattice, args.items), lattice.manifest
    return (
        json.dumps(asdict(answer))
        if args.json
        else summary(answer, manifest["baskets"], manifest["min_count"])
    )


def _is_local(args: argparse.Namespace) -> bool:
    if scheme := SCHEME.match(args.lattice):
        return scheme[1] == "file"
    on_cluster = args.master or args.spark_conf or any(map(os.environ.get, _CLUSTER_SETTINGS))
    return os.path.exists(local_path(args.lattice)) or not on_cluster


def summary(answer: "Answer", baskets: int, min_count: int) -> str:
    def shown(items: Sequence["Item"]) -> str:
        names = answer.names
        return itemset_text(
            [f"{item} ({names[item]})" if item in names else item for item in items], most=100
        )

    if answer.closure is None:
        return (
            f"{shown(answer.items)} is not frequent: fewer than {min_count:,} of {baskets:,} baskets hold it."
        )
    closure = answer.closure
    overview = {
        "Itemset": shown(answer.items),
        "Freq": f"{closure.freq:,} of {baskets:,} baskets ({percent(closure.freq / baskets)})",
        "Closure": shown(closure.items),
        "Id": str(closure.id),
        "Generators": " ".join([*map(shown, answer.generators[:MOST_SHOWN]), *_more(answer.generators)]),
    }
    parts = [facts(overview)]
    for title, neighbours in (
        ("subsets, by what they lack", answer.subsets),
        ("supersets, by what they add", answer.supersets),
    ):
        rows = [
            (each.freq, percent(each.freq / baskets), shown(sorted({*each.items} ^ {*closure.items})))
            for each in neighbours[:MOST_SHOWN]
        ]
        if rows:
            listing = table(["freq", "support", f"nearest {title}"], rows, text_columns=1)
            parts.append("\n".join([listing, *_more(neighbours)]))
    return "\n\n".join(parts)


def _more(found: Sequence[object]) -> list[str]:
    return [f"and {len(found) - MOST_SHOWN:,} more, which --json lists"] if len(found) > MOST_SHOWN else []
