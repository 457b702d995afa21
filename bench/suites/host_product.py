"""y = A x on the host in f64, beside SciPy, which uses one thread and allocates its result."""

from collections.abc import Iterator

import numpy as np

from harness import Bench, timed
from tables import Table
from workloads import KINDS, map_raw

REPEATS = 10


def scipy_product(raw: str) -> None:
    from scipy.sparse import csr_array

    arrays = map_raw(raw)
    matrix = csr_array((arrays.values, arrays.indices, arrays.offsets), arrays.shape, copy=True)
    x = 1 / np.arange(1, arrays.shape[1] + 1)
    first = matrix @ x
    with timed("scipy", REPEATS):
        for _ in range(REPEATS):
            last = matrix @ x
    assert np.array_equal(first, last)


def run(bench: Bench) -> Iterator[Table]:
    threads = bench.threads or 2
    for kind in bench.kinds or KINDS:
        with bench.workload(kind, bench.entries or 10_000_000) as workload:
            bench.settle()
            commands = [
                bench.program("host_product", count, REPEATS, workload.raw)
                for count in sorted({1, threads})
            ]
            commands.append(bench.peer(scipy_product, workload.raw))
            samples = bench.measure(commands, bench.rounds or 5)
        table, scipy = Table(f"Host SpMV: {workload}", workload.size), samples.median("scipy")
        if threads > 1:
            table.speedup(f"{threads} threads", samples.median("threads"), "SciPy", scipy, 1.5)
        table.speedup("1 thread", samples.median("one thread"), "SciPy", scipy)
        yield table
