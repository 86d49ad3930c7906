"""Choosing the reader of a time column: by its type, by its first rows, or else by a scan of all of it."""

import pickle
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from sparkfcil.baskets import Tally
from sparkfcil.errors import InputError
from sparkfcil.executors import Batches, map_batches, own_errors
from sparkfcil.inputs.sequences.dates import read_by_pattern
from sparkfcil.inputs.sequences.options import DATE_ORDERS, EPOCH_PLACES, SequenceReadOptions
from sparkfcil.inputs.sequences.spellings import SPELLINGS, Evidence
from sparkfcil.inputs.sequences.times import TimeReader, distinct_texts
from sparkfcil.inputs.tables import FrameTable, Table
from sparkfcil.inputs.text.delimited import DelimitedTable
from sparkfcil.inputs.text.head import HEAD_ROWS
from sparkfcil.inputs.text.header import header_row
from sparkfcil.inputs.where import condition

_EVIDENCE = pa.schema([("evidence", pa.binary())])


def time_reader(spark: SparkSession, table: Table, at: int, options: SequenceReadOptions) -> TimeReader:
    name, found, given = table.names[at], table.type_of(at), options.time_format
    reader = TimeReader(name=name, spelling=given or "temporal", period=options.truncate_time)
    is_number = pa.types.is_integer(found) or pa.types.is_floating(found) or pa.types.is_decimal(found)
    if pa.types.is_temporal(found) and not pa.types.is_interval(found):
        if given:
            raise InputError(f"Column {name!r} holds {found} already. Leave out --time-format.")
    elif not (is_number or pa.types.is_string(found)):
        raise InputError(f"Column {name!r} holds {found}. --time takes timestamps, dates, numbers or text.")
    elif given in (None, *SPELLINGS):
        reader = _surveyed(reader, table, at, options)
    elif given and given not in EPOCH_PLACES:
        read_by_pattern(pa.array(["0"]), given)  # a bad pattern is refused before any task starts
    if reader.clock.kind == "number" and (options.truncate_time or options.time_zone):
        raise InputError(
            f"Column {name!r} holds plain numbers, which have no days or zones. If they stand for dates, "
            "add --time-format, such as epoch-seconds."
        )
    zone = options.time_zone
    if not zone and reader.period and (getattr(found, "tz", None) or given in EPOCH_PLACES):
        zone = spark.conf.get("spark.sql.session.timeZone")  # the day that Spark itself shows for an instant
    return replace(reader, zone=zone and _known_zone(zone))


def _surveyed(reader: TimeReader, table: Table, at: int, options: SequenceReadOptions) -> TimeReader:
    spellings = [options.time_format] if options.time_format else SPELLINGS
    evidence = Evidence(spellings)
    evidence.see(distinct_texts(_first_values(table, at, options.where))[0])
    is_integer = pa.types.is_integer(table.type_of(at))
    if not (evidence.is_conclusive or (is_integer and evidence.possible == ["number"])):
        evidence = _whole_column(table, at, options.where, spellings)
    spelling = evidence.spelling(reader.name)
    if spelling in DATE_ORDERS:
        return replace(reader, spelling=spelling, zoned=evidence.zoned)
    return replace(reader, spelling="integer" if is_integer else "number", places=evidence.kept_places)


def _first_values(table: Table, at: int, where: str | None) -> pa.Array:
    """Some of the column, or none where that would cost a Python stage."""
    if isinstance(table, FrameTable):
        kept = table.frame if where is None else table.frame.where(condition(table.frame, where))
        column = replace(table, frame=kept).scan([at], None).frame
        with own_errors():
            return pa.array([row[0] for row in column.limit(HEAD_ROWS).collect()], table.type_of(at))
    if not isinstance(table, DelimitedTable) or where or table.names[at] in table.partition_columns:
        return pa.array([], pa.string())
    rows = table.head.rows()
    header = header_row(rows, [table.names[at]])
    below = rows if header is None else rows[header + 1 :]
    return pa.array([row[at] for row in below if at < len(row)], pa.string())


def _whole_column(table: Table, at: int, where: str | None, spellings: Sequence[str]) -> Evidence:
    scan = table.scan([at], where)
    read = scan.read

    def survey(batches: Batches) -> Batches:
        seen = Evidence(spellings)
        for (column,) in read(batches, Tally()):
            seen.see(distinct_texts(column)[0])
        yield pa.record_batch([[pickle.dumps(seen)]], schema=_EVIDENCE)

    evidence = Evidence(spellings)
    with own_errors():
        for row in map_batches(scan.frame, survey, _EVIDENCE).collect():
            evidence.add(pickle.loads(row.evidence))
    return evidence


def _known_zone(zone: str) -> str:
    try:
        pc.local_timestamp(pa.array([0], pa.timestamp("us", zone)))
    except pa.ArrowInvalid:
        raise InputError(
            f"The time zone {zone!r} is unknown. Give --time-zone as UTC, Europe/Berlin or +01:00."
        ) from None
    return zone
