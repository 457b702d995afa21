"""Files, sockets and buffers to and from host memory. Every sample is a fresh process."""

import os
import pickle
from collections.abc import Iterator

import numpy as np

from harness import Bench, timed, wake_free_memory
from tables import Table
from workloads import KINDS, Arrays, Workload, map_raw, write_raw

PICKLE_ROUND_TRIPS = 5000


def hdf5_write(raw: str, path: str, name: str) -> None:
    """Contiguous, uncompressed data sets. Binsparse's iso form stores a constant value once."""
    import h5py

    arrays = {key: array.copy() for key, array in map_raw(raw).by_name().items()}
    if name == "iso":
        arrays["values"] = arrays["values"][:1]
    wake_free_memory(2 * os.path.getsize(raw))
    with timed(f"{name} save"), h5py.File(path, "w-") as file:
        for key, array in arrays.items():
            file.create_dataset(key, data=array)


def hdf5_save(raw: str, path: str) -> None:
    hdf5_write(raw, path, "hdf5")
    os.unlink(path)


def hdf5_load(path: str, name: str) -> None:
    import h5py

    wake_free_memory(3 * os.path.getsize(path))
    with timed(f"{name} load"), h5py.File(path, "r") as file:
        arrays = {key: file[key][...] for key in file}
    assert arrays["offsets"][-1] == len(arrays["indices"])


def scipy_pickle(raw: str) -> None:
    from scipy.sparse import csr_array

    arrays = map_raw(raw)
    matrix = csr_array((arrays.values, arrays.indices, arrays.offsets), arrays.shape, copy=True)
    with timed("pickle", PICKLE_ROUND_TRIPS):
        for _ in range(PICKLE_ROUND_TRIPS):
            pickle.loads(pickle.dumps(matrix, pickle.HIGHEST_PROTOCOL))


def large(bench: Bench, workload: Workload, threads: int, rounds: int) -> Table:
    output = bench.scratch / "output"
    forms = ["hdf5", "iso"] if workload.kind == "graph" else ["hdf5"]
    bench.measure([bench.peer(hdf5_write, workload.raw, bench.scratch / f, f) for f in forms])
    bench.settle()

    commands = [
        bench.program("host", case, threads, workload.raw, workload.csp, f"{output}-{case}")
        for case in ("load", "read", "save", "write", "send", "socket")
    ]
    commands += [bench.peer(hdf5_load, bench.scratch / form, form) for form in forms]
    commands += [bench.peer(hdf5_save, workload.raw, output)]
    samples = bench.measure(commands, rounds, warm_up=1)
    median = samples.median

    table = Table(f"Host: {workload}, {threads} threads", workload.size)
    load, save = median("load"), median("save")
    table.speedup("file to host", load, "read() into huge pages", median("read"), 1 / 1.4)
    if bench.with_peers:
        table.speedup("file to host", load, "raw HDF5, one thread", median("hdf5 load"), 1.5)
        if "iso" in forms:
            table.speedup("file to host", load, "raw HDF5, value stored once", median("iso load"))
    table.speedup("host to file, no fsync", save, "write()", median("write"), 0.8)
    if bench.with_peers:
        table.speedup("host to file, no fsync", save, "raw HDF5", median("hdf5 save"))
    table.speedup("Unix socket", median("send"), "write() and read()", median("socket"), 0.8)
    table.memory("load: peak above the matrix", samples.largest("load memory"), 64, workload.size)
    table.memory("save: peak above the matrix", samples.largest("save memory"), 64)
    return table


def small(bench: Bench, rounds: int) -> Table:
    raw = bench.scratch / "small.raw"
    offsets, indices = np.array([0, 2, 3, 5], np.int32), np.array([0, 2, 1, 0, 2], np.int32)
    write_raw(raw, Arrays((3, 3), offsets, indices, np.arange(1.0, 6.0)))
    commands = [bench.program("host", "small", 1, raw, "", ""), bench.peer(scipy_pickle, raw)]
    samples = bench.measure(commands, rounds)
    raw.unlink()

    table = Table("Host: a 3x3 matrix")
    ours, theirs = samples.median("small"), samples.median("pickle")
    table.speedup("serialize and deserialize", ours, "SciPy's pickle", theirs, 5)
    threaded = samples.get("small started a thread")
    table.amount("runs that started a thread", sum(threaded) if threaded else None, "", 0)
    return table


def run(bench: Bench) -> Iterator[Table]:
    rounds = bench.rounds or 7
    for kind in bench.kinds or KINDS:
        with bench.workload(kind, bench.entries or 10_000_000) as workload:
            yield large(bench, workload, bench.threads or 2, rounds)
    yield small(bench, rounds)
