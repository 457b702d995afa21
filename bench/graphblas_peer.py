"""SuiteSparse:GraphBLAS in the compute_host suite. It has no solve. A vector is an n x 1 matrix."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array
from suitesparse_graphblas import ffi, initialize, lib

from operands import COLUMNS, Operands, dense, middle_half, sample

NONE = ffi.NULL


def call(name: str, *arguments: Any) -> None:
    def to_c(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value
        return ffi.from_buffer("double[]" if value.dtype == np.float64 else "uint64_t[]", value)

    name = name if name.startswith("GxB_") else f"GrB_{name}"
    if status := getattr(lib, name)(*map(to_c, arguments)):
        sys.exit(f"{name} returned {status}")


def new(shape: tuple[int, int], by_rows: bool = True, kind: str = "FP64") -> Any:
    handle = ffi.gc(ffi.new("GrB_Matrix*"), lib.GrB_Matrix_free)
    call("Matrix_new", handle, getattr(lib, f"GrB_{kind}"), *shape)
    order = lib.GrB_ROWMAJOR if by_rows else lib.GrB_COLMAJOR
    call("Matrix_set_INT32", handle[0], order, lib.GrB_STORAGE_ORIENTATION_HINT)
    return handle


def made_by(
    shape: tuple[int, int], name: str, *arguments: Any, by_rows: bool = True, kind: str = "FP64"
) -> Any:
    """Waits for the result, which also sorts it."""
    handle = new(shape, by_rows, kind)
    call(name, handle[0], *arguments)
    call("Matrix_wait", handle[0], lib.GrB_MATERIALIZE)
    return handle


def building(matrix: Any) -> tuple[Any, ...]:
    listed = matrix.tocoo()
    places = (listed.row.astype(np.uint64), listed.col.astype(np.uint64))
    return matrix.shape, "Matrix_build_FP64", *places, listed.data, listed.nnz, lib.GrB_PLUS_FP64


def to_scipy(handle: Any) -> Any:
    rows, cols, count = (ffi.new("uint64_t*") for _ in range(3))
    for name, size in ("nrows", rows), ("ncols", cols), ("nvals", count):
        call(f"Matrix_{name}", size, handle[0])
    i, j, values = np.empty(count[0], np.int64), np.empty(count[0], np.int64), np.empty(count[0])
    call("Matrix_extractTuples_FP64", i, j, values, count, handle[0])
    return coo_array((values, (i, j)), (rows[0], cols[0]))


def measure_product(name: str, A: Any, shape: tuple[int, int], columns: int, op: Any) -> None:
    """GraphBLAS is at its fastest when it adds to a full result, so y is zeroed first."""
    by_rows = name == "spmm by rows"
    block = csr_array(dense(shape[1], columns).reshape(-1, columns))
    x, y = made_by(*building(block), by_rows=by_rows), new((shape[0], columns), by_rows)
    everything = (lib.GrB_ALL, shape[0], lib.GrB_ALL, columns)
    is_pattern = name == "pattern spmv"
    semiring = lib.GxB_PLUS_SECOND_FP64 if is_pattern else lib.GrB_PLUS_TIMES_SEMIRING_FP64

    def multiply() -> Any:
        call("Matrix_assign_FP64", y[0], NONE, NONE, 0.0, *everything, NONE)
        call("mxm", y[0], NONE, lib.GrB_PLUS_FP64, semiring, A[0], x[0], op)
        call("Matrix_wait", y[0], lib.GrB_MATERIALIZE)
        return y

    sample(name, multiply, lambda result: to_scipy(result).toarray())


def measure_rearranging(operands: Operands, A: Any, moved: Any, shape: tuple[int, int]) -> None:
    rows, cols = shape
    orders = [operands.permutation(name).astype(np.uint64) for name in ("rows", "columns")]
    half = middle_half(rows)
    ends = np.array([half.start, half.stop - 1], np.uint64)
    for name, height, lists in (
        ("range of rows", half.stop - half.start, (ends, lib.GxB_RANGE, lib.GrB_ALL, cols)),
        ("permute rows", rows, (orders[0], rows, lib.GrB_ALL, cols)),
        ("permute rows and columns", rows, (orders[0], rows, orders[1], cols)),
    ):
        extracting = ("Matrix_extract", NONE, NONE, A[0], *lists, NONE)
        sample(name, partial(made_by, (height, cols), *extracting), to_scipy)
    for name, grid in ("stack vertically", (2, 1)), ("stack horizontally", (1, 2)):
        joining = ("GxB_Matrix_concat", [A[0], moved[0]], *grid, NONE)
        sample(name, partial(made_by, (grid[0] * rows, grid[1] * cols), *joining), to_scipy)


def measure_scale(A: Any, shape: tuple[int, int]) -> None:
    left, right = (made_by(*building(diags_array(dense(count)))) for count in shape)
    multiplying = ("mxm", NONE, NONE, lib.GrB_PLUS_TIMES_SEMIRING_FP64)

    def scale() -> Any:
        half_done = made_by(shape, *multiplying, left[0], A[0], NONE)
        return made_by(shape, *multiplying, half_done[0], right[0], NONE)

    sample("scale", scale, to_scipy)


def measure(folder: str, threads: str) -> None:
    initialize()
    call("Global_set_INT32", lib.GrB_GLOBAL, int(threads), lib.GxB_NTHREADS)
    operands = Operands(Path(folder))
    matrices = [operands.matrix(name) for name in ("A", "A", "moved", "left", "right")]
    shape, product_shape = matrices[0].shape, (matrices[3].shape[0], matrices[4].shape[1])
    A, alike, moved, left, right = (made_by(*building(matrix)) for matrix in matrices)

    measure_product("spmv", A, shape, 1, NONE)
    measure_product("transposed spmv", A, shape[::-1], 1, lib.GrB_DESC_T0)
    for name, kind in ("pattern spmv", "BOOL"), ("f32 spmv", "FP32"):
        narrow = made_by(*building(matrices[0]), kind=kind)
        measure_product(name, narrow, shape, 1, NONE)
    measure_product("spmm by rows", A, shape, COLUMNS, NONE)
    measure_product("spmm by columns", A, shape, COLUMNS, NONE)
    for name, other in ("add", moved), ("add on one pattern", alike):
        adding = ("Matrix_eWiseAdd_BinaryOp", NONE, NONE, lib.GrB_PLUS_FP64, A[0], other[0], NONE)
        sample(name, partial(made_by, shape, *adding), to_scipy)
    multiplying = ("mxm", NONE, NONE, lib.GrB_PLUS_TIMES_SEMIRING_FP64, left[0], right[0], NONE)
    sample("spgemm", partial(made_by, product_shape, *multiplying), to_scipy)
    copying = ("transpose", NONE, NONE, A[0], lib.GrB_DESC_T0)
    sample("CSR to CSC", partial(made_by, shape, *copying, by_rows=False), to_scipy)
    for name in "ordered", "shuffled":
        sample(f"{name} triplets", partial(made_by, *building(operands.triplets(name))), to_scipy)
    measure_rearranging(operands, A, moved, shape)
    measure_scale(A, shape)
