"""Real matrices from Matrix Market, beside SciPy. They are listed by columns, as most published
files are, and as one triangle where the original is."""

from collections.abc import Iterator
from pathlib import Path

from harness import Bench, SuiteSkipped
from suites.formats import scipy_load, scipy_matrix
from tables import Table

NAME = "real.mtx"


def write_input(original: Path, raw: Path, path: Path) -> None:
    from scipy.io import mminfo, mmwrite

    mmwrite(path, scipy_matrix(str(raw)).tocsc(), symmetry=mminfo(original)[-1])


def run(bench: Bench) -> Iterator[Table]:
    if not bench.with_peers:
        raise SuiteSkipped("it only compares with a peer")
    entries, threads = bench.entries or 10_000_000, bench.threads or 2
    table = Table(
        f"Matrix Market: real matrices tiled to {entries / 1e6:.3g}M entries, {threads} threads"
    )
    for path in bench.long_real_matrices():
        with bench.workload(str(path), entries) as workload:
            write_input(path, workload.raw, bench.scratch / NAME)
            bench.settle()
            arguments = (NAME, threads, workload.raw, bench.scratch / NAME)
            commands = [
                bench.program("formats", "load", *arguments),
                bench.peer(scipy_load, *arguments),
            ]
            samples = bench.measure(commands, bench.rounds or 3)
        ours, theirs = samples.median(NAME), samples.median(f"scipy {NAME}")
        table.speedup(f"{workload.kind}: read", ours, "mmread and tocsr", theirs)
        peak = samples.largest(f"none {NAME} memory")
        table.amount(f"{workload.kind}: peak memory", peak and peak / workload.size, "x")
    table.summarize("read")
    table.summarize("peak memory")
    yield table
