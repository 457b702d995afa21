"""Files, sockets and buffers to and from host memory. Every sample is a fresh process."""

import os
import pickle
from collections.abc import Iterator

import numpy as np

import blosc_file
from harness import Bench, Command, Samples, timed, wake_free_memory
from tables import Table, save_memory_mib
from workloads import KINDS, MODES, Arrays, Workload, map_raw, write_raw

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


def blosc_write(raw: str, path: str, threads: str) -> None:
    arrays = [array.copy() for array in map_raw(raw).by_name().values()]
    blosc_file.prepare(int(threads))
    wake_free_memory(2 * os.path.getsize(raw))
    with timed("blosc2 save"):
        blosc_file.save(path, arrays, int(threads))


def blosc_save(raw: str, path: str, threads: str) -> None:
    blosc_write(raw, path, threads)
    os.unlink(path)


def blosc_load(raw: str, path: str, threads: str) -> None:
    expected = list(map_raw(raw).by_name().values())
    blosc_file.prepare(int(threads))
    wake_free_memory(3 * os.path.getsize(raw))
    with timed("blosc2 load"):
        arrays = blosc_file.load(path, int(threads))
    assert all(np.array_equal(*pair) for pair in zip(arrays, expected, strict=True))


def sample(bench: Bench, workload: Workload, threads: int, rounds: int) -> Samples:
    raw, output, blosc = workload.raw, bench.scratch / "output", bench.scratch / "blosc2"
    files = workload.csp | {"small": bench.scratch / "small.csp"}

    def ours(case: str, mode: str) -> Command:
        return bench.program("host", case, mode, threads, raw, files[mode], f"{output}-{case}")

    forms = ["hdf5", "iso"] if workload.kind == "graph" else ["hdf5"]
    bench.measure([bench.peer(hdf5_write, raw, bench.scratch / form, form) for form in forms])
    bench.measure([bench.peer(blosc_write, raw, blosc, threads)])
    once = bench.measure([ours("keep", "small"), ours("load", "small")])
    for name, path in (files | {"blosc2": blosc}).items():
        if path.exists():
            once[f"{name} bytes"] = [path.stat().st_size]
    bench.settle()

    commands = [ours(case, "none") for case in ("read", "write", "socket")]
    commands += [ours(case, mode) for case in ("load", "save", "send", "buffer") for mode in MODES]
    commands += [bench.peer(hdf5_load, bench.scratch / form, form) for form in forms]
    commands += [
        bench.peer(hdf5_save, raw, output),
        bench.peer(blosc_load, raw, blosc, threads),
        bench.peer(blosc_save, raw, f"{output}-blosc2", threads),
    ]
    return Samples(bench.measure(commands, rounds, warm_up=1) | once)


def add_memory(table: Table, samples: Samples, prefix: str, mode: str, threads: int) -> None:
    load, save = samples.largest(f"{mode} load memory"), samples.largest(f"{mode} save memory")
    table.memory(f"{prefix}load: peak above the matrix", load, 64, table.size or 0)
    table.memory(f"{prefix}save: peak above the matrix", save, save_memory_mib(mode, threads))


def uncompressed(table: Table, samples: Samples, with_peers: bool, threads: int) -> Table:
    median = samples.median
    load, save = median("none load"), median("none save")
    table.speedup("file to host", load, "read() into huge pages", median("read"), 1 / 1.4)
    if with_peers:
        table.speedup("file to host", load, "raw HDF5, one thread", median("hdf5 load"), 1.5)
    if "iso load" in samples:
        table.speedup("file to host", load, "raw HDF5, value stored once", median("iso load"))
    table.speedup("host to file, no fsync", save, "write()", median("write"), 0.8)
    if with_peers:
        table.speedup("host to file, no fsync", save, "raw HDF5", median("hdf5 save"))
    send = median("none send")
    table.speedup("Unix socket", send, "write() and read()", median("none socket"), 0.8)
    add_memory(table, samples, "", "none", threads)
    return table


def compressed(table: Table, samples: Samples, with_peers: bool, threads: int) -> Table:
    median = samples.median
    load, save = median("fast load"), median("fast save")
    table.speedup("file to host", load, "none", median("none load"))
    if with_peers:
        table.speedup("file to host", load, "blosc2", median("blosc2 load"), 2)
        table.speedup("file to host", load, "raw HDF5, one thread", median("hdf5 load"), 1)
    if "iso load" in samples:
        table.speedup("file to host", load, "raw HDF5, value stored once", median("iso load"), 1)
    table.speedup("host to file, no fsync", save, "none", median("none save"))
    if with_peers:
        table.speedup("host to file, no fsync", save, "blosc2", median("blosc2 save"), 1.5)
    table.speedup("Unix socket", median("fast send"), "none", median("none send"))
    table.speedup("serialize and deserialize", median("fast buffer"), "none", median("none buffer"))
    add_memory(table, samples, "", "fast", threads)
    other = "blosc2" if with_peers else "none"
    table.smaller("file size", median("fast bytes"), other, median(f"{other} bytes"))
    table.smaller("small, file size", median("small bytes"), other, median(f"{other} bytes"))
    table.rate("small, one load", median("small load"))
    table.rate("small, one save", median("small save"))
    add_memory(table, samples, "small, ", "small", threads)
    return table


def tiny(bench: Bench, rounds: int) -> Table:
    raw = bench.scratch / "tiny.raw"
    offsets, indices = np.array([0, 2, 3, 5], np.int32), np.array([0, 2, 1, 0, 2], np.int32)
    write_raw(raw, Arrays((3, 3), offsets, indices, np.arange(1.0, 6.0)))
    commands = [bench.program("host", "tiny", mode, 1, raw, "", "") for mode in MODES]
    samples = bench.measure([*commands, bench.peer(scipy_pickle, raw)], rounds)
    raw.unlink()

    table = Table("Host: a 3x3 matrix")
    none, fast = samples.median("none tiny"), samples.median("fast tiny")
    theirs = samples.median("pickle")
    table.speedup("serialize and deserialize, none", none, "SciPy's pickle", theirs, 5)
    table.speedup("serialize and deserialize, fast", fast, "none", none)
    threaded = samples.get("started a thread")
    table.amount("runs that started a thread", sum(threaded) if threaded else None, "", 0)
    return table


def run(bench: Bench) -> Iterator[Table]:
    rounds, threads = bench.rounds or 7, bench.threads or 2
    for kind in bench.kinds or KINDS:
        with bench.workload(kind, bench.entries or 10_000_000) as workload:
            samples = sample(bench, workload, threads, rounds)
        for mode, fill in (("none", uncompressed), ("fast", compressed)):
            title = f"Host, compression {mode}: {workload}, {threads} threads"
            yield fill(Table(title, workload.size), samples, bench.with_peers, threads)
    yield tiny(bench, rounds)
