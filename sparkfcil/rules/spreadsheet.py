"""Rules as one flat CSV file that a spreadsheet opens as it is."""

import csv
import os
from collections.abc import Iterable
from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from sparkfcil.errors import InputError, LimitError
from sparkfcil.questions.columns import column_named
from sparkfcil.redaction import redacted
from sparkfcil.results.single_file import SingleFile
from sparkfcil.results.store import AnyPath

# Below the header, in Excel and LibreOffice. They would drop any further rows.
SHEET_ROWS = 2**20 - 1
# Excel carries the rest of a longer cell into the next row.
CELL_LENGTH = 32_767

_SIDES = ("antecedent", "consequent")


def spreadsheet_file(
    spark: SparkSession, path: AnyPath, *, overwrite: bool, apart_from: Iterable[AnyPath]
) -> SingleFile:
    if not os.fspath(path).lower().endswith(".csv"):
        raise InputError(
            f"--csv takes the name of a file that ends in .csv, not {redacted(os.fspath(path))}."
        )
    return SingleFile(spark, path, overwrite=overwrite, apart_from=apart_from)


def sheet_content(rules: DataFrame, rows: int, by: str) -> bytes:
    """Refuses what a spreadsheet cannot hold, which also bounds what comes to the driver."""
    if rows > SHEET_ROWS:
        raise LimitError(
            f"There are {rows:,} rules, and a spreadsheet holds {SHEET_ROWS:,}. "
            "Add --top N or a filter, or leave out --csv."
        )
    cells: Any = _flat(rules, by).toPandas()
    texts = cells.select_dtypes(exclude="number")
    if rows and max(texts[name].fillna("").str.len().max() for name in texts) > CELL_LENGTH:
        raise LimitError(
            f"A rule's side is longer than the {CELL_LENGTH:,} characters of a spreadsheet's cell. "
            "Add --max-antecedent and --max-consequent, or leave out --csv."
        )
    # Quotes on all text, since LibreOffice also splits at semicolons. The mark tells Excel it is UTF-8.
    return cells.to_csv(index=False, lineterminator="\r\n", quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def group_columns(rules: DataFrame) -> list[str]:
    return rules.columns[: rules.columns.index("antecedent")]


def ranked(rules: DataFrame, by: str, *, within_groups: bool = False) -> DataFrame:
    """In the order of --top."""
    first = F.asc(by) if by == "p_value" else F.desc_nulls_first(by)
    order = [first, F.desc("freq"), F.size("antecedent"), *map(F.col, _SIDES)]
    groups = list(map(column_named, group_columns(rules)))
    return rules.orderBy(*(groups + order if within_groups else order + groups))


def _flat(rules: DataFrame, by: str) -> DataFrame:
    """Each side as text. Where there are names they come first, and the codes last."""
    names = [f"{side}_names" for side in _SIDES if f"{side}_names" in rules.columns]
    shown = [_text(column).alias(side) for column, side in zip(names or _SIDES, _SIDES, strict=True)]
    groups = group_columns(rules)
    figures = [column for column in rules.columns if column not in (*groups, *_SIDES, *names)]
    codes = [_text(side).alias(f"{side}_codes") for side in _SIDES if names]
    return ranked(rules, by, within_groups=True).select(*map(_group_text, groups), *shown, *figures, *codes)


def _group_text(name: str) -> Column:
    """In braces, like the sides. So is a heading that could be taken for anything but text."""
    text = F.concat(F.lit("{"), column_named(name).cast("string"), F.lit("}"))
    return text.alias(name if name[0].isalpha() else f"{{{name}}}")


def _text(items: str) -> Column:
    """The braces keep a cell from being taken for a formula, a number or a date."""

    def quoted(item: Column) -> Column:
        doubled = F.concat(F.lit('"'), F.regexp_replace(item, '"', '""'), F.lit('"'))
        return F.when(item.rlike('[,"]'), doubled).otherwise(item)

    texts = F.transform(F.col(items).cast("array<string>"), quoted)
    return F.concat(F.lit("{"), F.array_join(texts, ", "), F.lit("}"))
