"""What libcsparse and its peers compute with, and how their answers are compared.

common/operands.h is the same for C. An answer is reported as one weighted sum of its elements.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness import timed, wake_free_memory
from workloads import Arrays, map_raw, write_raw

COLUMNS = 16
REPEATS = 3
TERMS_PER_ENTRY = 5
WAKE_BYTES_PER_ENTRY = 24
ZEROED_ROW_STEP = 10


def weights(count: int, period: int) -> NDArray[np.float64]:
    return 1 + np.arange(count) % period / period


def dense(rows: int, columns: int = 1, by_rows: bool = True) -> NDArray[np.float64]:
    """The x of every product and solve. One column is a vector."""
    block = np.outer(weights(rows, 11), weights(columns, 3))
    return block.ravel() if columns == 1 else block if by_rows else np.asfortranarray(block)


def middle_half(rows: int) -> slice:
    return slice(rows // 4, rows - rows // 4)


def weighted_sum(answer: Any) -> float:
    answer = answer[:, None] if answer.ndim == 1 else answer
    return float(weights(answer.shape[0], 7) @ (answer @ weights(answer.shape[1], 5)))


def sample(name: str, compute: Callable[[], Any], read: Callable[[Any], Any] = lambda x: x) -> None:
    """Times a peer's call after a first run. `read` turns its result into NumPy's or SciPy's.

    As in our own program, only a sparse result has memory woken for it, which also empties caches.
    """
    answer = read(compute())
    print(json.dumps({f"{name} answer": weighted_sum(answer)}))
    size = 0 if isinstance(answer, np.ndarray) else WAKE_BYTES_PER_ENTRY * answer.nnz
    del answer
    for _ in range(REPEATS):
        wake_free_memory(size)
        with timed(name):
            result = compute()
        del result


@dataclass(frozen=True)
class Operands:
    """A folder of matrices in the raw form, all made from the workload A:

    moved        A with its rows moved down by one, so that the two patterns partly overlap
    left, right  A and A, or its transpose if it is not square; left has only as many of the last
                 rows as keep the product's terms within TERMS_PER_ENTRY for each entry of A
    lower        the lower triangle of A's leading square, with a dominant diagonal
    symmetric    lower plus its transpose

    The files `ordered` and `shuffled` are A's triplets: all values, then rows, then columns. The
    files `rows` and `columns` are random permutations in i32, which are equal if A is square.
    """

    folder: Path

    def matrix(self, name: str) -> Any:
        from scipy.sparse import csr_array

        raw = map_raw(self.folder / name)
        return csr_array((raw.values, raw.indices, raw.offsets), raw.shape, copy=True)

    def triplets(self, name: str) -> Any:
        from scipy.sparse import coo_array

        values, places = np.split(np.fromfile(self.folder / name, np.int32), 2)
        shape = map_raw(self.folder / "A").shape
        return coo_array((values.view(np.float64), np.split(places, 2)), shape)

    def permutation(self, name: str) -> NDArray[np.int32]:
        return np.fromfile(self.folder / name, np.int32)

    def write(self, name: str, matrix: Any) -> None:
        matrix = matrix.tocsr().sorted_indices()
        offsets, indices = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32)
        write_raw(self.folder / name, Arrays(matrix.shape, offsets, indices, matrix.data))

    def write_triplets(self, name: str, listed: Any, shuffled: bool = False) -> None:
        order: Any = np.random.default_rng(0).permutation(listed.nnz) if shuffled else slice(None)
        parts = (listed.data, listed.row.astype(np.int32), listed.col.astype(np.int32))
        (self.folder / name).write_bytes(b"".join(part[order].tobytes() for part in parts))

    def make(self, raw: Path) -> None:
        from scipy.sparse import diags_array, tril

        raw.rename(self.folder / "A")
        A = self.matrix("A")
        self.write("moved", A[np.roll(np.arange(A.shape[0]), 1)])

        right = A if A.shape[0] == A.shape[1] else A.T.tocsr()
        terms_from_end = np.cumsum(np.diff(right.indptr)[A.indices[::-1]], dtype=np.int64)
        entries = np.searchsorted(terms_from_end, TERMS_PER_ENTRY * A.nnz, side="right")
        self.write("left", A[int(np.searchsorted(A.indptr, A.nnz - entries)) :])
        self.write("right", right)

        below = tril(A[: min(A.shape), : min(A.shape)], -1)
        lower = below + diags_array(1 + abs(below).sum(axis=1))
        self.write("lower", lower)
        self.write("symmetric", lower + lower.T)

        for name, count in zip(("rows", "columns"), A.shape, strict=True):
            np.random.default_rng(0).permutation(count).astype(np.int32).tofile(self.folder / name)

        self.write_triplets("ordered", A.tocoo())
        self.write_triplets("shuffled", A.tocoo(), shuffled=True)
