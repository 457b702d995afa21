"""Computing on the host in f64, each operation against the best of MKL, GraphBLAS, Eigen and SciPy.

Sparse results are sorted. A plan is compared with a peer's prepared call or its plain one,
whichever is faster.
"""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace

import harness
import scipy_peer
from harness import Bench, Command, Samples, SuiteFailed
from operands import Operands, weighted_sum
from tables import Table

TARGETS = {
    "spmv": None,
    "spmv plan": 1.0,
    "transposed spmv": None,
    "transposed spmv plan": None,
    "pattern spmv": None,
    "f32 spmv": None,
    "spmm by rows": 1.0,
    "spmm by rows plan": 1.0,
    "spmm by columns": None,
    "spmm by columns plan": None,
    "solve": 0.9,
    "solve plan": None,
    "transposed solve": None,
    "transposed solve plan": None,
    "add": 1.3,
    "add on one pattern": 1.3,
    "spgemm": 1.0,
    "CSR to CSC": None,
    "ordered triplets": None,
    "shuffled triplets": None,
    "range of rows": None,
    "permute rows": None,
    "permute rows and columns": None,
    "stack vertically": None,
    "stack horizontally": None,
    "zero rows": None,
    "scale": None,
    "symmetry": None,
}
PEERS = ("MKL", "GraphBLAS", "Eigen", "SciPy")


def peers(bench: Bench, threads: int) -> list[Command]:
    """A peer's module is not imported here, since its package may be missing."""
    commands = {"SciPy": bench.peer(scipy_peer.measure, bench.scratch)}
    for name in "MKL", "GraphBLAS":
        words = [harness.__file__, f"{name.lower()}_peer", "measure", bench.scratch, threads]
        commands[name] = Command(name, [sys.executable, *words])
    commands["Eigen"] = bench.program("compute_eigen", bench.scratch, threads)
    return [replace(c, is_peer=True, prefix=f"{name} ") for name, c in commands.items()]


def check_answers(samples: Samples, operands: Operands) -> None:
    for name, compute in scipy_peer.operations(operands):
        answer = compute()
        expected, tolerance = weighted_sum(answer), 1e-9 * weighted_sum(abs(answer))
        for who in "", *(f"{peer} " for peer in PEERS):
            for key in f"{who}{name} answer", f"{who}{name} plan answer":
                for found in samples.get(key, []):
                    if not math.isclose(found, expected, abs_tol=tolerance):
                        raise SuiteFailed(f"{key} is {found}, but SciPy's is {expected}")


def best_peer(samples: Samples, name: str) -> tuple[str, float | None]:
    keys = [
        (peer, f"{peer} {call}") for peer in PEERS for call in (name, name.removesuffix(" plan"))
    ]
    times = [(seconds, peer) for peer, key in keys if (seconds := samples.median(key))]
    return min(times)[::-1] if times else ("", None)


def run(bench: Bench) -> Iterator[Table]:
    threads, entries = bench.threads or 2, bench.entries or 10_000_000
    table = Table(f"Computing on the host: {entries / 1e6:.3g}M entries, {threads} threads")
    operands = Operands(bench.scratch)
    for source in bench.synthetic_and_real(["random", "graph"]):
        with bench.workload(source, entries) as workload:
            operands.make(workload.raw)
            bench.settle()
            ours = bench.program("compute_host", bench.scratch, threads)
            samples = bench.measure([ours, *peers(bench, threads)], bench.rounds or 2)
            check_answers(samples, operands)
        for name in TARGETS:
            table.speedup(
                f"{workload.kind}: {name}", samples.median(name), *best_peer(samples, name)
            )
    for name, target in TARGETS.items():
        table.summarize(name, mean=target)
    yield table
