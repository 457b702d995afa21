"""Assembling again through a csparse_assembly, against csparse_from_triplets in the same place."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from harness import Bench
from operands import Operands
from tables import Table

TARGET = 8


def mesh(count: int) -> Any:
    """The 8 x 8 matrix of each cell of a cube in turn, as a finite element code lists them."""
    from scipy.sparse import coo_array

    cells = max(1, round((count / 64) ** (1 / 3)))
    nodes = np.arange((cells + 1) ** 3).reshape((cells + 1,) * 3)
    shifts = itertools.product([slice(0, -1), slice(1, None)], repeat=3)
    corners = np.stack([nodes[shift].ravel() for shift in shifts], axis=1)
    places = (np.repeat(corners, 8, axis=1).ravel(), np.tile(corners, 8).ravel())
    return coo_array((np.random.default_rng(0).random(64 * cells**3), places))


def run(bench: Bench) -> Iterator[Table]:
    count, operands = bench.entries or 10_000_000, Operands(bench.scratch)
    tables = {
        place: Table(f"Assembling again on the {place}: {count / 1e6:.3g}M triplets")
        for place in bench.probe("assembly").split()
    }

    def measure(name: str, order: str, listed: Any) -> None:
        operands.write_triplets("triplets", listed, shuffled=order == "shuffled")
        for place, table in tables.items():
            program = bench.program("assembly", place, bench.scratch / "triplets", *listed.shape)
            samples = bench.measure([program], bench.rounds or 1)
            anew = samples.median("from triplets")
            table.speedup(f"{name}: {order}", samples.median("run"), "from_triplets", anew, TARGET)
            table.speedup(f"{name}: {order}, creating", samples.median("create"), "the same", anew)

    measure("mesh", "by cells", mesh(count))
    for source in bench.synthetic_and_real(["random", "graph"]):
        with bench.workload(source, count) as workload:
            listed = operands.matrix(workload.raw.name).tocoo()
            for order in "by rows", "shuffled":
                measure(workload.kind, order, listed)
    for table in tables.values():
        for order in "by rows", "shuffled":
            table.summarize(order, mean=TARGET)
            table.summarize(f"{order}, creating")
        yield table
