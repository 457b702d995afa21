"""Cold loads and durable saves on the host, beside O_DIRECT of the stored bytes.

Neither can be faster than the same call without the disk, so that is shown too: where it takes
longer than O_DIRECT, the processor sets the pace.
"""

import os
from collections.abc import Iterator

from harness import Bench, Samples
from tables import Table
from workloads import KINDS, UNCOMPRESSED_KIND

TARGET_SHARE = 0.85
CALLS = {"cold load": ("direct read", "load"), "durable save": ("direct write", "save")}


def add_disk(
    table: Table, samples: Samples, prefix: str, mode: str, target: float | None = TARGET_SHARE
) -> None:
    for call, (direct, cached) in CALLS.items():
        ours, limit, warm = (samples.median(f"{mode} {name}") for name in (call, direct, cached))
        table.speedup(f"{prefix}{call}", ours, "O_DIRECT of the stored bytes", limit, target)
        table.speedup(f"{prefix}{call} against a cached one", ours, "without the disk", warm)


def summarize_disk(summary: Table, table: Table) -> None:
    for call in CALLS:
        summary.summarize(call, table, mean=TARGET_SHARE)
        summary.summarize(f"{call} against a cached one", table)


def run(bench: Bench) -> Iterator[Table]:
    entries, threads = bench.entries or 40_000_000, bench.threads or 2
    subject = f"{entries / 1e6:.3g}M entries, {threads} threads"

    def add(table: Table, kind: str, modes: list[str], rounds: int, target: float | None) -> None:
        with bench.workload(kind, entries) as workload:
            for path in workload.csp.values():
                path.unlink()
            bench.settle()
            table.size, files = workload.size, (workload.raw, bench.scratch / "output")
            for mode in modes:
                samples = bench.measure([bench.program("disk", mode, threads, rounds, *files)])
                add_disk(table, samples, f"{workload.kind}, {mode}: ", mode, target)

    table = Table(f"Disk: {subject}")
    for kind in bench.kinds or KINDS:
        modes = ["none", "fast"] if kind == UNCOMPRESSED_KIND else ["fast"]
        add(table, kind, modes, bench.rounds or 5, TARGET_SHARE)
    yield table

    if not bench.kinds and "CSPARSE_TEST_DATA" in os.environ:
        table = Table(f"Disk, each real matrix: {subject}")
        for path in bench.long_real_matrices():
            add(table, str(path), ["fast"], bench.rounds or 3, None)
        yield table
        summary = Table(f"Disk, all real matrices: {subject}")
        summarize_disk(summary, table)
        yield summary
