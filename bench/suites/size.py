"""Whole file sizes for the Matrix Market files in the folder real of CSPARSE_TEST_DATA."""

import json
import lzma
import os
import statistics
from collections.abc import Iterator

import numpy as np

import blosc_file
from harness import Bench, Samples, SuiteFailed, real_matrices
from tables import Table
from workloads import matrix_name

FEWEST_ENTRIES = 20_000
PEERS = {"npz": "compressed npz", "blosc2": "blosc2"}
XZ = "xz over delta-coded indices"


def peer_sizes(source: str, entries: str, path: str) -> None:
    from scipy.io import mmread
    from scipy.sparse import csr_array, save_npz

    read = csr_array(mmread(source))
    assert read.nnz == int(entries), f"SciPy finds {read.nnz} entries in {source}, not {entries}"
    values = read.data.astype(np.complex128 if np.iscomplexobj(read.data) else np.float64)
    arrays = (values, read.indices.astype(np.int32), read.indptr.astype(np.int32))
    with open(path, "wb") as file:
        save_npz(file, csr_array(arrays, read.shape), compressed=True)
    print(json.dumps({"npz bytes": os.path.getsize(path)}))
    blosc_file.save(path, arrays, 1)
    print(json.dumps({"blosc2 bytes": os.path.getsize(path)}))
    os.unlink(path)
    parts = (values, *(np.diff(array, prepend=np.int32(0)) for array in arrays[1:]))
    print(json.dumps({"xz bytes": sum(len(lzma.compress(part.tobytes())) for part in parts)}))


def sample(bench: Bench) -> dict[str, Samples]:
    matrices, output = {}, bench.scratch / "output"
    for path in real_matrices():
        ours = bench.measure([bench.program("size", path, FEWEST_ENTRIES, output)])
        if "small bytes" in ours:
            theirs = bench.measure([bench.peer(peer_sizes, path, int(ours["entries"][0]), output)])
            matrices[matrix_name(path)] = Samples(ours | theirs)
    if not matrices:
        raise SuiteFailed(f"no real matrix has {FEWEST_ENTRIES} entries or more")
    return matrices


def each_matrix(matrices: dict[str, Samples]) -> Table:
    table = Table("File size: each real matrix. Small may pass npz or blosc2 by 3% and 1 KiB")
    for name, samples in matrices.items():
        fast, small = samples.median("fast bytes"), samples.median("small bytes")
        table.smaller(f"{name}: fast", fast, PEERS["npz"], samples.median("npz bytes"))
        sizes = {title: samples.median(f"{key} bytes") for key, title in PEERS.items()}
        known = [(size, title) for title, size in sizes.items() if size]
        if len(known) == len(PEERS):
            best, title = min(known)
            table.smaller(f"{name}: small", small, title, best, best / (1.03 * best + 1024))
        else:
            table.smaller(f"{name}: small", small, "the best peer", None)
        table.smaller(f"{name}: small against xz", small, XZ, samples.median("xz bytes"))
    table.summarize("fast")
    table.summarize("small against xz")
    return table


def means(matrices: dict[str, Samples]) -> Table:
    def mean(name: str) -> float | None:
        sizes = [size for samples in matrices.values() for size in samples.get(name, [])]
        return statistics.geometric_mean(sizes) if len(sizes) == len(matrices) else None

    table = Table(f"File size: geometric mean of {len(matrices)} real matrices")
    for mode, target, most in (("fast", 1.5, 1.05), ("small", 1.9, 0.82)):
        ours, entries = mean(f"{mode} bytes"), mean("entries")
        table.smaller(mode, ours, PEERS["npz"], mean("npz bytes"), target)
        table.smaller(mode, ours, PEERS["blosc2"], mean("blosc2 bytes"))
        table.smaller(mode, ours, XZ, mean("xz bytes"), 1 if mode == "small" else None)
        each = ours / entries if ours and entries else None
        table.amount(f"{mode}, bytes per entry", each, "", most)
    return table


def run(bench: Bench) -> Iterator[Table]:
    matrices = sample(bench)
    yield each_matrix(matrices)
    yield means(matrices)
