"""A file to a CuPy matrix, through the Python package and through CuPy's pickle."""

import importlib.util
from collections.abc import Iterator

from harness import Bench, SuiteSkipped, timed
from suites.gpu import PEER_LOADS, cupy_pickle
from suites.python import import_package, measure, ours, require_same
from tables import Table
from workloads import Workload


def load_to_cupy(build: str, raw: str, path: str) -> None:
    import cupy
    import cupyx.scipy.sparse  # noqa: F401

    csparse = import_package(build)
    for sample in ["first load"] + ["load"] * PEER_LOADS:
        matrix = None
        with timed(f"python gpu {sample}"):
            matrix = csparse.load(path, device=0).to_cupy()
            cupy.cuda.runtime.deviceSynchronize()
    require_same(matrix, raw, cupy.asnumpy)


def add_gpu(table: Table, bench: Bench, workload: Workload) -> None:
    raw, output = workload.raw, bench.scratch / "output"
    commands = [ours(bench, load_to_cupy, raw, workload.csp["fast"])]
    median = bench.measure([*commands, bench.peer(cupy_pickle, raw, output)]).median
    what = f"{workload.kind}: file to CuPy"
    table.speedup(what, median("python gpu load"), "CuPy's pickle", median("cupy load"))


def run(bench: Bench) -> Iterator[Table]:
    device = bench.probe("gpu")
    if not importlib.util.find_spec("cupy"):
        raise SuiteSkipped("it needs CuPy")
    synthetic, real = measure(bench, bench.entries or 54_000_000, add_gpu, f"Python on {device}")
    real.summarize("file to CuPy", mean=20)
    yield synthetic
    yield real
