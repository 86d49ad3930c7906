"""Splitting the database by prefix class: each task gets only the baskets that its classes lie in."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sparkfcil.executors import core_count
from sparkfcil.miner.arrays import narrowed
from sparkfcil.miner.encoding import Rows, project, project_shard
from sparkfcil.miner.root import Interval, Root, Top
from sparkfcil.miner.search import Searcher
from sparkfcil.parcels import Flow, Parcel, Parcels, collected
from sparkfcil.pipeline.balance import Part, Split, even_parts, even_samples, survey_size, task_shares
from sparkfcil.pipeline.encode import block_of

Search = Callable[[Interval, list[Rows]], Parcels]

LEAST_SURVEYED_BYTES = 8_000_000  # by one task


@dataclass(frozen=True)
class Sharded:
    """A database with its trunk and its shards. With no `sizes`, `baskets` are the blocks of one shard."""

    root: Root
    tops: list[Top]
    shards: list[Interval]
    baskets: Flow
    sizes: Sequence[int] = ()  # bytes
    most_bytes: int = 0  # of the shards that share a task

    def digests(
        self, searcher: type[Searcher], digest_of: Callable[[np.ndarray, int], pa.RecordBatch]
    ) -> list[pa.RecordBatch]:
        """The survey of each shard. `digest_of` takes samples and a number of points."""
        root, size = self.root, survey_size(self._cores, len(self.shards))
        number_of = {shard: number for number, shard in enumerate(self.shards)}

        def search(shard: Interval, rows: list[Rows]) -> Parcels:
            samples = even_samples(searcher(root, rows, shard).survey, shard, size.probes)
            digest = digest_of(samples, size.points)
            yield Parcel(0, digest.replace_schema_metadata({"shard": str(number_of[shard])}))

        sizes = self.sizes or [0]
        parts = [Part(float(sizes[number]), number, shard) for shard, number in number_of.items()]
        tasks = self._packed(parts, min(self._cores, math.ceil(sum(sizes) / LEAST_SURVEYED_BYTES)))
        digests = [parcel.batch for parcel in collected(self.run(tasks, search).pieces())]
        return sorted(digests, key=lambda digest: int(digest.schema.metadata[b"shard"]))

    def tasks(self, digests: Sequence[pa.RecordBatch], split: Split) -> list[list[Part]]:
        shares = task_shares(digests, self._cores, split)
        return self._packed(even_parts(self.shards, digests, shares, split), len(shares))

    def run(self, tasks: Sequence[Sequence[Part]], search: Search) -> Flow:
        """Run `search` on every part, with a partition for each task."""
        root, is_spread = self.root, bool(self.sizes)
        places = defaultdict(list)
        for to, parts in enumerate(tasks):
            for at, part in enumerate(parts):
                places[part.shard].append((to, at, part.interval))

        def addressed(rows: Rows, to: int, at: int) -> Parcel:
            ints = rows.ints if len(tasks) == 1 else narrowed(rows.ints, rows.ints.max(initial=0))
            about = {"task": to, "part": at, "count": rows.count, "checksum": rows.checksum}
            metadata = {name: str(value) for name, value in about.items()}
            return Parcel(0, pa.record_batch({"ints": ints}, metadata=metadata), to)

        def deal_rows(parcels: Parcels) -> Parcels:
            for to, at, interval in places[0]:
                if not interval.start:  # the root may be alone in its task, which must still learn its number
                    yield addressed(Rows(0, np.empty(0, np.int32), 0), to, at)
            for parcel in parcels:
                wanted = places[int(parcel.batch.schema.metadata[b"shard"]) if is_spread else 0]
                ranges = [interval.classes for _, _, interval in wanted]
                projected: Iterable[Rows] = (
                    project_shard(parcel.batch, root, root.top_of(wanted[0][2]), ranges)
                    if is_spread
                    else project(*block_of(parcel), root, ranges)
                )
                for rows, (to, at, _) in zip(projected, wanted, strict=True):
                    if rows.count:
                        yield addressed(rows, to, at)

        def run_task(parcels: Parcels) -> Parcels:
            # Not the partition's own number, which would change inside a caller's union.
            rows, number = defaultdict(list), 0
            for _, batch, _ in parcels:
                about = {key.decode(): int(value) for key, value in batch.schema.metadata.items()}
                number = about["task"]
                rows[about["part"]].append(Rows(about["count"], batch["ints"].to_numpy(), about["checksum"]))
            for at, part in enumerate(tasks[number]):
                yield from search(part.interval, rows.pop(at, []))

        dealt = self.baskets.then(deal_rows)
        return (dealt.gathered() if len(tasks) == 1 else dealt.dealt(len(tasks))).then(run_task)

    @property
    def _cores(self) -> int:
        return core_count(self.baskets.frame.sparkSession)

    def _packed(self, parts: Sequence[Part], count: int) -> list[list[Part]]:
        """About `count` tasks of even work, or more where the shards' bytes call for it."""
        if not self.sizes:
            return [[part] for part in parts]
        all_bytes = sum(min(self.sizes[part.shard], self.most_bytes) for part in parts)
        count = max(count, 1, math.ceil(all_bytes / self.most_bytes))
        tasks: list[list[Part]] = [[] for _ in range(count)]
        loads = [(0.0, 0, number) for number in range(count)]
        for part in sorted(parts, key=lambda part: -part.work):
            if loads[0][1] and loads[0][1] + self.sizes[part.shard] > self.most_bytes:
                heapq.heapreplace(loads, (0.0, 0, len(tasks)))
                tasks.append([])
            work, size, number = heapq.heappop(loads)
            tasks[number].append(part)
            heapq.heappush(loads, (work + part.work, size + self.sizes[part.shard], number))
        return sorted(filter(None, tasks), key=lambda task: -sum(part.work for part in task))
