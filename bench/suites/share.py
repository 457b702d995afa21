"""Handing a shareable matrix to another process, validation included, beside csparse_send."""

from collections.abc import Iterator

from harness import Bench
from tables import Table

HOST_TARGET = 5  # times the speed of a send
GPU_SECONDS_PER_BYTE = 5e-3 / 1.3e9


def run(bench: Bench) -> Iterator[Table]:
    places = bench.probe("share").split()
    for kind in bench.kinds or ["random"]:
        with bench.workload(kind, bench.entries or 109_000_000) as workload:
            table = Table(f"To another process: {workload}", workload.size)
            for place in places:
                program = bench.program("share", bench.rounds or 7, workload.raw, place)
                samples = bench.measure([program])
                ours, send = samples.median("hand-over"), samples.median("send")
                name, is_host = f"{place} hand-over", place == "host"
                table.speedup(name, ours, "csparse_send", send, HOST_TARGET if is_host else None)
                if not is_host:
                    allowed = GPU_SECONDS_PER_BYTE * workload.size
                    table.speedup(name, ours, "5 ms for 1.3 GB", allowed, 1)
                table.rate(f"{place} shareable copy", samples.median("making it shareable"))
            yield table
