"""Files to and from a GPU. Each library has one process, where its first load is timed apart.

Uncompressed speed does not depend on the values, so one workload is the default. The PyTorch peers
move three plain tensors and check nothing.
"""

import os
import pickle
from collections.abc import Callable, Iterator
from typing import Any

from harness import Bench, timed
from tables import Table
from workloads import Workload, map_raw

PEER_LOADS = 3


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


def measure(bench: Bench, workload: Workload, device: str) -> Table:
    rounds, threads, output = bench.rounds or 3, bench.threads or 0, bench.scratch / "output"
    samples = bench.measure(
        [
            bench.program("gpu", rounds, threads, workload.raw, workload.csp, output),
            bench.peer(pytorch, workload.raw, f"{output}-torch"),
            bench.peer(cupy_pickle, workload.raw, f"{output}-cupy"),
        ]
    )
    median = samples.median
    peers = [
        ("safetensors", "safetensors", 3),
        ("cupy", "CuPy's pickle", 15),
        ("torch", "torch.load and torch.save", 15),
    ]
    if not bench.with_peers:
        peers = []

    table = Table(f"{device}: {workload}, {threads or 'default'} threads", workload.size)
    load, first_load, save = median("load"), median("first load"), median("save")
    table.rate("file to GPU", load, 25)
    table.speedup("file to GPU", load, "pinned copy", median("pinned copy"))
    for key, name, target in peers:
        table.speedup("file to GPU", load, name, median(f"{key} load"), target)
    table.rate("a process's first load", first_load)
    for key, name, _ in peers:
        table.speedup("a process's first load", first_load, name, median(f"{key} first load"))
    table.amount("making the CUDA context, before that", median("context"), " s")
    table.speedup("GPU to file, no fsync", save, "write() from the host", median("write"), 0.85)
    table.rate("a process's first save", median("first save"))
    for key, name, _ in peers:
        table.speedup("a process's first save", median("first save"), name, median(f"{key} save"))
    table.memory("load: peak host memory", median("load memory"), 64)
    table.memory(
        "load: GPU memory kept above the matrix", median("device memory"), 64, workload.size
    )
    table.memory("save: peak host memory", median("save memory"), 64)
    return table


def run(bench: Bench) -> Iterator[Table]:
    device = bench.probe("gpu")
    for kind in bench.kinds or ["random"]:
        with bench.workload(kind, bench.entries or 109_000_000) as workload:
            yield measure(bench, workload, device)
