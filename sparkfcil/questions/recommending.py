"""Recommendations on Spark: one task indexes the rules, and every task that reads baskets gets the index."""

import pickle
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from sparkfcil.baskets import BasketBlock, Tally
from sparkfcil.errors import InputError, LimitError
from sparkfcil.executors import Batches, map_batches
from sparkfcil.groups.columns import OWN_COLUMNS, input_name, renamed_apart
from sparkfcil.groups.frames import conformed, numbered, schema_of
from sparkfcil.inputs.options import ReadOptions, texts_of
from sparkfcil.inputs.read import read_baskets
from sparkfcil.inputs.source import BasketSource
from sparkfcil.inputs.tables import listed
from sparkfcil.lattice import session_for
from sparkfcil.limits import MAX_ROWS
from sparkfcil.miner.arrays import taken
from sparkfcil.miner.labelling import labelled
from sparkfcil.parcels import PIECES, Parcel, collected, packed
from sparkfcil.pipeline.stages import Stages
from sparkfcil.questions.columns import column_named, items_column
from sparkfcil.questions.options import TOP, RecommendOptions
from sparkfcil.questions.rule_index import MEASURES, SIDES, RuleIndex, offer_schema
from sparkfcil.redaction import redacted
from sparkfcil.results.publish import publishing
from sparkfcil.results.schemas import items_of
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.results.tables import Tables

NAME = "recommendations"  # of the table, and of the kind of result

# The index is a model that every task holds, at about 100 bytes a rule.
MAX_RULES = 5_000_000


def recommend(
    rules: DataFrame | AnyPath,
    baskets: DataFrame | AnyPath,
    *,
    top: int | None = TOP,
    score: str = "confidence",
    group_by: str | Sequence[str] | None = None,
    output: AnyPath | None = None,
    overwrite: bool = False,
    max_rows: int = MAX_ROWS,
    spark: SparkSession | None = None,
    **reading: Any,
) -> DataFrame:
    """For each basket the `top` items that it lacks, a row each, with the rule behind each one.

    `rules` is a DataFrame of rules, or a stored result that has them. `reading` takes the options of
    docs/inputs.md. With `output` the rows are published there. docs/questions.md gives the columns.
    Where the rules have groups, `group_by` names the baskets' group columns if their names differ.
    """
    options = RecommendOptions(top=top, score=score, max_rows=max_rows)
    spark = session_for(rules, baskets.sparkSession if isinstance(baskets, DataFrame) else spark)
    rules_path = None
    if not isinstance(rules, DataFrame):
        stored = open_result(spark, rules)
        if "rules" not in stored.manifest["rows"]:
            raise InputError(f"{redacted(stored.path)} holds no rules. Derive them with `sparkfcil rules`.")
        rules, rules_path = stored.table("rules"), stored.path
    groups = [name for name in rules.columns if name.lower() not in OWN_COLUMNS]
    source = _grouped_like(groups, spark, baskets, ReadOptions(**reading), texts_of("group_by", group_by))
    if output is None:
        return _recommendations(rule_index(rules, score, groups=groups), source, options).dataframe(NAME)
    stages, inputs = Stages(), [*source.paths, *([rules_path] if rules_path else rules.inputFiles())]
    with publishing(spark, output, overwrite=overwrite, inputs=inputs) as staging:
        with stages.stage("index", "Indexing the rules"):
            index = rule_index(rules, score, groups=groups)
        with stages.stage("recommend", "Recommending"):
            options.limit().add(staging.write(_recommendations(index, source, options))[NAME])
        details = {"parameters": asdict(options), "rules": rules_path, "input": source.description}
        staging.publish(NAME, details | {"seconds": stages.seconds})
    return open_result(spark, output).table(NAME)


def _grouped_like(
    groups: list[str],
    spark: SparkSession,
    baskets: DataFrame | AnyPath,
    options: ReadOptions,
    given: Sequence[str],
) -> BasketSource:
    """The baskets with a column for each of the rules' group columns, under that column's name."""
    about = f"The rules are grouped by {listed(groups)}" if groups else "The rules have no groups"
    try:
        source = read_baskets(
            spark, baskets, options, keys=True, group_by=given or list(map(input_name, groups))
        )
    except InputError as error:
        if not groups or "no column" not in str(error):
            raise
        raise InputError(
            f"{about}. {error} Name the baskets' columns with --group-by, or drop from the rules "
            "any column that is not a group's."
        ) from None
    if len(source.group_schema or ()) != len(groups):
        raise InputError(f"{about}. Give --group-by once for each such column, or leave it out.")
    renamed = [field.with_name(name) for field, name in zip(source.group_schema or (), groups, strict=True)]
    return replace(source, group_schema=pa.schema(renamed))


def rule_index(
    rules: DataFrame, score: str, max_rules: int = MAX_RULES, *, groups: Sequence[str] = ()
) -> RuleIndex:
    needed = [*SIDES, *(name for name in MEASURES if name != "score")]
    if missing := [name for name in needed if name not in rules.columns]:
        raise InputError(f"The rules have no column {missing[0]!r}. Give those of `Lattice.rules`.")
    lists = dict.fromkeys(SIDES, items_of(items_column(rules, SIDES[0])[1]))
    if all(f"{side}_names" in rules.columns for side in SIDES):
        lists |= {f"{side}_names": items_of(pa.string()) for side in SIDES}
    group_schema = schema_of(rules.select(*map(column_named, groups)))
    schema = pa.schema([*group_schema, *(lists | MEASURES).items()])

    def build(batches: Batches) -> Batches:
        table = pa.Table.from_batches((conformed(batch, schema) for batch in batches), schema)
        if len(table) > max_rules:
            raise LimitError(
                f"There are more than {max_rules:,} rules, which is the most that a recommender holds. "
                "Derive fewer, with --top, or a higher confidence or threshold."
            )
        if any(table[name].null_count for name in needed):
            raise InputError("Some rules hold nulls. Give those of `Lattice.rules`.")
        content = np.frombuffer(pickle.dumps(RuleIndex(table, group_count=len(groups))), np.uint8)
        return packed(iter([Parcel(0, pa.record_batch({"bytes": content}))]))

    wanted = rules.select(*(column_named(score if name == "score" else name) for name in schema.names))
    built = collected(map_batches(numbered(wanted).limit(max_rules + 1).repartition(1), build, PIECES))
    # Spark runs no function on an empty partition.
    return pickle.loads(built[0].batch["bytes"].to_numpy()) if built else RuleIndex(schema.empty_table())


def _recommendations(index: RuleIndex, source: BasketSource, options: RecommendOptions) -> Tables:
    offered = [pa.field("rank", pa.int32()), *offer_schema(index.labels.type, index.named)]
    keys = source.key_schema or pa.schema([("basket", items_of(source.item_type))])
    groups, decode = list(source.group_schema or ()), source.decode
    keys = renamed_apart(keys, [field.name for field in groups + offered], "basket_")
    schema = pa.schema([*groups, *keys, *offered])

    def produce(batches: Batches, wanted: Collection[str]) -> Iterator[tuple[str, pa.RecordBatch]]:
        limit = options.limit()
        for block in decode(batches, Tally()):
            identities, first = _items_batch(block) if block.keys is None else block.keys, 0
            known_by = [identities] if block.groups is None else [block.groups, identities]
            for ends, offers in index.offers_for(block, options.top):
                limit.add(len(offers))
                baskets = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
                if len(offers):
                    rank = np.arange(1, len(offers) + 1, dtype=np.int32) - ends[baskets]
                    known = [column for part in known_by for column in taken(part, first + baskets).columns]
                    yield NAME, pa.record_batch([*known, rank, *index.described(offers)], names=schema.names)
                first += len(ends) - 1

    return Tables(source.frame, produce, {NAME: schema})


def _items_batch(block: BasketBlock) -> pa.RecordBatch:
    """A basket without a key is known by its items, as they were read."""
    kept = block.codes >= 0
    offsets = np.append(0, np.cumsum(kept))[block.offsets].astype(np.int32)
    codes = pa.ListArray.from_arrays(offsets, block.codes[kept])
    return pa.record_batch({"basket": labelled(codes, block.labels, keep_coded=True)})
