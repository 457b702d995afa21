"""A durable collective checkpoint of A, b and x, beside PETSc's if the build found PETSc."""

import os
import shutil
from collections.abc import Iterator

from harness import Bench, Command, SuiteSkipped
from suites.mpi import MPIRUN
from tables import Table


def run(bench: Bench) -> Iterator[Table]:
    if not shutil.which("mpirun"):
        raise SuiteSkipped("mpirun was not found")
    bench.probe("mpi_checkpoint")
    names = ["mpi_checkpoint"]
    if (bench.build / "bench_mpi_petsc").exists():
        names.append("mpi_petsc")
    elif bench.with_peers:
        bench.problems.append("PETSc is left out: pkg-config did not find it for this build")
    counts = [ranks for ranks in (1, 2, 4, 8, 16) if ranks <= len(os.sched_getaffinity(0))]
    sources = bench.synthetic_and_real(["random"])
    entries = bench.entries or 20_000_000
    table = Table(f"Collective checkpoint with a thread a rank: {entries / 1e6:.3g}M entries")
    for source in sources:
        with bench.workload(source, entries) as workload:
            bench.settle()
            arguments = (bench.rounds or 3, workload.csp["fast"], bench.scratch / "output")
            alone = None
            for ranks in counts if source == sources[0] else dict.fromkeys([1, counts[-1]]):
                programs = [bench.program(name, *arguments) for name in names]
                launch = [*MPIRUN, "-n", ranks]
                samples = bench.measure(
                    [Command(p.name, [*launch, *p.words], "petsc" in p.name) for p in programs]
                )
                ours, what = samples.median("checkpoint"), f"{workload.kind}: {ranks} ranks"
                alone = alone or ours
                synced = min(filter(None, map(samples.median, ("petsc", "mpi-io"))), default=None)
                table.speedup(f"{what}, scaling", ours, "1 rank", alone)
                table.speedup(f"{what}, peer", ours, "PETSc's faster viewer, and fsync", synced)
                table.speedup(f"{what}, background", samples.median("wait"), "at once", ours)
    for name in "scaling", "peer", "background":
        for ranks in dict.fromkeys([1, counts[-1]]):
            table.summarize(f"{ranks} ranks, {name}")
    yield table
