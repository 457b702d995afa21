"""Transposing and assembling on the host, beside SciPy. Every sample is a fresh process."""

from collections.abc import Iterator

import numpy as np

from harness import Bench, timed, wake_free_memory
from tables import Table
from workloads import map_raw

TARGET = 1.5
CASES = {
    "transpose": ("CSR to CSC", "SciPy tocsc"),
    "ordered": ("from triplets in row order", "SciPy tocsr"),
    "shuffled": ("from shuffled triplets", "SciPy tocsr"),
}


def scipy_structure(raw: str, shuffle: str) -> None:
    """SciPy's tocsr also sorts each row and adds up its duplicates."""
    from scipy.sparse import coo_array, csr_array

    arrays = map_raw(raw)
    matrix = csr_array((arrays.values, arrays.indices, arrays.offsets), arrays.shape, copy=True)
    wake_free_memory(2 * arrays.size())
    with timed("scipy transpose"):
        result = matrix.tocsc()
    entries = matrix.tocoo()
    for name, places in (("ordered", slice(None)), ("shuffled", np.fromfile(shuffle, np.int32))):
        values, rows, cols = map(np.empty_like, (entries.data, entries.row, entries.col))
        values[places], rows[places], cols[places] = entries.data, entries.row, entries.col
        triplets = coo_array((values, (rows, cols)), arrays.shape)
        del result
        wake_free_memory(2 * arrays.size())
        with timed(f"scipy {name}"):
            result = triplets.tocsr()
        assert result.has_canonical_format


def run(bench: Bench) -> Iterator[Table]:
    threads, shuffle = bench.threads or 2, bench.scratch / "shuffle"
    for kind in bench.kinds or ("const", "graph"):
        with bench.workload(kind, bench.entries or 10_000_000) as workload:
            np.random.default_rng(0).permutation(workload.nnz).astype(np.int32).tofile(shuffle)
            commands = [
                bench.program("structure", workload.raw, shuffle, threads),
                bench.peer(scipy_structure, workload.raw, shuffle),
            ]
            samples = bench.measure(commands, bench.rounds or 5)
        table = Table(f"Host, structure: {workload}, {threads} threads")
        for name, (what, peer) in CASES.items():
            table.speedup(what, samples.median(name), peer, samples.median(f"scipy {name}"), TARGET)
        yield table
