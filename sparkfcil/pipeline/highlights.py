"""The few itemsets that a summary shows. Buckets note theirs while merging, so nothing is read back."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparkfcil.items import Vocabulary
from sparkfcil.pipeline.census import ITEMS_SHOWN

TOP = 5


def note_on(closed: Iterable[pa.RecordBatch], vocabulary: Vocabulary) -> str:
    """The most frequent closed itemsets of two or more items. Ties go by id, so no split changes them."""
    labels = vocabulary.labels if vocabulary.names is None else vocabulary.names
    best: list[dict[str, Any]] = []
    for batch in closed:
        freq, ids = batch["freq"].to_numpy().astype(np.int64), batch["id"].to_numpy()
        rows = np.flatnonzero(freq >= (best[-1]["freq"] if len(best) == TOP else 0))
        rows = rows[np.diff(batch["items"].offsets)[rows] > 1]
        if len(rows) > TOP:
            rows = rows[freq[rows] >= np.partition(freq[rows], -TOP)[-TOP]]
        for row in batch.take(rows[np.lexsort((ids[rows], -freq[rows]))[:TOP]]).to_pylist():
            items = labels.take(row["items"][:ITEMS_SHOWN]).to_pylist()
            best.append({"id": row["id"], "items": items, "length": len(row["items"]), "freq": row["freq"]})
        best = _top(best)
    return json.dumps(best)


def top_itemsets(notes: Iterable[str]) -> list[dict[str, Any]]:
    return _top(itemset for note in notes for itemset in json.loads(note))


def top_of_frame(closed: DataFrame) -> list[dict[str, Any]]:
    """The same from a finished table."""
    shown = F.slice("names" if "names" in closed.columns else "items", 1, ITEMS_SHOWN).alias("items")
    rows = closed.select("id", shown, F.size("items").alias("length"), "freq").where("length > 1")
    return [row.asDict() for row in rows.orderBy(F.desc("freq"), "id").take(TOP)]


def _top(itemsets: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(itemsets, key=lambda itemset: (-itemset["freq"], itemset["id"]))[:TOP]
