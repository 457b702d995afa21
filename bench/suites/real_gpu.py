"""Real matrices between a file and a GPU, with the default compression, beside the link."""

from collections.abc import Iterator

from harness import Bench
from tables import Table


def run(bench: Bench) -> Iterator[Table]:
    device = bench.probe("gpu")
    entries = bench.entries or 54_000_000
    table = Table(f"{device}: real matrices tiled to {entries / 1e6:.3g}M entries")
    for path in bench.long_real_matrices():
        with bench.workload(str(path), entries) as workload:
            files = (workload.raw, *workload.csp.values(), bench.scratch / "output")
            command = bench.program("gpu", "fast", bench.rounds or 1, bench.threads or 0, *files)
            median = bench.measure([command]).median
        table.size, name = workload.size, workload.kind
        table.rate(f"{name}: load", median("fast load"))
        table.rate(f"{name}: load, uncompressed", median("none load"))
        table.rate(f"{name}: pinned copy", median("pinned copy"))
        table.rate(f"{name}: save", median("fast save"))
        table.rate(f"{name}: write() from the host", median("write"))
    for what in "load", "load, uncompressed", "pinned copy", "save", "write() from the host":
        table.summarize(what)
    yield table
