import json
import shutil
import subprocess

import networkx
import pytest

import sparkfcil
from sparkfcil.lattice import Lattice
from sparkfcil.reporting.graph_files import dot, graphml
from tests.reporting.excerpts import AWKWARD_NAMES

NAMES = [*AWKWARD_NAMES, "tab\tand\x00nul\uffff", "x" * 100_000]
CLOSED = [
    {"id": 0, "items": [], "names": [], "freq": 2000, "support": 1.0, "is_maximal": False},
    {"id": -(2**63), "items": [*range(8)], "names": NAMES, "freq": 1000, "support": 0.5, "is_maximal": True},
]
EDGES = [(0, -(2**63))]


def test_graphml_keeps_names_exactly():
    graph = networkx.parse_graphml(graphml(CLOSED, EDGES), node_type=int)
    assert [*graph.edges] == EDGES
    node = graph.nodes[-(2**63)]
    assert (json.loads(node["items"]), json.loads(node["names"])) == ([*range(8)], NAMES)
    assert node["label"].startswith("{" + ", ".join(AWKWARD_NAMES))
    assert (node["length"], node["freq"], node["support"], node["is_maximal"]) == (8, 1000, 0.5, True)


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not on PATH")
def test_graphviz_draws_names_as_they_are():
    drawn = json.loads(subprocess.check_output(["dot", "-Tjson"], input=dot(CLOSED, EDGES)))
    texts = {
        node["name"]: [step["text"] for step in node["_ldraw_"] if "text" in step]
        for node in drawn["objects"]
        if "freq" in node
    }
    shortened = "x" * 89 + "…" + "x" * 30
    assert texts == {
        "0": ["2,000 · 100%"],
        str(-(2**63)): [*AWKWARD_NAMES, "tab\ufffdand\ufffdnul\ufffd", shortened, "1,000 · 50%"],
    }
    assert len(drawn["edges"]) == 1


def test_refusals_need_only_the_manifest(tmp_path):
    lattice = Lattice(None, {"rows": {"closed_itemsets": 50_000, "edges": 300_001}}, None)
    with pytest.raises(sparkfcil.LimitError, match="300,001 edges, and a graph file takes 300,000"):
        sparkfcil.export_graph(lattice, tmp_path / "a.dot")
    with pytest.raises(sparkfcil.InputError, match=r"ends in \.dot"):
        sparkfcil.export_graph(lattice, tmp_path / "a.png")
    lattice.manifest["group_by"] = ["shop"]
    for write, name in (sparkfcil.export_graph, "a.dot"), (sparkfcil.report, "a.html"):
        with pytest.raises(sparkfcil.InputError, match="--group shop=VALUE"):
            write(lattice, tmp_path / name)
