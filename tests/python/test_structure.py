"""Assembling and rearranging the real matrices, against SciPy."""

import ctypes as c

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support import as_stored, assert_same_bits, call, data_files, made_by

import csparse
from csparse._arguments import element_type
from csparse._arrays import view_of
from csparse._c import Fill, Layout, Op, Triplets, Type
from csparse._places import place_of

MOST_DENSE_ELEMENTS = 2_000_000


def block(array):
    return view_of("the block", array).dense()


def assert_same(matrix, expected):
    """Adding zero hides the sign of a zero, which SciPy does not always keep."""
    found, expected = as_stored(matrix), scipy.sparse.csr_array(expected, copy=True)
    expected.sum_duplicates()
    found.data += 0
    expected.data += 0
    assert_same_bits(found, expected)


def check_assembly(whole, place):
    entries = whole.tocoo()
    order = np.random.default_rng(1).permutation(2 * entries.nnz) // 2
    arrays = [entries.row[order], entries.col[order], entries.data[order]]
    addresses = (array.ctypes.data for array in arrays)
    types = (element_type("the dtype", array.dtype) for array in arrays[1:])
    triplets = Triplets(*whole.shape, len(order), *addresses, *types)
    assert_same(made_by("from_triplets", c.byref(triplets), Layout.CSR, place_of(place)), 2 * whole)


def check_dense(matrix, whole):
    diagonal = np.ones((min(whole.shape), 1), whole.dtype)
    call("get_diagonal", block(diagonal), matrix, None)
    np.testing.assert_array_equal(diagonal[:, 0], whole.diagonal())
    if whole.shape[0] * whole.shape[1] <= MOST_DENSE_ELEMENTS:
        dense = np.ones(whole.shape, whole.dtype)
        call("to_dense", block(dense), matrix, None)
        np.testing.assert_array_equal(dense, whole.toarray())
        assert_same(made_by("from_dense", block(dense), Layout.CSR, Type.I32, 0, None), dense)


@pytest.mark.parametrize("path", data_files("real", "*.mtx*"))
def test_real_matrices_rearrange_as_in_scipy(path, place):
    whole = scipy.sparse.csr_array(scipy.io.mmread(path, spmatrix=False))
    matrix = csparse.load(path, device=place, keep_triangle=True, dtype=whole.dtype)
    for op, expected in ((Op.T, whole.T), (Op.H, whole.T.conj())):
        assert_same(made_by("expand", made_by("transpose", matrix, op, None), None), expected)
    for fill, k, take in (
        (Fill.LOWER, -1, scipy.sparse.tril),
        (Fill.UPPER, 0, scipy.sparse.triu),
    ):
        assert_same(made_by("triangle", matrix, fill, k, None), take(whole, k))
    rows, cols = whole.shape
    top, bottom, left, right = edges = (rows // 3, rows - 1, cols // 5, cols // 2)
    part = made_by("slice", matrix, *edges, None)
    assert_same(part, whole[top:bottom, left:right])
    check_assembly(whole, place)
    if place is None:
        check_dense(matrix, whole)
