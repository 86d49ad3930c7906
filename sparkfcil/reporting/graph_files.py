"""`sparkfcil.export_graph`: a small lattice as DOT for Graphviz, or as GraphML for Gephi, yEd and others."""

import html
import io
import json
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from sparkfcil.errors import LimitError
from sparkfcil.reporting.fetching import fetched
from sparkfcil.reporting.options import GRAPH_ENDINGS, ending_of
from sparkfcil.reporting.wording import UNPRINTABLE, percent, shown_name
from sparkfcil.results.single_file import SingleFile
from sparkfcil.results.store import AnyPath

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice

# The graph is built on the driver.
LIMITS = {"closed_itemsets": 50_000, "edges": 300_000}
ITEMS_IN_LABEL = 12

# A row of `closed_itemsets`, and one of `edges`.
Closed = dict[str, Any]
Edge = Sequence[int]


def export_graph(lattice: "Lattice", path: AnyPath, *, overwrite: bool = False) -> None:
    """The file's ending chooses the format. docs/report.md gives the attributes and the limits."""
    encode = graphml if ending_of(path, GRAPH_ENDINGS) == ".graphml" else dot
    lattice.require_ungrouped("a graph")
    for table, limit in LIMITS.items():
        if lattice.rows[table] > limit:
            raise LimitError(
                f"The lattice has {lattice.rows[table]:,} {table.replace('_', ' ')}, and a graph file takes "
                f"{limit:,}. Mine with a higher threshold, or see its top with `sparkfcil report`."
            )
    file = SingleFile(lattice.spark, path, overwrite=overwrite, apart_from=lattice.inputs)
    closed = [row.asDict() for row in fetched(lattice.closed_itemsets)]
    # In a fixed order, so that the same lattice always gives the same file and the same drawing.
    closed.sort(key=lambda row: (len(row["items"]), row["items"]))
    file.write(encode(closed, sorted(fetched(lattice.edges))))


def dot(closed: Iterable[Closed], edges: Iterable[Edge]) -> bytes:
    """`closed` is in order of size, and each size is one layer."""
    import graphviz  # type: ignore[import-untyped]

    graph = graphviz.Digraph(
        "lattice",
        node_attr={"shape": "box", "style": "rounded", "fontname": "sans-serif"},
        edge_attr={"arrowhead": "none", "color": "gray50"},
    )
    for _, rows in groupby(closed, lambda row: len(row["items"])):
        with graph.subgraph(graph_attr={"rank": "same"}) as layer:
            for row in rows:
                lines = [*_label(row), f"{row['freq']:,} · {percent(row['support'])}"]
                # Graphviz reads both HTML's entities and its own backslash codes in a label.
                escaped = (graphviz.escape(html.escape(line, quote=False)) for line in lines)
                layer.node(str(row["id"]), r"\n".join(escaped), freq=str(row["freq"]))
    graph.edges((str(src), str(dst)) for src, dst in edges)
    return graph.source.encode()


def graphml(closed: Iterable[Closed], edges: Iterable[Edge]) -> bytes:
    import networkx  # type: ignore[import-untyped]

    graph, content = networkx.DiGraph(), io.BytesIO()
    for row in closed:
        # GraphML has no arrays. The braces keep a label from being a formula once it is in a spreadsheet.
        lists = {name: _json(row[name]) for name in ("items", "names") if name in row}
        figures = {name: row[name] for name in ("freq", "support", "is_maximal")}
        label = "{" + ", ".join(_label(row)) + "}"
        graph.add_node(row["id"], label=label, **lists, length=len(row["items"]), **figures)
    graph.add_edges_from(edges)
    networkx.write_graphml(graph, content, named_key_ids=True)
    return content.getvalue()


def _label(row: Closed) -> list[str]:
    names = row["names" if "names" in row else "items"]
    hidden = len(names[ITEMS_IN_LABEL:])
    return [*map(shown_name, names[:ITEMS_IN_LABEL]), *([f"and {hidden:,} more"] if hidden else [])]


def _json(items: list[Any]) -> str:
    """Exact, and with no character that XML forbids."""
    return UNPRINTABLE.sub(lambda found: json.dumps(found[0])[1:-1], json.dumps(items, ensure_ascii=False))
