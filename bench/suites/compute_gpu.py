"""Computing on a GPU in f64, each operation against the better of cuSPARSE and CuPy.

A product with a block is compared with cuSPARSE's fastest algorithm in its faster order.
"""

from collections.abc import Iterator

import numpy as np

import cupy_peer
from harness import Bench, Samples
from operands import TERMS_PER_ENTRY
from tables import Table
from workloads import Arrays, map_raw

OPERATIONS = {
    "CSR to CSC": 1.0,
    "half of the rows": 1.0,
    "spgemm": 1.0,
    "add": None,
    "stack": None,
    "permute rows": None,
    "permute both": None,
    "scale": None,
    "zero rows": None,
    "symmetry": None,
}
BLOCKS = [f"{columns} by {order}" for order in ("rows", "columns") for columns in (4, 16, 64)]
TARGETS = {
    "graph: add": 5,
    **{f"random: {name}": t for name, t in zip(BLOCKS, (2, 4, 1.8, 1, 1, 1), strict=True)},
}


def first_left_row(A: Arrays) -> int:
    """Where the left operand of the sparse product begins, as in Operands."""
    rows, cols = A.shape
    lengths = np.diff(A.offsets) if rows == cols else np.bincount(A.indices)
    terms_from_end = np.cumsum(lengths[A.indices[::-1]], dtype=np.int64)
    entries = np.searchsorted(terms_from_end, TERMS_PER_ENTRY * len(A.indices), side="right")
    return int(np.searchsorted(A.offsets, len(A.indices) - entries))


def best_peer(samples: Samples, name: str) -> tuple[str, float | None]:
    ending = f" {name.split()[0]} by " if name in BLOCKS else f" {name}"
    keys = [key for key in samples if key.startswith(("cuSPARSE", "CuPy")) and ending in key]
    seconds, key = min(((samples.median(key) or 0, key) for key in keys), default=(0, "none"))
    return key.split()[0], seconds or None


def run(bench: Bench) -> Iterator[Table]:
    device, entries = bench.probe("compute_gpu"), bench.entries or 56_000_000
    table = Table(f"{device}: computing with {entries / 1e6:.3g}M entries")
    for source in bench.synthetic_and_real(["random", "graph"]):
        with bench.workload(source, entries) as workload:
            operands = workload.raw, first_left_row(map_raw(workload.raw))
            commands = [
                bench.program("spmm", workload.raw),
                bench.program("compute_gpu", *operands),
                bench.peer(cupy_peer.measure, *operands),
            ]
            samples = bench.measure(commands, bench.rounds or 1)
        for name in *BLOCKS, *OPERATIONS:
            what, peer = f"{workload.kind}: {name}", best_peer(samples, name)
            if name in samples:
                table.speedup(what, samples.median(name), *peer, TARGETS.get(what))
            if name in BLOCKS:
                table.speedup(f"{what}, one call", samples.median(f"{name}, one call"), *peer)
            if f"cuSPARSE {name}" in samples:
                theirs = samples.median(f"cuSPARSE {name}")
                table.speedup(f"{what}, cuSPARSE alone", samples.median(name), "cuSPARSE", theirs)
    for name in *BLOCKS, *OPERATIONS:
        for variant in "", ", one call", ", cuSPARSE alone":
            table.summarize(name + variant, mean=OPERATIONS.get(name + variant))
    yield table
