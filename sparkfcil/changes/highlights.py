"""How many patterns changed in each way, and the few that changed most. Tasks note them as they write."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.changes.criteria import CHANGES, SIDES
from sparkfcil.changes.tables import COMPARED, ITEM_COLUMNS
from sparkfcil.groups.columns import group_text
from sparkfcil.pipeline.census import ITEMS_SHOWN

TOP = 3  # of each table and change


class Highlights:
    def __init__(self, kinds: Iterable[str]) -> None:
        self.counts = {kind: dict.fromkeys(CHANGES, 0) for kind in kinds}
        self.top: dict[str, list[dict[str, Any]]] = {kind: [] for kind in self.counts}

    def see(self, kind: str, rows: pa.Table) -> None:
        """The best moved most, counting from 0 where there is no count. Frequent and short ones win ties."""
        old, new = (rows[f"{side}_{COMPARED[kind]}"].fill_null(0).to_numpy() for side in SIDES)
        freq = pc.max_element_wise(rows["old_freq"], rows["new_freq"]).to_numpy()
        length = sum(pc.list_value_length(rows[name]).to_numpy() for name in ITEM_COLUMNS[kind])
        ranks = np.stack([-np.abs(new - old), -freq, length])
        order = np.lexsort(ranks[::-1])
        for change in CHANGES:
            found = order[pc.equal(rows["change"], change).to_numpy(False)[order]]
            self.counts[kind][change] += len(found)
            best = [{"rank": ranks[:, at].tolist()} | _shown(kind, rows.slice(at, 1)) for at in found[:TOP]]
            self._keep(kind, best)

    def note(self) -> str:
        return json.dumps([self.counts, self.top])

    def add(self, note: str) -> None:
        counts, top = json.loads(note)
        for kind in counts:
            for change, count in counts[kind].items():
                self.counts[kind][change] += count
            self._keep(kind, top[kind])

    def details(self) -> dict[str, Any]:
        """For the manifest."""
        top = {
            kind: [{key: value for key, value in each.items() if key != "rank"} for each in shown]
            for kind, shown in self.top.items()
        }
        return {"changes": self.counts, "top_changes": top}

    def _keep(self, kind: str, shown: list[dict[str, Any]]) -> None:
        ranked = sorted(self.top[kind] + shown, key=lambda each: (each["rank"], str(each)))
        by_change = ([each for each in ranked if each["change"] == change] for change in CHANGES)
        self.top[kind] = [each for same in by_change for each in same[:TOP]]


def _shown(kind: str, rows: pa.Table) -> dict[str, Any]:
    (row,) = rows.to_pylist()
    itemsets = [row.get(names, row[items]) for items, names in ITEM_COLUMNS[kind].items()]
    groups = rows.column_names[: rows.column_names.index("change")]
    return {
        "change": row["change"],
        "group": group_text({name: row[name] for name in groups}),
        "itemsets": [{"items": items[:ITEMS_SHOWN], "length": len(items)} for items in itemsets],
        **{side: row[f"{side}_{COMPARED[kind]}"] for side in SIDES},
    }
