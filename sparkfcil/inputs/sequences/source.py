"""What every reader of sequences returns: rows for Spark to scan, and the function that makes visits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from sparkfcil.baskets import Tally
from sparkfcil.inputs.sequences.clock import Clock
from sparkfcil.visits import VisitBlock


@dataclass(frozen=True)
class SequenceSource:
    """Customers that have not been read yet. The fields but `clock` mean what they do in `BasketSource`."""

    frame: DataFrame
    decode: Callable[[Iterator[pa.RecordBatch], Tally], Iterator[VisitBlock]]
    item_type: pa.DataType
    clock: Clock
    description: dict[str, Any] = field(default_factory=dict)
    label: str = "the DataFrame"
    paths: tuple[str, ...] = ()
    names: DataFrame | None = None
