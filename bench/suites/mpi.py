"""Between MPI ranks of one machine: a send beside MPI_Send, and how a collective load scales."""

import os
import shutil
from collections.abc import Iterator

from harness import Bench, Command, Samples, SuiteSkipped
from tables import Table

MPIRUN = ("mpirun", "--quiet", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none")
SEND_TARGET = 0.8


def launch(bench: Bench, ranks: int, call: str, *arguments: object) -> Samples:
    program = bench.program("mpi", call, bench.rounds or 3, *arguments)
    return bench.measure([Command(program.name, [*MPIRUN, "-n", ranks, *program.words])])


def run(bench: Bench) -> Iterator[Table]:
    if not shutil.which("mpirun"):
        raise SuiteSkipped("mpirun was not found")
    bench.probe("mpi")
    cores = len(os.sched_getaffinity(0))
    counts = [ranks for ranks in (1, 2, 4, 8, 16) if ranks <= cores]
    for kind in bench.kinds or ["random"]:
        with bench.workload(kind, bench.entries or 109_000_000) as workload:
            table = Table(f"MPI, from one rank to another: {workload}", workload.size)
            for threads in [bench.threads] if bench.threads else [1, 4] if cores >= 8 else [1]:
                samples = launch(bench, 2, "send", workload.raw, threads)
                name, ours = f"send, threads={threads}", samples.median("send")
                table.speedup(name, ours, "MPI_Send", samples.median("raw"), SEND_TARGET)
                table.speedup(name, ours, "the same, into used memory", samples.median("raw again"))
            yield table

            table = Table(f"MPI, collective load with a thread a rank: {workload}", workload.size)
            for mode, path in workload.csp.items():
                samples = launch(bench, counts[-1], "load", path)
                for ranks in counts:
                    name, alone = f"{mode}, ranks={ranks}", samples.median("seconds 1")
                    table.speedup(name, samples.median(f"seconds {ranks}"), "1 rank", alone)
                    most = samples.largest(f"bytes {ranks}") or None
                    table.smaller(f"{name}, most read", most, "the file", path.stat().st_size)
            yield table
