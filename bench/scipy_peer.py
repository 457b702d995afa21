"""SciPy's side of the compute_host suite. Its answers are the ones that all others must give."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import add, matmul
from pathlib import Path
from typing import Any

from operands import COLUMNS, Operands, dense, sample


def sorted_product(left: Any, right: Any) -> Any:
    product = left @ right
    product.sort_indices()
    return product


def operations(operands: Operands) -> Iterator[tuple[str, Callable[[], Any]]]:
    from scipy.sparse.linalg import spsolve_triangular

    A, lower = operands.matrix("A"), operands.matrix("lower")
    rows, cols = A.shape
    yield "spmv", partial(matmul, A, dense(cols))
    yield "transposed spmv", partial(matmul, A.T, dense(rows))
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


def measure(folder: str) -> None:
    for name, compute in operations(Operands(Path(folder))):
        sample(name, compute)
