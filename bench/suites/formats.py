"""Matrix Market and npz files that SciPy wrote, beside SciPy. Every sample is a fresh process."""

import gzip
import importlib.util
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from harness import Bench, Samples, SuiteSkipped, timed, wake_free_memory
from tables import Table
from workloads import KINDS, Workload, map_raw

TEXT_TARGET = 1.5
MEMORY_TARGET = 2
ORDERS = {
    "rows.mtx": "read .mtx in row order",
    "columns.mtx": "read .mtx in column order",
    "shuffled.mtx": "read .mtx, shuffled",
}
GZIPPED = "rows.mtx.gz"
ARCHIVES = {"stored.npz": "read .npz, stored", "deflated.npz": "read .npz, deflated"}


def scipy_matrix(raw: str) -> Any:
    from scipy.sparse import csr_array

    arrays = map_raw(raw)
    return csr_array((arrays.values, arrays.indices, arrays.offsets), arrays.shape, copy=True)


def scipy_io(threads: str) -> Any:
    """This is the setting that threadpoolctl changes. The compiled part is loaded ahead."""
    import scipy.io

    importlib.import_module("scipy.io._fast_matrix_market._fmm_core")
    vars(importlib.import_module("scipy.io._fast_matrix_market"))["PARALLELISM"] = int(threads)
    return scipy.io


def write_inputs(raw: Path, folder: Path) -> None:
    from scipy.io import mmwrite
    from scipy.sparse import coo_array, save_npz

    matrix = scipy_matrix(str(raw))
    entries, order = matrix.tocoo(), np.random.default_rng(0).permutation(matrix.nnz)
    shuffled = (entries.data[order], (entries.row[order], entries.col[order]))
    listings = (entries, matrix.tocsc(), coo_array(shuffled, matrix.shape))
    for name, listing in zip(ORDERS, listings, strict=True):
        mmwrite(folder / name, listing, symmetry="general")
    with (folder / "rows.mtx").open("rb") as text, gzip.open(folder / GZIPPED, "wb", 4) as packed:
        shutil.copyfileobj(text, packed)
    for name, compressed in zip(ARCHIVES, (False, True), strict=True):
        save_npz(folder / name, matrix, compressed)


def scipy_load(name: str, threads: str, raw: str, path: str) -> None:
    from scipy.sparse import load_npz

    io = scipy_io(threads)
    wake_free_memory(4 * os.path.getsize(raw))
    with timed(f"scipy {name}"):
        found = load_npz(path) if name in ARCHIVES else io.mmread(path, spmatrix=False).tocsr()
    arrays = (found.indptr, found.indices, found.data)
    assert all(map(np.array_equal, arrays, map_raw(raw).by_name().values()))


def scipy_save(threads: str, raw: str, path: str) -> None:
    """Naming the symmetry spares mmwrite the search for one."""
    io, matrix = scipy_io(threads), scipy_matrix(raw)
    wake_free_memory(4 * os.path.getsize(raw))
    with timed("scipy write"):
        io.mmwrite(path, matrix, symmetry="general")
    os.unlink(path)


def sample(bench: Bench, workload: Workload, threads: int) -> Samples:
    raw, output = workload.raw, bench.scratch / "output.mtx"
    write_inputs(raw, bench.scratch)
    bench.settle()
    commands = []
    for name in (*ORDERS, GZIPPED, *ARCHIVES):
        arguments = (name, threads, raw, bench.scratch / name)
        commands += [
            bench.program("formats", "load", *arguments),
            bench.peer(scipy_load, *arguments),
        ]
    commands += [
        bench.program("formats", "save", "write", threads, raw, output),
        bench.peer(scipy_save, threads, raw, output),
    ]
    return bench.measure(commands, bench.rounds or 5)


def tabulate(samples: Samples, workload: Workload, threads: int) -> Table:
    table = Table(f"Other formats: {workload}, {threads} threads")

    def compare(name: str, what: str, peer: str, target: float | None) -> None:
        table.speedup(what, samples.median(name), peer, samples.median(f"scipy {name}"), target)

    for name, what in ORDERS.items():
        compare(name, what, "mmread and tocsr", TEXT_TARGET)
    compare(GZIPPED, "read .mtx.gz in row order", "mmread and tocsr", None)
    compare("write", "write .mtx", "mmwrite", TEXT_TARGET)
    for name, what in ARCHIVES.items():
        compare(name, what, "load_npz", 1)
    for name, what in ORDERS.items():
        peak = samples.largest(f"none {name} memory")
        share = None if peak is None else peak / workload.size
        table.amount(f"{what}: peak memory over the matrix's", share, "x", MEMORY_TARGET)
    return table


def run(bench: Bench) -> Iterator[Table]:
    if not importlib.util.find_spec("scipy"):
        raise SuiteSkipped("it needs SciPy to write its inputs")
    threads = bench.threads or 2
    for kind in bench.kinds or KINDS:
        with bench.workload(kind, bench.entries or 10_000_000) as workload:
            samples = sample(bench, workload, threads)
        yield tabulate(samples, workload, threads)
