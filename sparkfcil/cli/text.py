"""Plain text for the summaries that commands print."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def item_text(item: object) -> str:
    """Quoted where it could be misread, or could move a terminal's cursor."""
    text = str(item)
    return text if text.isprintable() and "," not in text and text == text.strip() else repr(text)


def itemset_text(items: Sequence[object], length: int | None = None, most: int = 12) -> str:
    """`length` is the itemset's own, where `items` are only its first."""
    hidden = (length or len(items)) - len(items[:most])
    return (
        "{" + ", ".join([*map(item_text, items[:most]), *([f"and {hidden:,} more"] if hidden else [])]) + "}"
    )


def rules_table(rules: Iterable[Mapping[str, Any]]) -> str:
    """Items go by their display names, where they have any."""

    def sides(rule: Mapping[str, Any]) -> str:
        return " -> ".join(
            itemset_text(rule.get(f"{s}_names", rule[s])) for s in ("antecedent", "consequent")
        )

    rows = [
        (
            rule["freq"],
            percent(rule["support"]),
            percent(rule["confidence"]),
            f"{rule['lift']:.2f}",
            sides(rule),
        )
        for rule in rules
    ]
    return table(["freq", "support", "confidence", "lift", "rule"], rows, text_columns=1)


def sequences_table(sequences: Iterable[Mapping[str, Any]], most_itemsets: int | None = None) -> str:
    def text(itemsets: Sequence[Sequence[object]]) -> str:
        hidden = len(itemsets) - len(itemsets[:most_itemsets])
        return " -> ".join(
            [*map(itemset_text, itemsets[:most_itemsets]), *([f"and {hidden:,} more"] if hidden else [])]
        )

    rows = [
        (row["freq"], percent(row["support"]), text(row.get("names", row["sequence"]))) for row in sequences
    ]
    return table(["freq", "support", "sequence"], rows, text_columns=1)


def count_text(count: int, total: int) -> str:
    return f"{count:,}" + (f" (a support of {percent(count / total)})" if count <= total else "")


def printable(text: str) -> str:
    """For standard output, whose encoding may lack some of an item's characters."""
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def percent(share: float) -> str:
    return f"{100 * share:.3g}%" if share >= 1e-6 or not share else f"{100 * share:.7f}%"


def facts(pairs: Mapping[str, Any]) -> str:
    """A name and a value on each line. Empty values are left out."""
    width = max(map(len, pairs))
    lines = {name: f"{value:,}" if isinstance(value, int) else value for name, value in pairs.items()}
    return "\n".join(f"{name:{width}}  {value}" for name, value in lines.items() if value)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 0) -> str:
    """Figures align right. The last `text_columns` columns align left."""
    cells = [header, *([f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header))]
    aligners = [str.rjust] * (len(header) - text_columns) + [str.ljust] * text_columns
    return "\n".join(
        "  ".join(
            align(cell, width) for align, cell, width in zip(aligners, row, widths, strict=True)
        ).rstrip()
        for row in cells
    )


def dropped_text(dropped: Mapping[str, int]) -> str:
    return "; ".join(f"{count:,} {reason}" for reason, count in dropped.items())


def cause_of(error: Exception) -> str:
    """Spark's wrappers put the cause on the last line that is not part of a stack trace."""
    lines = [line for line in str(error).splitlines() if line.strip() and not line[0].isspace()]
    return f"{type(error).__name__}: {lines[-1][:400] if lines else ''}"
