"""Whether time and memory grow in step with the matrix: each format at two sizes."""

from collections.abc import Iterator

from harness import Bench, Command, Samples, SuiteFailed, last_words
from tables import Table
from workloads import Workload

ENDINGS = ("csp", "mtx", "npz", "petsc")


def sample(bench: Bench, workload: Workload, threads: int) -> Samples:
    samples = Samples()
    for ending in ENDINGS:
        path = bench.scratch / f"input.{ending}"
        words = ["convert", workload.csp["none"], path, "--compress", "none"]
        if (made := Command("csparse", [bench.build / "csparse", *words]).run()).returncode != 0:
            raise SuiteFailed(last_words(made))
        commands = [
            bench.program("formats", way, f"{way} .{ending}", threads, workload.raw, file)
            for way, file in (("load", path), ("save", bench.scratch / f"output.{ending}"))
        ]
        samples |= bench.measure(commands, bench.rounds or 3)
        path.unlink()
    return samples


def run(bench: Bench) -> Iterator[Table]:
    entries, threads = bench.entries or 100_000_000, bench.threads or 2
    for kind in bench.kinds or ["random"]:
        results = []
        for count in entries // 10, entries:
            with bench.workload(kind, count) as workload:
                results.append((workload, sample(bench, workload, threads)))
        table = Table(f"Scaling, {threads} threads: {results[0][0]}; and {results[1][0]}")
        for ending in ENDINGS:
            for workload, samples in results:
                for name in f"load .{ending}", f"save .{ending}":
                    seconds = samples.median(name)
                    each = seconds and seconds / workload.nnz * 1e9
                    table.amount(f"{name}, {workload.nnz} entries", each, " ns an entry")
                peak = samples.largest(f"none load .{ending} memory")
                share = peak and peak / workload.size
                table.amount(f"load .{ending}: peak memory over the matrix's", share, "x")
        yield table
