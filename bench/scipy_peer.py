"""SciPy's side of the compute_host suite. Its answers are the ones that all others must give."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import add, getitem, matmul
from pathlib import Path
from typing import Any

import numpy as np

from operands import COLUMNS, ZEROED_ROW_STEP, Operands, dense, middle_half, sample


def sorted_product(left: Any, right: Any) -> Any:
    product = left @ right
    product.sort_indices()
    return product


def permuted(A: Any, rows: Any, columns: Any) -> Any:
    result = A[rows][:, columns]
    result.sort_indices()
    return result


def zero_rows(A: Any, rows: Any) -> Any:
    """In place, as is scale. SciPy has no call for either, and a diagonal matrix is slower."""
    listed = np.zeros(A.shape[0], bool)
    listed[rows] = True
    A.data[np.repeat(listed, np.diff(A.indptr))] = 0
    return A


def scale(A: Any, row_factors: Any, column_factors: Any) -> Any:
    A.data *= np.repeat(row_factors, np.diff(A.indptr))
    A.data *= column_factors[A.indices]
    return A


def is_symmetric(A: Any) -> Any:
    return np.array([(A != A.T).nnz == 0], float)


def operations(operands: Operands) -> Iterator[tuple[str, Callable[[], Any]]]:
    from scipy.sparse import csr_array, hstack, vstack
    from scipy.sparse.linalg import spsolve_triangular

    A, lower = operands.matrix("A"), operands.matrix("lower")
    rows, cols = A.shape
    yield "spmv", partial(matmul, A, dense(cols))
    yield "transposed spmv", partial(matmul, A.T, dense(rows))
    pattern = csr_array((np.ones(A.nnz, bool), A.indices, A.indptr), A.shape)
    yield "pattern spmv", partial(matmul, pattern, dense(cols))
    yield "f32 spmv", partial(matmul, A.astype(np.float32), dense(cols))
    yield "spmm by rows", partial(matmul, A, dense(cols, COLUMNS))
    yield "spmm by columns", partial(matmul, A, dense(cols, COLUMNS, by_rows=False))
    for name, triangle in ("solve", lower), ("transposed solve", lower.T):
        yield name, partial(spsolve_triangular, triangle, dense(min(A.shape)), triangle is lower)
    yield "add", partial(add, A, operands.matrix("moved"))
    yield "add on one pattern", partial(add, A, operands.matrix("A"))
    yield "spgemm", partial(sorted_product, operands.matrix("left"), operands.matrix("right"))
    yield "CSR to CSC", A.tocsc
    for name in "ordered", "shuffled":
        yield f"{name} triplets", operands.triplets(name).tocsr
    orders = operands.permutation("rows"), operands.permutation("columns")
    yield "range of rows", partial(getitem, A, middle_half(rows))
    yield "permute rows", partial(getitem, A, orders[0])
    yield "permute rows and columns", partial(permuted, A, *orders)
    yield "stack vertically", partial(vstack, [A, operands.matrix("moved")])
    yield "stack horizontally", partial(hstack, [A, operands.matrix("moved")])
    yield "zero rows", partial(zero_rows, A.copy(), np.arange(0, rows, ZEROED_ROW_STEP))
    yield "scale", partial(scale, A.copy(), dense(rows), dense(cols))
    yield "symmetry", partial(is_symmetric, operands.matrix("symmetric"))


def measure(folder: str) -> None:
    for name, compute in operations(Operands(Path(folder))):
        sample(name, compute)
