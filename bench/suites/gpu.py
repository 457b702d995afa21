"""Files to and from a GPU. Each library has one process, where its first load is timed apart.

Uncompressed speed does not depend on the values, so one workload shows it and meets the peers. The
PyTorch peers move three plain tensors and check nothing. A save to /dev/null always has 2 threads.
"""

import os
import pickle
from collections.abc import Callable, Iterator
from typing import Any

from harness import Bench, Command, Samples, timed
from nvcomp_peer import CODECS, nvcomp_sizes
from suites.disk import add_disk
from tables import Row, Table, save_memory_mib
from workloads import KINDS, UNCOMPRESSED_KIND, Workload, map_raw

PEER_LOADS = 3
FAST_RATES = {"const": 150, "graph": 80}  # targets for loads, in GB/s
NULL_RATES = {"const": 150, "graph": 80, "random": 40}  # and for saves to /dev/null


def time_peer(
    name: str,
    path: str,
    save: Callable[[], object],
    load: Callable[[], object],
    synchronize: Callable[[], object],
) -> None:
    try:
        synchronize()
        with timed(f"{name} save"):
            save()
        for sample in ["first load"] + ["load"] * PEER_LOADS:
            with timed(f"{name} {sample}"):
                loaded = load()
                synchronize()
            del loaded
    finally:
        if os.path.exists(path):
            os.unlink(path)


def pytorch(raw: str, path: str) -> None:
    """Two peers share the process, since importing PyTorch takes longer than timing them."""
    import torch

    tensors = {key: torch.from_numpy(array).cuda() for key, array in map_raw(raw).by_name().items()}
    try:
        time_peer(
            "torch",
            path,
            lambda: torch.save(tensors, path),
            lambda: torch.load(path, map_location="cuda:0", weights_only=True),
            torch.cuda.synchronize,
        )
    finally:
        from safetensors.torch import load_file, save_file

        time_peer(
            "safetensors",
            path,
            lambda: save_file(tensors, path),
            lambda: load_file(path, device="cuda:0"),
            torch.cuda.synchronize,
        )


def cupy_pickle(raw: str, path: str) -> None:
    import cupy
    from cupyx.scipy.sparse import csr_matrix

    arrays = map_raw(raw)
    parts = tuple(cupy.asarray(part) for part in (arrays.values, arrays.indices, arrays.offsets))
    matrix = csr_matrix(parts, shape=arrays.shape)

    def save() -> None:
        with open(path, "wb") as file:
            pickle.dump(matrix, file, pickle.HIGHEST_PROTOCOL)

    def load() -> Any:
        with open(path, "rb") as file:
            return pickle.load(file)

    time_peer("cupy", path, save, load, cupy.cuda.runtime.deviceSynchronize)


def sample(bench: Bench, workload: Workload) -> Samples:
    raw, output = workload.raw, bench.scratch / "output"

    def ours(first: str, rounds: int) -> Command:
        files = (raw, *workload.csp.values(), f"{output}-{first}")
        return bench.program("gpu", first, rounds, bench.threads or 0, *files)

    commands = [ours("fast", bench.rounds or 3), bench.peer(nvcomp_sizes, raw)]
    if workload.kind == UNCOMPRESSED_KIND:
        commands += [
            ours("none", 0),
            bench.peer(pytorch, raw, f"{output}-torch"),
            bench.peer(cupy_pickle, raw, f"{output}-cupy"),
        ]
    return bench.measure(commands)


def add_memory(table: Table, samples: Samples, mode: str, threads: int) -> None:
    kept = samples.median(f"{mode} device memory")
    table.memory("load: peak host memory", samples.median(f"{mode} load memory"), 64)
    table.memory("load: GPU memory kept above the matrix", kept, 64, table.size or 0)
    peak, kept = (samples.median(f"{mode} save {name}") for name in ("memory", "device memory"))
    table.memory("save: peak host memory", peak, save_memory_mib(mode, threads))
    table.memory("save: GPU memory kept afterwards", kept, 64)


def add_encoder(table: Table, samples: Samples, prefix: str, workload: Workload) -> None:
    """How fast and how small a save from the GPU is, with no disk in the way."""
    median, size = samples.median, samples.median("fast bytes")
    table.rate(f"{prefix}GPU to /dev/null", median("fast null"), NULL_RATES.get(workload.kind))
    seconds = median("fast null CPU")
    table.amount(f"{prefix}its host CPU time", seconds and 1e3 * seconds, " ms")
    on_host = workload.csp["fast"].stat().st_size
    table.smaller(f"{prefix}size against the host's", size, "the host's encoder", on_host)
    for name in (f"nvCOMP {codec}" for codec in (*CODECS, "best")):
        if name in samples:
            table.smaller(f"{prefix}size against {name}", size, name, median(f"{name} bytes"))
            table.rate(f"{prefix}{name}, in device memory", median(name))

    fast, none, plain = median("fast send"), median("none send"), median("none bytes")
    table.speedup(f"{prefix}Unix socket", fast, "none", none)
    share = 100 * (none / fast) / (plain / size) if fast and none and plain and size else None
    table.rows.append(Row(f"{prefix}that as a share of the size ratio", "", "", "", share, "%"))


def uncompressed(table: Table, samples: Samples, with_peers: bool, threads: int) -> Table:
    median = samples.median
    peers = [
        ("safetensors", "safetensors", 3),
        ("cupy", "CuPy's pickle", 15),
        ("torch", "torch.load and torch.save", 15),
    ]
    if not with_peers:
        peers = []

    load, first_load = median("none load"), median("none first load")
    save, first_save = median("none save"), median("none first save")
    table.rate("file to GPU", load, 25)
    table.speedup("file to GPU", load, "pinned copy", median("pinned copy"))
    for key, name, target in peers:
        table.speedup("file to GPU", load, name, median(f"{key} load"), target)
    table.rate("a process's first load", first_load)
    for key, name, _ in peers:
        table.speedup("a process's first load", first_load, name, median(f"{key} first load"))
    table.amount("making the CUDA context, before that", median("context"), " s")
    table.speedup("GPU to file, no fsync", save, "write() from the host", median("write"), 0.85)
    table.rate("a process's first save", first_save)
    for key, name, _ in peers:
        table.speedup("a process's first save", first_save, name, median(f"{key} save"))
    add_disk(table, samples, "", "none")
    add_memory(table, samples, "none", threads)
    return table


def compressed(table: Table, samples: Samples, workload: Workload, threads: int) -> Table:
    median = samples.median
    load, rate = median("fast load"), FAST_RATES.get(workload.kind)
    table.rate("file to GPU", load, rate)
    table.speedup("file to GPU", load, "none", median("none load"), None if rate else 1)
    table.speedup("file to GPU", load, "pinned copy", median("pinned copy"))
    table.rate("a process's first load", median("fast first load"))
    table.speedup("GPU to file, no fsync", median("fast save"), "none", median("none save"))
    table.rate("a process's first save", median("fast first save"))
    add_encoder(table, samples, "", workload)
    add_disk(table, samples, "", "fast")
    add_memory(table, samples, "fast", threads)
    sizes = {mode: path.stat().st_size for mode, path in workload.csp.items()}
    table.smaller("file size", sizes["fast"], "none", sizes["none"])
    return table


def run(bench: Bench) -> Iterator[Table]:
    device = bench.probe("gpu")
    threads = bench.threads or len(os.sched_getaffinity(0))
    for kind in bench.kinds or KINDS:
        with bench.workload(kind, bench.entries or 109_000_000) as workload:
            samples = sample(bench, workload)
            subject = f"{workload}, {bench.threads or 'default'} threads"
            if kind == UNCOMPRESSED_KIND:
                table = Table(f"{device}, compression none: {subject}", workload.size)
                yield uncompressed(table, samples, bench.with_peers, threads)
            table = Table(f"{device}, compression fast: {subject}", workload.size)
            yield compressed(table, samples, workload, threads)
