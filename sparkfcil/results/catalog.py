"""Saving a result as catalog tables, without putting the previous tables at risk.

Every table is first written in full under a name of the run's own. Iceberg tables are then replaced by a
transaction each, which keeps their history. Other tables change places by renaming. A catalog has no
lease, so a new run drops what earlier ones have staged, and they fail.
"""

import time
import uuid
from collections.abc import Collection, Iterable

from pyspark.sql import DataFrame, SparkSession

from sparkfcil.errors import InputError, SparkfcilError
from sparkfcil.executors import own_errors
from sparkfcil.results.catalog_tables import RUN, TABLES, VERSION, Properties, TableFamily
from sparkfcil.results.manifest import FORMAT_VERSION

STAGED, PREVIOUS = "__staged_", "__previous"
SNAPSHOT = "current-snapshot-id"  # a property of Iceberg tables only

# A run that has been renaming for this long is taken to be dead.
EXCHANGE_SECONDS = 30


def check_tables(spark: SparkSession, prefix: str, names: Iterable[str], *, overwrite: bool = False) -> None:
    """Refuse what `save_tables` would refuse, and change nothing."""
    _refuse_existing(TableFamily(spark, prefix), names, overwrite=overwrite)


def save_tables(
    frames: dict[str, DataFrame], prefix: str, *, overwrite: bool = False, format: str | None = None
) -> None:
    """Save each frame as the table `<prefix>_<name>`, in the catalog's default format unless one is named."""
    family = TableFamily(next(iter(frames.values())).sparkSession, prefix)
    for _ in range(EXCHANGE_SECONDS):
        if not family.with_siblings(frames, PREVIOUS):
            break
        time.sleep(1)
    _settle(family, frames, _staged(family, frames))
    _refuse_existing(family, frames, overwrite=overwrite)
    run = uuid.uuid4().hex[:12]
    marks = {VERSION: str(FORMAT_VERSION), RUN: run, TABLES: ",".join(frames)}
    own = {name + STAGED + run: marks for name in frames}
    exchanging = False
    try:
        for staged, frame in zip(own, frames.values(), strict=True):
            # Created empty, because a killed CREATE TABLE AS leaves files that no table owns.
            family.writer(frame.limit(0), staged, format, marks).create()
            with own_errors():
                frame.write.insertInto(family.table(staged))
        found = _staged(family, frames)
        if found.keys() != own.keys():
            raise SparkfcilError(f"Another run is saving {family.shown('*')}. This one saved nothing.")
        _refuse_existing(family, frames, overwrite=overwrite)
        exchanging = True
        # This includes tables that only the previous result has, such as rules, which must not outlive it.
        previous = family.with_siblings(frames)
        if all(SNAPSHOT in properties for properties in (*found.values(), *previous.values())):
            _replace_in_place(family, frames, marks, previous)
        else:
            for name in previous:
                family.rename(name, name + PREVIOUS)
            for name in frames:
                family.rename(name + STAGED + run, name)
    finally:
        if exchanging:
            _settle(family, frames, own)
        else:
            for staged in own:
                family.drop(staged)


def _refuse_existing(family: TableFamily, names: Iterable[str], *, overwrite: bool) -> None:
    for name in names:
        if (family.own_properties(name) or family.own_properties(name + PREVIOUS)) and not overwrite:
            raise InputError(
                f"The table {family.shown(name)} already exists. Name another prefix, or replace it with "
                "--overwrite (overwrite=True in Python)."
            )


def _staged(family: TableFamily, names: Collection[str]) -> dict[str, Properties]:
    """The staged tables of every run that saves any of these names."""
    staged = {}
    for table in family.names():
        name, found, _ = table.rpartition(STAGED)
        if found and (marks := family.properties(table)):
            saved = marks.get(TABLES, "").split(",")
            if name in saved and not set(saved).isdisjoint(names):
                staged[table] = marks
    return staged


def _settle(family: TableFamily, names: Collection[str], staged: dict[str, Properties]) -> None:
    """Undo an unfinished exchange, and drop the tables that are left over."""
    previous = family.with_siblings(names, PREVIOUS)
    if not previous and not staged:
        return
    current = family.with_siblings({*names, *previous})
    new_runs = {marks[RUN] for marks in staged.values()}
    new_runs |= {current[name][RUN] for name in current.keys() & previous.keys()}
    arrived = {name: marks for name, marks in current.items() if marks[RUN] in new_runs}
    if any(set(marks[TABLES].split(",")) == arrived.keys() for marks in arrived.values()):
        # Those with a successor go last: they show a later run that the exchange was finished.
        for name in sorted(previous, key=lambda name: name in arrived):
            family.drop(name + PREVIOUS)
    else:
        for name, marks in arrived.items():
            if previous or SNAPSHOT not in marks:  # one replaced in place holds the previous rows' history
                family.drop(name)
        for name in previous:
            family.rename(name + PREVIOUS, name)
    for name in staged:
        family.drop(name)


def _replace_in_place(
    family: TableFamily, names: Collection[str], marks: Properties, previous: dict[str, Properties]
) -> None:
    replaced = []
    try:
        for name in names:
            rows = family.spark.table(family.table(name + STAGED + marks[RUN]))
            family.writer(rows, name, "iceberg", marks).createOrReplace()
            replaced.append(name)
    except BaseException:
        for name in replaced:
            if name in previous:
                snapshot = int(previous[name][SNAPSHOT])
                rows = family.spark.sql(f"SELECT * FROM {family.table(name)} VERSION AS OF {snapshot}")
                family.writer(rows, name, "iceberg", previous[name]).replace()
            else:
                family.drop(name)
        raise
    for name in previous.keys() - names:
        family.drop(name)
