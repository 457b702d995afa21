"""Checkpoints on the host: the wait for a snapshot, durable commits, and reopening a long file."""

from collections.abc import Iterator

from harness import Bench, Samples
from tables import Table

MOST_RATIO = 1.3
MOST_REOPEN_MS = 50
COMMITS = 100_000


def measure(bench: Bench, kind: str, entries: int, call: str, rounds: int) -> tuple[str, Samples]:
    with bench.workload(kind, entries) as workload:
        for path in workload.csp.values():
            path.unlink()
        bench.settle()
        files = (workload.raw, bench.scratch / "output")
        program = bench.program("checkpoint", call, bench.rounds or rounds, *files)
        return workload.kind, bench.measure([program])


def run(bench: Bench) -> Iterator[Table]:
    entries = bench.entries or 109_000_000
    kind, samples = measure(bench, (bench.kinds or ["random"])[0], entries, "snapshot", 5)
    table = Table(f"The caller's wait for a background save: {kind}, {entries / 1e6:.3g}M entries")
    copy = min(filter(None, map(samples.median, ("memcpy", "threaded copy"))), default=None)
    wait, first = samples.median("wait"), samples.median("first wait")
    table.speedup("a later save", wait, "the faster copy of the values", copy, 1 / MOST_RATIO)
    table.speedup("the first", first, "a copy into new memory", samples.median("first copy"))
    table.speedup("a later save", wait, "all of that save", samples.median("save"))
    yield table

    table = Table("A durable commit of 10 MB of the values")
    for source in bench.synthetic_and_real(["random"]):
        kind, samples = measure(bench, source, min(entries, 2_000_000), "commit", 15)
        early, late, bare = map(samples.median, ("early commit", "late commit", "write"))
        table.speedup(f"{kind}: commit", early, "write() and fdatasync()", bare, 1 / MOST_RATIO)
        table.speedup(f"{kind}: none", samples.median("raw commit"), "the same", bare)
        table.speedup(f"{kind}: from the 10,000th", late, "from the 10th", early)
    for name in "commit", "none", "from the 10,000th":
        table.summarize(name)
    yield table

    commits = min(COMMITS, entries // 100)
    output = bench.scratch / "output"
    bench.measure([bench.program("checkpoint", "grow", commits, output)])
    calls = [bench.program("checkpoint", call, commits // 3, output) for call in ("append", "load")]
    samples = bench.measure(calls, bench.rounds or 15)
    output.unlink(missing_ok=True)
    table = Table(f"Reopening {commits:,} commits of three entries")
    for name, what in ("append", "to append"), ("load", "to load one entry by name"):
        for figure, seconds in ("median", samples.median(name)), ("worst", samples.largest(name)):
            table.amount(f"{what}, {figure}", seconds and 1000 * seconds, " ms", MOST_REOPEN_MS)
    yield table
