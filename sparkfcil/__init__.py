"""Mine the frequent closed itemset lattice on Apache Spark."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sparkfcil.errors import InputError, IntegrityError, LimitError, SparkfcilError

__version__ = "0.1.0"

# Imported on first use, so that `sparkfcil.local` loads no pyspark and the command starts quickly.
_HOMES = {
    "Lattice": "sparkfcil.lattice",
    "Queries": "sparkfcil.queries.answering",
    "diff": "sparkfcil.changes.job",
    "export_graph": "sparkfcil.reporting.graph_files",
    "itemsets": "sparkfcil.listing.routes",
    "load": "sparkfcil.lattice",
    "mine": "sparkfcil.lattice",
    "mine_sequences": "sparkfcil.sequences.mining",
    "profile": "sparkfcil.profiling",
    "query": "sparkfcil.queries.answering",
    "recommend": "sparkfcil.questions.recommending",
    "report": "sparkfcil.reporting.page",
}

__all__ = [
    "InputError",
    "IntegrityError",
    "Lattice",
    "LimitError",
    "Queries",
    "SparkfcilError",
    "diff",
    "export_graph",
    "itemsets",
    "load",
    "local",
    "mine",
    "mine_sequences",
    "profile",
    "query",
    "recommend",
    "report",
]

if TYPE_CHECKING:
    from sparkfcil import local
    from sparkfcil.changes.job import diff
    from sparkfcil.lattice import Lattice, load, mine
    from sparkfcil.listing.routes import itemsets
    from sparkfcil.profiling import profile
    from sparkfcil.queries.answering import Queries, query
    from sparkfcil.questions.recommending import recommend
    from sparkfcil.reporting.graph_files import export_graph
    from sparkfcil.reporting.page import report
    from sparkfcil.sequences.mining import mine_sequences


def __getattr__(name: str) -> Any:
    if name == "local":
        return import_module("sparkfcil.local")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'sparkfcil' has no attribute {name!r}")
