"""The Python package with its default options, against the C call and SciPy's save_npz.

Every sample is a fresh process, and leaves out the imports.
"""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from harness import Bench, Command, timed, wake_free_memory
from tables import Table
from workloads import KINDS, Workload, map_raw


def import_package(build: str) -> Any:
    sys.path.insert(0, f"{build}/python")
    import csparse

    return csparse


def in_scipy(raw: str) -> Any:
    import scipy.sparse

    arrays = map_raw(raw)
    parts = tuple(map(np.array, (arrays.values, arrays.indices, arrays.offsets)))
    return scipy.sparse.csr_array(parts, shape=arrays.shape)


def require_same(found: Any, raw: str, to_host: Callable[[Any], Any] = np.asarray) -> None:
    expected = map_raw(raw).by_name().values()
    for ours, theirs in zip((found.indptr, found.indices, found.data), expected, strict=True):
        if not np.array_equal(to_host(ours), theirs):
            sys.exit("the matrix that was loaded is not the one that was saved")


def load(build: str, raw: str, path: str) -> None:
    import scipy.sparse  # noqa: F401

    csparse = import_package(build)
    wake_free_memory(3 * os.path.getsize(raw))
    with timed("python load"):
        matrix = csparse.load(path).to_scipy()
    require_same(matrix, raw)


def save(build: str, raw: str, path: str) -> None:
    csparse, matrix = import_package(build), in_scipy(raw)
    with timed("python save"):
        csparse.save(path, matrix)
    print(f'{{"python size": {os.path.getsize(path)}}}')
    os.unlink(path)


def save_npz(raw: str, path: str) -> None:
    import scipy.sparse

    matrix = in_scipy(raw)
    with timed("npz save"):
        scipy.sparse.save_npz(path, matrix)
    print(f'{{"npz size": {os.path.getsize(path)}}}')
    os.unlink(path)


def ours(bench: Bench, function: Callable[..., None], *arguments: object) -> Command:
    return replace(bench.peer(function, bench.build, *arguments), is_peer=False)


def add_host(table: Table, bench: Bench, workload: Workload) -> None:
    raw, csp, output = workload.raw, workload.csp["fast"], bench.scratch / "output"
    bench.settle()
    loads = [
        bench.program("host", "load", "fast", 0, raw, csp, output),
        ours(bench, load, raw, csp),
    ]
    saving = ours(bench, save, raw, f"{output}.csp")
    samples = bench.measure([*loads, saving], bench.rounds or 7)
    median, npz = samples.median, bench.measure([bench.peer(save_npz, raw, f"{output}.npz")]).median
    name = workload.kind
    table.speedup(f"{name}: load and to_scipy", median("python load"), "C", median("fast load"))
    table.speedup(f"{name}: save, with fsync", median("python save"), "save_npz", npz("npz save"))
    table.smaller(f"{name}: size", median("python size"), "save_npz", npz("npz size"))


def measure(
    bench: Bench, entries: int, add: Callable[[Table, Bench, Workload], None], title: str
) -> tuple[Table, Table]:
    """The tables of the synthetic and of the real matrices."""
    subject = f"{title}, {entries / 1e6:.3g}M entries"
    synthetic, real = Table(f"{subject}: synthetic"), Table(f"{subject}: real matrices")
    for kind in bench.synthetic_and_real(list(KINDS)):
        with bench.workload(kind, entries) as workload:
            table = real if Path(kind).suffix else synthetic
            table.size = workload.size
            add(table, bench, workload)
    return synthetic, real


def run(bench: Bench) -> Iterator[Table]:
    synthetic, real = measure(bench, bench.entries or 10_000_000, add_host, "Python on the host")
    real.summarize("load and to_scipy", mean=1 / 1.1)
    real.summarize("save, with fsync", mean=20)
    real.summarize("size", least=1)
    yield synthetic
    yield real
