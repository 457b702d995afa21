"""Planned products on a GPU against the faster of cuSPARSE's two CSR algorithms, preprocessed."""

from collections.abc import Iterator

from harness import Bench, Samples, real_matrices
from tables import Table
from workloads import KINDS, matrix_name

TARGETS = {"const": 3, "random": 1.6}
ELSEWHERE = 0.95
MOST_PRODUCTS_TO_PREPARE = 30


def add_rows(table: Table, name: str, samples: Samples, file: int, in_full: bool) -> None:
    times = [samples.median(f"{file} algorithm {number}") for number in (1, 2)]
    best = min((time for time in times if time), default=None)
    prefix = f"{file} bytes of "
    memory = next((key for key in samples if key.startswith(prefix)), None)
    if not best or not memory:
        return
    what = f"{name} ({memory.removeprefix(prefix)}): plan"
    ours = samples.median(f"{file} plan")
    table.speedup(what, ours, "cuSPARSE", best, TARGETS.get(name, ELSEWHERE))
    for step in ("prepare", "refresh", "one call") if in_full else ("prepare",):
        most = MOST_PRODUCTS_TO_PREPARE if step == "prepare" else None
        seconds = samples.median(f"{file} {step}")
        table.amount(f"{name}, {step}", seconds and seconds / best, " cuSPARSE products", most)
    if in_full:
        table.amount(f"{name}, the plan's memory", samples.median(memory), " bytes an entry")


def run(bench: Bench) -> Iterator[Table]:
    device = bench.probe("product")
    entries = bench.entries or 109_000_000
    table = Table(f"{device}: y = A x with {entries / 1e6:.3g}M entries")
    for kind in bench.kinds or KINDS:
        with bench.workload(kind, entries) as workload:
            samples = bench.measure([bench.program("product", 1, workload.csp["fast"])])
            add_rows(table, kind, samples, 0, in_full=True)
    yield table

    paths = real_matrices()
    samples = bench.measure([bench.program("product", entries // 2, *paths)])
    table = Table(f"{device}: y = A x, real matrices tiled to {entries / 2e6:.3g}M entries")
    for file, path in enumerate(paths):
        add_rows(table, matrix_name(path), samples, file, in_full=False)
    table.summarize("plan")
    yield table
