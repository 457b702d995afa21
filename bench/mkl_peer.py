"""MKL's inspector-executor routines in the compute_host suite, from the Python package `mkl`.

Triplets are left out: MKL takes minutes to sort a long row of shuffled ones.
"""

import ctypes
import importlib.metadata
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from operands import COLUMNS, Operands, dense, sample

PLAIN, TRANSPOSED = 10, 11
BY_ROWS, BY_COLUMNS = 101, 102
EXPECTED_CALLS = 1000


class Kind(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_int) for name in ("type", "fill", "diagonal"))


GENERAL, LOWER = Kind(20, 40, 50), Kind(23, 40, 50)


@cache
def library() -> ctypes.CDLL:
    files = importlib.metadata.files("mkl") or []
    return ctypes.CDLL(str(next(f for f in files if f.name.startswith("libmkl_rt.so")).locate()))


def call(name: str, *arguments: Any) -> None:
    def to_c(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return ctypes.c_void_p(value.ctypes.data)
        return ctypes.c_double(value) if isinstance(value, float) else value

    if status := getattr(library(), f"mkl_sparse_{name}")(*map(to_c, arguments)):
        sys.exit(f"mkl_sparse_{name} returned {status}")


class Handle(ctypes.c_void_p):
    source: Any  # owns the arrays that MKL borrows

    def __del__(self) -> None:
        call("destroy", self)


def borrow(matrix: Any) -> Handle:
    handle = Handle()
    handle.source = matrix
    arrays = (matrix.indptr, matrix.indptr[1:], matrix.indices, matrix.data)
    call("d_create_csr", ctypes.byref(handle), 0, *matrix.shape, *arrays)
    return handle


def optimized(matrix: Any, hint: str, *arguments: Any) -> Handle:
    handle = borrow(matrix)
    call(f"set_{hint}_hint", handle, *arguments, EXPECTED_CALLS)
    call("optimize", handle)
    return handle


def made_by(name: str, *arguments: Any, ordered: bool = False) -> Handle:
    handle = Handle()
    call(name, *arguments, ctypes.byref(handle))
    if not ordered:
        call("order", handle)
    return handle


def to_scipy(handle: Handle) -> Any:
    from scipy.sparse import csr_array

    base, rows, cols = (ctypes.c_int() for _ in range(3))
    starts, ends, indices = (ctypes.POINTER(ctypes.c_int)() for _ in range(3))
    values = ctypes.POINTER(ctypes.c_double)()
    outputs: tuple[Any, ...] = (base, rows, cols, starts, ends, indices, values)
    call("d_export_csr", handle, *map(ctypes.byref, outputs))
    offsets = np.append(0, np.ctypeslib.as_array(ends, (rows.value,)))
    arrays = [np.ctypeslib.as_array(each, (offsets[-1],)).copy() for each in outputs[:4:-1]]
    return csr_array((*arrays, offsets), (rows.value, cols.value))


def with_dense(name: str, y: Any, routine: str, *arguments: Any) -> None:
    sample(name, partial(call, routine, *arguments), lambda _: y)


def measure_products(A: Any) -> None:
    for name, op, (rows, cols) in (
        ("spmv", PLAIN, A.shape),
        ("transposed spmv", TRANSPOSED, A.T.shape),
    ):
        x, y = dense(cols), np.zeros(rows)
        for label, handle in (name, borrow(A)), (f"{name} plan", optimized(A, "mv", op, GENERAL)):
            with_dense(label, y, "d_mv", op, 1.0, handle, GENERAL, x, 0.0, y)
    for name, order in ("spmm by rows", BY_ROWS), ("spmm by columns", BY_COLUMNS):
        y, x = (dense(count, COLUMNS, order == BY_ROWS) for count in A.shape)
        y_step, x_step = (COLUMNS, COLUMNS) if order == BY_ROWS else A.shape
        planned = optimized(A, "mm", PLAIN, GENERAL, order, COLUMNS)
        for label, handle in (name, borrow(A)), (f"{name} plan", planned):
            blocks = (order, x, COLUMNS, x_step, 0.0, y, y_step)
            with_dense(label, y, "d_mm", PLAIN, 1.0, handle, GENERAL, *blocks)


def measure(folder: str, threads: str) -> None:
    library().MKL_Set_Num_Threads(int(threads))
    operands = Operands(Path(folder))
    measure_products(operands.matrix("A"))

    lower = operands.matrix("lower")
    x, y = dense(lower.shape[0]), np.zeros(lower.shape[0])
    for name, op in ("solve", PLAIN), ("transposed solve", TRANSPOSED):
        planned = optimized(lower, "sv", op, LOWER)
        for label, handle in (name, borrow(lower)), (f"{name} plan", planned):
            with_dense(label, y, "d_trsv", op, 1.0, handle, LOWER, x, y)

    A, alike, moved, left, right = (
        borrow(operands.matrix(name)) for name in ("A", "A", "moved", "left", "right")
    )
    sample("add", partial(made_by, "d_add", PLAIN, A, 1.0, moved), to_scipy)
    sample("add on one pattern", partial(made_by, "d_add", PLAIN, A, 1.0, alike), to_scipy)
    sample("spgemm", partial(made_by, "spmm", PLAIN, left, right), to_scipy)
    transpose = partial(made_by, "convert_csr", A, TRANSPOSED, ordered=True)
    sample("CSR to CSC", transpose, lambda result: to_scipy(result).T)
