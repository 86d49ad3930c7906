"""The rules of a `Lattice`, as a DataFrame or as a published result of their own."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from pyspark.sql import DataFrame

from sparkfcil.pipeline.coded import vocabulary_of
from sparkfcil.pipeline.stages import Stages
from sparkfcil.results.publish import publishing
from sparkfcil.results.store import AnyPath
from sparkfcil.results.stored import open_result
from sparkfcil.rules.delivery import delivery
from sparkfcil.rules.derivation import Derivation
from sparkfcil.rules.job import RULES, RulesJob
from sparkfcil.rules.options import RuleOptions
from sparkfcil.rules.spreadsheet import Spreadsheet, sheet_content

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
    results = [path for path in (lattice.path, output) if path is not None]
    sheet = None if csv is None else Spreadsheet(spark, csv, overwrite=overwrite, apart_from=results)
    vocabulary = vocabulary_of(lattice)
    derivation = Derivation.of(options, vocabulary, lattice.baskets, max_rows)
    claim = (
        nullcontext()
        if output is None
        else publishing(spark, output, overwrite=overwrite, inputs=lattice.inputs)
    )
    with claim as staging:
        with stages.stage("rules", "Deriving rules"):
            job = RulesJob.of(
                delivery(spark, lattice.kept or lattice.table, vocabulary, lattice.rows), derivation
            )
            rows = job.write(staging) if staging else job.count()
        if sheet:
            content = sheet_content(staging.table(RULES) if staging else job.dataframe(), rows, options.by)
        if staging:
            source = {"lattice": lattice.path, "baskets": lattice.baskets, "min_count": lattice.min_count}
            staging.publish(RULES, source | job.details | {"seconds": stages.seconds})
    if sheet:
        sheet.write(content)
    return job.dataframe() if output is None else open_result(spark, output).table(RULES)
