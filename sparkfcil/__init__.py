"""Mine the frequent closed itemset lattice on Apache Spark."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sparkfcil.errors import InputError, IntegrityError, LimitError, SparkfcilError

__version__ = "0.1.0"

# Imported on first use, so that `sparkfcil.local` loads no pyspark and the command starts quickly.
_HOMES = {
    "Lattice": "sparkfcil.lattice",
    "diff": "sparkfcil.changes.job",
    "export_graph": "sparkfcil.reporting.graph_files",
    "mine_sequences": "sparkfcil.sequences.mining",
    "query": "sparkfcil.queries.answering",
    "report": "sparkfcil.reporting.page",
    "itemsets": "sparkfcil.listing.routes",
    "load": "sparkfcil.lattice",
    "mine": "sparkfcil.lattice",
    "profile": "sparkfcil.profiling",
    "recommend": "sparkfcil.questions.recommending",
}

__all__ = [
    "InputError",
    "IntegrityError",
    "Lattice",
    "LimitError",
    "SparkfcilError",
    "load",
    "local",
    "mine",
    "profile",
    "recommend",
]

if TYPE_CHECKING:
    from sparkfcil import local
    from sparkfcil.lattice import Lattice, load, mine
    from sparkfcil.profiling import profile
    from sparkfcil.questions.recommending import recommend


def __getattr__(name: str) -> Any:
    if name == "local":
        return import_module("sparkfcil.local")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'sparkfcil' has no attribute {name!r}")
