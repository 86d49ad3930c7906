"""The mining job from end to end: encode, plan, mine, merge."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from sparkfcil.inputs.source import BasketSource
from sparkfcil.keeping import kept_on_success
from sparkfcil.limits import RowLimit
from sparkfcil.miner.root import Root
from sparkfcil.parcels import Flow
from sparkfcil.pipeline.balance import Split
from sparkfcil.pipeline.encode import encoding
from sparkfcil.pipeline.highlights import top_itemsets
from sparkfcil.pipeline.merge import checked, merged
from sparkfcil.pipeline.mine import mined
from sparkfcil.pipeline.plan import plan
from sparkfcil.pipeline.stages import Stages, roughly
from sparkfcil.results.staging import Staging
from sparkfcil.results.tables import Tables
from sparkfcil.thresholds import Threshold


@dataclass(frozen=True)
class MiningJob:
    """A planned job. One of its two methods runs it."""

    root: Root
    details: dict[str, Any]  # for the manifest
    stages: Stages
    _buckets: Flow
    _max_rows: int
    _doing: str

    def write(self, staging: Staging) -> None:
        with self.stages.stage("mine", self._doing):
            self._check_limit(staging.write(merged(self._buckets, self.root, self._max_rows)))
        self.details["top_itemsets"] = top_itemsets(staging.notes)

    def keep(self) -> tuple[Tables, dict[str, int]]:
        """The tables and their row counts. Spark keeps the packed buckets, as `Tables.frame`."""
        kept = self._buckets.settled()
        with kept_on_success(kept.frame), self.stages.stage("mine", self._doing):
            rows, notes = checked(kept, self.root, self._max_rows)
            self._check_limit(rows)
        self.details["top_itemsets"] = top_itemsets(notes)
        return merged(kept, self.root, self._max_rows), rows

    def _check_limit(self, rows: dict[str, int]) -> None:
        RowLimit(self._max_rows).add(rows["closed_itemsets"] + rows["generators"] + rows["edges"])


@contextmanager
def mining_job(
    source: BasketSource, threshold: Threshold, max_rows: int, split: Split
) -> Iterator[MiningJob]:
    stages = Stages()
    with ExitStack() as held:
        with stages.stage("encode", "Reading baskets"):
            encoded = held.enter_context(encoding(source))
            census = encoded.census
            root = encoded.root(threshold.count_among(census.baskets))
        with stages.stage("plan", f"Planning for {census.baskets:,} baskets at count {root.min_count:,}"):
            planned = plan(encoded, root, max_rows, split)
        details = {
            "parameters": threshold.describe() | {"max_rows": max_rows},
            "input": source.description,
            "baskets": census.baskets,
            "min_count": root.min_count,
            "best_item_freq": int(root.vocabulary.freq.max())
            if len(root.vocabulary)
            else encoded.best_freq(),
            "first_basket": census.first and asdict(census.first),
            "dropped": dict(census.dropped),
            "tasks": len(planned.tasks),
            "buckets": planned.buckets,
            "trunk_nodes": len(planned.database.tops) - 1,
            "seconds": stages.seconds,
        }
        doing = f"Mining about {roughly(planned.estimate.closed)} closed itemsets"
        yield MiningJob(root, details, stages, mined(encoded, root, planned, max_rows), max_rows, doing)
