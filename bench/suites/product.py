"""Planned products on a GPU against the faster of cuSPARSE's two CSR algorithms, preprocessed.

Tiling repeats a matrix's values, which a plan can exploit. "rows scaled" is the same pattern with
too many distinct values for that.
"""

from collections.abc import Iterator

from harness import Bench, Samples, real_matrices
from tables import Table
from workloads import KINDS, matrix_name

TARGETS = {"const": 3, "random": 1.6, "graph": 1.4}
REAL_MEAN, LEAST = 1.5, 0.97
MOST_PRODUCTS_TO_PREPARE = 30


def add_speedup(table: Table, name: str, samples: Samples, file: str, what: str) -> float | None:
    """Returns cuSPARSE's time."""
    times = [samples.median(f"{file} algorithm {number}") for number in (1, 2)]
    best = min((time for time in times if time), default=None)
    prefix = f"{file} bytes of "
    for key in (key for key in samples if key.startswith(prefix)):
        target = TARGETS.get(name, LEAST) if what == "plan" else LEAST
        title = f"{name} ({key.removeprefix(prefix)}): {what}"
        table.speedup(title, samples.median(f"{file} plan"), "cuSPARSE", best, target)
    return best


def add_rows(table: Table, name: str, samples: Samples, file: int, in_full: bool) -> None:
    best = add_speedup(table, name, samples, str(file), "plan")
    memory = next((key for key in samples if key.startswith(f"{file} bytes of ")), None)
    if not best or not memory:
        return
    add_speedup(table, name, samples, f"{file} scaled", "rows scaled")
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
    table.summarize("plan", mean=REAL_MEAN, least=LEAST)
    table.summarize("rows scaled")
    yield table
