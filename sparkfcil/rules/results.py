"""The rules of a `Lattice`, as a DataFrame or as a published result of their own."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from pyspark.sql import DataFrame

from sparkfcil.groups.rules import GroupRulesJob
from sparkfcil.pipeline.balance import Split
from sparkfcil.pipeline.coded import vocabulary_of
from sparkfcil.pipeline.stages import Stages
from sparkfcil.results.publish import publishing
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.rules.delivery import delivery
from sparkfcil.rules.derivation import Derivation
from sparkfcil.rules.job import RULES, RulesJob
from sparkfcil.rules.options import RuleOptions
from sparkfcil.rules.spreadsheet import sheet_content, spreadsheet_file

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice


def rules_of(
    lattice: "Lattice",
    options: RuleOptions,
    *,
    output: AnyPath | None,
    csv: AnyPath | None,
    overwrite: bool,
    max_rows: int,
) -> DataFrame:
    spark, stages = lattice.spark, Stages()
    origin = lattice.path or lattice.manifest.get("lattice")  # one group has no folder of its own
    results = [path for path in (origin, output) if path is not None]
    sheet = None if csv is None else spreadsheet_file(spark, csv, overwrite=overwrite, apart_from=results)
    claim = (
        nullcontext()
        if output is None
        else publishing(spark, output, overwrite=overwrite, inputs=lattice.inputs)
    )
    with claim as staging:
        with stages.stage("rules", "Deriving rules"):
            job = _job(lattice, options, max_rows)
            rows = job.write(staging) if staging else job.count()
        if sheet:
            content = sheet_content(staging.table(RULES) if staging else job.dataframe(), rows, options.by)
        if staging:
            source = {"lattice": origin, "baskets": lattice.baskets, "min_count": lattice.min_count}
            if "group" in lattice.manifest:
                source["group"] = lattice.manifest["group"]
            staging.publish(RULES, source | job.details | {"seconds": stages.seconds})
    if sheet:
        sheet.write(content)
    return job.dataframe() if output is None else open_result(spark, output).table(RULES)


def _job(lattice: "Lattice", options: RuleOptions, max_rows: int) -> RulesJob | GroupRulesJob:
    if lattice.group_by:
        return GroupRulesJob.of(lattice, options, max_rows, Split())
    vocabulary = vocabulary_of(lattice)
    derivation = Derivation.of(options, vocabulary, lattice.baskets, max_rows)
    return RulesJob.of(
        delivery(lattice.spark, lattice.kept or lattice.table, vocabulary, lattice.rows), derivation
    )
