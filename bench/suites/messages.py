"""The reader and the writer: A and b through a socket, finding a name, and the example service."""

import os
import statistics
import subprocess
from collections.abc import Iterator

import numpy as np

from harness import Bench, timed
from tables import Table

TARGET_SPEED, TARGET_FIND_MS = 0.95, 1


def cross_socket(bench: Bench) -> Table:
    entries = bench.entries or 10_000_000
    table = Table(f"A and b through a Unix socket, {entries / 1e6:g}M entries")
    with_real = bench.with_peers and "CSPARSE_TEST_DATA" in os.environ
    real = [str(path) for path in bench.long_real_matrices()] if with_real else []
    for kind in bench.kinds or ["random", "graph", *real]:
        with bench.workload(kind, entries) as workload:
            bench.settle()
            path, ways = workload.csp["none"], ("entries", "matrix")
            commands = [bench.program("messages", "socket", path, way) for way in ways]
            samples = bench.measure(commands, bench.rounds or 21, warm_up=1)
            ours, theirs = (workload.size * (samples.median(way) or 0) or None for way in ways)
            what = f"{workload.kind}: reader and writer"
            table.speedup(what, ours, "csparse_send, byte for byte", theirs, TARGET_SPEED)
    table.summarize("reader and writer")
    return table


def find_in_hdf5(path: str, count: str) -> None:
    import h5py

    with h5py.File(path, "w", libver="latest") as file:
        for number in range(int(count)):
            file[f"step{number}"] = np.arange(100.0)
    with h5py.File(path) as file:
        for number in np.random.default_rng(0).integers(int(count), size=1000):
            with timed("hdf5"):
                file[f"step{number}"][()]


def find_names(bench: Bench) -> Table:
    count = min(100_000, (bench.entries or 10**9) // 100 + 1)
    table = Table(f"One vector of 100 numbers by name, among {count:,} entries")
    path = bench.scratch / "names"
    ours = bench.program("messages", "names", path, count)
    samples = bench.measure([ours, bench.peer(find_in_hdf5, path, count)])
    path.unlink(missing_ok=True)
    times = samples.get("find")
    table.speedup("find and load", samples.median("find"), "h5py", samples.median("hdf5"))
    for name, figure in ("mean", statistics.mean), ("worst", max):
        milliseconds = 1e3 * figure(times) if times else None
        table.amount(f"find and load, {name}", milliseconds, " ms", TARGET_FIND_MS)
    against = "csparse_load_dense by name"
    table.speedup("opening", samples.median("open"), against, samples.median("load_dense"))
    return table


def use_service(bench: Bench) -> Table:
    table = Table("The example service: one small request and its reply")
    path = bench.scratch / "socket"
    line = [bench.build / "csparse_solver_service", path]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as service:
        try:
            if service.stdout:
                service.stdout.readline()
            samples = bench.measure([bench.program("messages", "service", path)])
        finally:
            service.kill()
    path.unlink(missing_ok=True)
    for name, figure in ("median", samples.median), ("worst", samples.largest):
        what = f"beside a stalled client, {name}"
        table.speedup(what, figure("beside"), "alone", figure("alone"))
    return table


def run(bench: Bench) -> Iterator[Table]:
    yield cross_socket(bench)
    yield find_names(bench)
    if (bench.build / "csparse_solver_service").exists():
        yield use_service(bench)
    else:
        bench.problems.append("the service was left out: this build has no examples")
