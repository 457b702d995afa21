"""Assembling and rearranging the real matrices, against SciPy."""

import ctypes as c

import binding
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from binding import Dense, Matrix
from support import assert_same_bits, data_files

OP_T, OP_H = 1, 2
ROW_MAJOR = 1
MOST_DENSE_ELEMENTS = 2_000_000


def block(array):
    rows, cols = array.shape
    return Dense(array.ctypes.data, rows, cols, cols, binding._type_of(array), ROW_MAJOR)


def assert_same(matrix, expected):
    """Adding zero hides the sign of a zero, which SciPy does not always keep."""
    found, expected = matrix.to_scipy(), scipy.sparse.csr_array(expected, copy=True)
    expected.sum_duplicates()
    found.data += 0
    expected.data += 0
    assert_same_bits(found, expected)


def check_assembly(whole, place):
    entries = whole.tocoo()
    order = np.random.default_rng(1).permutation(2 * entries.nnz) // 2
    arrays = [entries.row[order], entries.col[order], entries.data[order]]
    addresses = (array.ctypes.data for array in arrays)
    triplets = binding.Triplets(
        *whole.shape, len(order), *addresses, *map(binding._type_of, arrays[1:])
    )
    assert_same(Matrix("from_triplets", c.byref(triplets), binding.CSR, place), 2 * whole)


def check_dense(matrix, whole):
    diagonal = np.ones((min(whole.shape), 1), whole.dtype)
    binding.call("get_diagonal", block(diagonal), matrix, None)
    np.testing.assert_array_equal(diagonal[:, 0], whole.diagonal())
    if whole.shape[0] * whole.shape[1] <= MOST_DENSE_ELEMENTS:
        dense = np.ones(whole.shape, whole.dtype)
        binding.call("to_dense", block(dense), matrix, None)
        np.testing.assert_array_equal(dense, whole.toarray())
        narrow = binding.TYPE["i32"]
        assert_same(Matrix("from_dense", block(dense), binding.CSR, narrow, 0, None), dense)


@pytest.mark.parametrize("path", data_files("real", "*.mtx*"))
def test_real_matrices_rearrange_as_in_scipy(path, place):
    whole = scipy.sparse.csr_array(scipy.io.mmread(path, spmatrix=False))
    matrix = binding.load(
        path, place=place, keep_triangle=1, value_type=binding._type_of(whole.data)
    )
    for op, expected in ((OP_T, whole.T), (OP_H, whole.T.conj())):
        assert_same(Matrix("expand", Matrix("transpose", matrix, op, None), None), expected)
    for fill, k, take in (
        (binding.LOWER, -1, scipy.sparse.tril),
        (binding.UPPER, 0, scipy.sparse.triu),
    ):
        assert_same(Matrix("triangle", matrix, fill, c.c_int64(k), None), take(whole, k))
    rows, cols = whole.shape
    top, bottom, left, right = edges = (rows // 3, rows - 1, cols // 5, cols // 2)
    part = Matrix("slice", matrix, *map(c.c_int64, edges), None)
    assert_same(part, whole[top:bottom, left:right])
    check_assembly(whole, place)
    if place is binding.HOST:
        check_dense(matrix, whole)
