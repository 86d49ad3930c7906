"""`local.mine` compiled for an x86 processor without AVX-512, against this one, and its assembly."""

import json
import os
import re
import subprocess
import sys
from functools import partial

from benchmarks.cases import UNTUNED, Case
from benchmarks.harness import Contender, expect, print_table, race, scratch

CASES = [case for case in UNTUNED if case.edges and case.edges > 100_000]
TARGETS = {"This processor": {}, "Haswell (AVX2)": {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}}
# AVX-512 counts bits with one instruction, and AVX2 with a look-up table in a register.
VECTOR_POPCOUNT = re.compile(r"vpopcntq.*zmm|vpsadbw.*ymm")


def run(repeats: int) -> None:
    rows = []
    with scratch() as new_path:
        for name, settings in TARGETS.items():
            # Only a fresh compilation has its assembly at hand.
            environment = os.environ | settings | {"SPARKFCIL_CACHE": new_path()}
            printed = subprocess.check_output([sys.executable, "-m", __name__, str(repeats)], env=environment)
            rows.append([name, *json.loads(printed)])
    print_table("`local.mine` by processor, s", ["Compiled for", "Popcount", *map(str, CASES)], rows)


def _measure(repeats: int) -> list[object]:
    from sparkfcil import local
    from sparkfcil.kernels.lattice.bvcl import search

    def contender(case: Case) -> Contender:
        mine = partial(local.mine, case.baskets(), min_count=case.count)
        return Contender(mine, lambda lattice: expect(len(lattice.edges), case.edges))

    local.mine([[1], [2]], min_count=1)
    popcount = VECTOR_POPCOUNT.search(search.inspect_asm(search.signatures[0]))
    times = race({str(case): contender(case) for case in CASES}, repeats)
    return [f"`{popcount[0].split()[0]}`" if popcount else "scalar", *times.values()]


if __name__ == "__main__":
    print(json.dumps(_measure(int(sys.argv[1]))))
