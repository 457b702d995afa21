"""CuPy's side of the compute_gpu suite, with the operands that compute_gpu_cuda.c makes.

CuPy keeps freed device memory in a pool by default, so after the first run it allocates nothing.
"""

from collections.abc import Callable, Iterator
from typing import Any

from harness import timed
from workloads import map_raw

ROUNDS = 3
PRIME = 2**31 - 1


def operations(A: Any, first_left_row: int) -> Iterator[tuple[str, Callable[[], Any]]]:
    import cupy
    from cupyx.scipy.sparse import vstack

    rows, cols = A.shape
    row_order, col_order = ((cupy.arange(n) * PRIME % n).astype("i4") for n in A.shape)
    row_factors, col_factors = cupy.ones(rows), cupy.ones(cols)
    moved = A[cupy.roll(cupy.arange(rows), 1)]
    left, right = A[first_left_row:], A if rows == cols else A.T.tocsr()
    listed = cupy.arange(rows // 10) * 10
    row_of_entries = cupy.searchsorted(A.indptr, cupy.arange(A.nnz, dtype="i4"), "right") - 1

    def permute_both() -> Any:
        permuted = A[row_order][:, col_order]
        permuted.sort_indices()
        return permuted

    def scale() -> None:
        A.data *= row_factors[row_of_entries] * col_factors[A.indices]

    def zero_rows() -> None:
        kept = cupy.ones(rows, bool)
        kept[listed] = False
        A.data *= kept[row_of_entries]

    def is_symmetric() -> bool:
        mirror = A.tocsc()
        names = "indptr", "indices", "data"
        return all(cupy.array_equal(getattr(A, name), getattr(mirror, name)) for name in names)

    yield "CSR to CSC", A.tocsc
    yield "half of the rows", lambda: A[rows // 4 : rows // 4 + rows // 2]
    yield "add", lambda: A + moved
    yield "stack", lambda: vstack([A, moved], "csr")
    if rows == cols:
        yield "symmetry", is_symmetric
    yield "permute rows", lambda: A[row_order]
    yield "scale", scale
    yield "zero rows", zero_rows
    yield "spgemm", lambda: left @ right
    yield "permute both", permute_both


def measure(raw: str, first_left_row: str) -> None:
    import cupy
    from cupyx.scipy.sparse import csr_matrix

    arrays = map_raw(raw)
    parts = arrays.values, arrays.indices, arrays.offsets
    A = csr_matrix(tuple(map(cupy.asarray, parts)), arrays.shape)
    for name, compute in operations(A, int(first_left_row)):
        try:
            compute()
        except (RuntimeError, MemoryError):
            if name not in ("spgemm", "permute both"):  # for which cuSPARSE can lack resources
                raise
            continue
        for _ in range(ROUNDS):
            cupy.cuda.runtime.deviceSynchronize()
            with timed(f"CuPy {name}"):
                compute()
                cupy.cuda.runtime.deviceSynchronize()
