"""Real matrices between host memory and a file. Every sample is a fresh process."""

from collections.abc import Iterator

from harness import Bench, Command, Samples
from suites.host import blosc_save
from tables import Table, save_memory_mib
from workloads import Workload

MODES = ("none", "fast", "small")


def sample(bench: Bench, workload: Workload, threads: int) -> Samples:
    raw, output = workload.raw, bench.scratch / "output"

    def ours(case: str, mode: str, owner: str = "") -> Command:
        path = bench.scratch / f"{owner}{workload.kind}-{mode}.csp"
        return bench.program("host", case, mode, threads, raw, path, f"{output}-{case}")

    def before(case: str) -> list[Command]:
        return bench.earlier([ours(case, mode, "before-") for mode in MODES])

    small = bench.measure([ours("keep", "small"), *before("keep")])
    bench.settle()
    commands = [ours("write", "none"), ours("save", "fast"), ours("read", "none")]
    commands += [ours("load", mode) for mode in MODES]
    commands += [*before("load"), bench.peer(blosc_save, raw, f"{output}-blosc2", threads)]
    return Samples(small | bench.measure(commands, bench.rounds or 3))


def add_matrix(table: Table, samples: Samples, name: str, threads: int) -> None:
    median = samples.median
    save = median("fast save")
    table.speedup(f"{name}: save against write()", save, "write()", median("write"))
    table.speedup(f"{name}: save against blosc2", save, "blosc2", median("blosc2 save"))
    table.rate(f"{name}: save, small", median("small save"))
    for mode in "fast", "small":
        peak, most = samples.largest(f"{mode} save memory"), save_memory_mib(mode, threads)
        table.memory(f"{name}: save's peak memory, {mode}", peak, most)
    table.rate(f"{name}: read() into huge pages", median("read"))
    for mode in MODES:
        load, before = median(f"{mode} load"), median(f"before {mode} load")
        table.rate(f"{name}: load, {mode}", load)
        if before:
            table.speedup(f"{name}: load against before, {mode}", load, "--before", before)


def summarize(summary: Table, table: Table, threads: int) -> Table:
    """Saving has targets for 2 threads and for 16."""
    mean, least = {2: (0.7, 0.35), 16: (None, 1.3)}.get(threads, (None, None))
    summary.summarize("save against write()", table, mean, least)
    summary.summarize("save against blosc2", table, {2: 2}.get(threads))
    summary.summarize("save, small", table, {2: 0.15, 16: 6 * 0.15}.get(threads))
    summary.summarize("read() into huge pages", table)
    for mode in MODES:
        summary.summarize(f"load, {mode}", table)
        summary.summarize(f"load against before, {mode}", table, mean=1)
    return summary


def run(bench: Bench) -> Iterator[Table]:
    threads = bench.threads or 2
    entries = bench.entries or (10_000_000 if threads <= 4 else 20_000_000)
    subject = f"tiled to {entries / 1e6:.3g}M entries, {threads} threads, no fsync"
    table = Table(f"Host, each real matrix: {subject}")
    for path in bench.long_real_matrices():
        with bench.workload(str(path), entries) as workload:
            table.size = workload.size
            add_matrix(table, sample(bench, workload, threads), workload.kind, threads)
    yield table
    yield summarize(Table(f"Host, all real matrices: {subject}"), table, threads)
