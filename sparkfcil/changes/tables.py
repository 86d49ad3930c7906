"""The rows of the two tables of changes, from patterns with their counts in both lattices."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sparkfcil.changes.criteria import CHANGES, ITEMSETS, RULES, SIDES, Criteria
from sparkfcil.changes.verdicts import UNREPORTED, Counts, verdicts
from sparkfcil.groups.columns import renamed_apart
from sparkfcil.items import Vocabulary
from sparkfcil.pipeline.coded import codes_of_lists
from sparkfcil.results.schemas import items_of

# The columns of items, each with the one of names that stands beside it.
ITEM_COLUMNS = {
    ITEMSETS: {"items": "names"},
    RULES: {"antecedent": "antecedent_names", "consequent": "consequent_names"},
}
COMPARED = {ITEMSETS: "support", RULES: "confidence"}
_MEASURES = {ITEMSETS: ("support",), RULES: ("support", "confidence", "lift")}
_LISTED = {ITEMSETS: "closed", RULES: "listed"}


@dataclass(frozen=True)
class ChangeTables:
    criteria: Criteria
    vocabulary: Vocabulary
    groups: pa.Schema

    def schema(self, kind: str) -> pa.Schema:
        taken = [name for each in ITEM_COLUMNS for name in self._own_columns(each)]
        return pa.schema([*renamed_apart(self.groups, taken, "group_"), *self._own_columns(kind).items()])

    def rows(self, kind: str, patterns: pa.Table) -> pa.Table:
        """The patterns of that kind that changed."""
        is_rule = patterns["antecedent"].is_valid().to_numpy(False)
        patterns = patterns.filter(is_rule == (kind == RULES))
        old, new = (_counts(patterns, side, kind) for side in SIDES)
        changes = verdicts(old, new, self.criteria, of_rules=kind == RULES)
        patterns, changes = patterns.filter(changes != UNREPORTED), changes[changes != UNREPORTED]
        columns = {"change": pa.array(CHANGES).take(changes)}
        for name, beside in ITEM_COLUMNS[kind].items():
            columns[name] = patterns["antecedent" if name == "antecedent" else "items"]
            if self.vocabulary.names is not None:
                offsets, codes = codes_of_lists(self.vocabulary, columns[name])
                names = self.vocabulary.names.take(codes)
                columns[beside] = pa.ListArray.from_arrays(offsets.astype(np.int32), names)
        for side in SIDES:
            columns |= {f"{side}_{name}": column for name, column in _figures(patterns, side, kind).items()}
        before, after = (columns[f"{side}_{COMPARED[kind]}"].to_numpy(False) for side in SIDES)
        columns[f"{COMPARED[kind]}_change"] = pa.array(after - before, from_pandas=True)
        groups = [patterns[f"g{at}"] for at in range(len(self.groups))]
        return pa.table([*groups, *(columns[name] for name in self._own_columns(kind))], self.schema(kind))

    def _own_columns(self, kind: str) -> dict[str, pa.DataType]:
        figures = {"freq": pa.int64()} | dict.fromkeys(_MEASURES[kind], pa.float64())
        names = ITEM_COLUMNS[kind].values() if self.vocabulary.names is not None else ()
        return {
            "change": pa.string(),
            **dict.fromkeys(ITEM_COLUMNS[kind], items_of(self.vocabulary.labels.type)),
            **{f"{side}_{name}": type_ for name, type_ in figures.items() for side in SIDES},
            f"{COMPARED[kind]}_change": pa.float64(),
            **{f"{side}_{_LISTED[kind]}": pa.bool_() for side in SIDES},
            **dict.fromkeys(names, items_of(pa.string())),
        }


def _counts(patterns: pa.Table, side: str, kind: str) -> Counts:
    names = ("freq", "antecedent_freq" if kind == RULES else "baskets", "baskets")
    return Counts(*(patterns[f"{side}_{name}"].to_numpy() for name in names))


def _figures(patterns: pa.Table, side: str, kind: str) -> dict[str, pa.Array]:
    """Null where the lattice does not hold the pattern."""
    freq, antecedent_freq, baskets = _counts(patterns, side, kind)
    both = np.where(freq > 0, freq, np.nan)
    measures = {"support": both / baskets}
    if kind == RULES:
        expected = antecedent_freq * patterns[f"{side}_consequent_freq"].to_numpy().astype(float)
        measures |= {"confidence": both / antecedent_freq, "lift": both * baskets / expected}
    return {
        "freq": pa.array(freq, mask=freq == 0),
        _LISTED[kind]: patterns[f"{side}_listed"].cast(pa.bool_()),
        **{name: pa.array(values, from_pandas=True) for name, values in measures.items()},
    }
