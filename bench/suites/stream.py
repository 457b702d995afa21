"""A matrix written in blocks, beside a save of one that is in memory whole."""

import os
from collections.abc import Iterator

from harness import Bench
from tables import Table

ENTRY_BYTES = 12.16
BLOCK_ENTRIES = 1_000_000
TARGET_SPEED, TARGET_MIB = 0.7, 256


def run(bench: Bench) -> Iterator[Table]:
    entries, threads = bench.entries or 660_000_000, bench.threads or 2
    # The whole matrix and its file's pages should both fit in the memory that is free.
    free = os.sysconf("SC_AVPHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    counts = {"blocks": entries, "whole": min(entries, int(free / 3 / ENTRY_BYTES))}
    size = int(entries * ENTRY_BYTES)
    table = Table(
        f"Host, writing {size / 1e9:.2g} GB in blocks of 1M entries, {threads} threads", size
    )
    path = bench.scratch / "stream.csp"
    for mode in "none", "fast":
        commands = [
            bench.program("stream", path, mode, how, count, BLOCK_ENTRIES, threads)
            for how, count in counts.items()
        ]
        samples = bench.measure(commands, bench.rounds or 1)
        ours, whole = (size * (samples.median(f"{mode} {how}") or 0) or None for how in counts)
        against = f"csparse_save of {counts['whole'] * ENTRY_BYTES / 1e9:.2g} GB, scaled"
        table.speedup(f"blocks, {mode}", ours, against, whole, TARGET_SPEED)
        table.memory(f"resident, {mode}", samples.largest(f"{mode} peak"), TARGET_MIB)
    yield table
