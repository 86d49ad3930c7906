"""The inputs of the mining benchmarks."""

from typing import NamedTuple

import pyarrow as pa

from benchmarks.harness import data_file, read_fimi
from benchmarks.quest import quest_baskets

GENERATED = {
    "quest-T20I6D200K": {"baskets": 200_000, "length": 20, "pattern_length": 6, "seed": 1},
    "quest-T8I3D1M": {
        "baskets": 1_000_000,
        "length": 8,
        "pattern_length": 3,
        "items": 20_000,
        "patterns": 10_000,
        "seed": 2,
    },
    "quest-T30I8D20K": {
        "baskets": 20_000,
        "length": 30,
        "pattern_length": 8,
        "items": 120,
        "patterns": 60,
        "seed": 3,
    },
}


class Case(NamedTuple):
    data: str
    count: int
    edges: int | None = None  # known from a separate implementation; no peer here gives edges

    def __str__(self) -> str:
        return f"{self.data} {self.count}"

    @property
    def path(self) -> str:
        return str(data_file(f"fimi/{self.data}.dat"))

    def baskets(self) -> pa.Array:
        if self.data in GENERATED:
            return quest_baskets(**GENERATED[self.data])
        return read_fimi(data_file(f"fimi/{self.data}.dat"))


HARD = [
    Case("mushroom", 1, 1_362_867),
    Case("chess", 959, 45_414_104),
    Case("connect", 6756, 55_134_170),
    Case("c73d10k", 3500, 49_193_075),
    Case("retail", 2, 6_194_356),
    Case("T10I4D100K", 2, 7_627_356),
    Case("BMS-WebView-1", 5, 6_935_108),
]

# The kernels' constants were not fitted to these.
UNTUNED = [
    Case("chess", 1279, 10_652_617),
    Case("connect", 27023, 1_381_042),
    Case("c73d10k", 6000, 729_908),
    Case("retail", 10, 438_042),
    Case("T10I4D100K", 500, 1_800),
    Case("BMS-WebView-1", 30, 575_255),
    Case("quest-T20I6D200K", 40),
    Case("quest-T8I3D1M", 10),
    Case("quest-T30I8D20K", 1000),
]
