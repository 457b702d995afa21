"""Triangular solves, sums and products of real matrices, against SciPy."""

from functools import cache

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from placed import ours, vector
from support import call, copy_of, data_files, host_arrays, made_by, set_descriptor

import csparse
from csparse import _c
from csparse._c import Dense, Order
from csparse._places import place_of

REAL = data_files("real", "*.mtx*")


@cache
def read(path):
    matrix = scipy.io.mmread(path, spmatrix=False).tocsr()
    return matrix.astype(np.result_type(matrix.dtype, np.float64))


def scalar(value, dtype):
    return np.array(value, dtype).tobytes()


def assert_close(found, expected, magnitude):
    """`magnitude` sums the terms' absolute values, which bounds the rounding."""
    assert (abs(found - expected) - 1e-12 * magnitude).max() <= 0


def block(array, place):
    """A view of a copy of the array in `place`. A sparse row owns the memory."""
    count = array.size
    row = scipy.sparse.csr_array((array.ravel(), np.arange(count), [0, count]), shape=(1, count))
    owner = copy_of(row, place)
    arrays = _c.invoke("get_arrays", owner._handle)
    rows, cols = array.shape
    return owner, Dense(
        arrays.values, rows, cols, cols, arrays.value_type, Order.ROW_MAJOR, place_of(place)
    )


@pytest.mark.parametrize("path", REAL)
def test_sum_and_product(path, place):
    a = read(path)
    b = (a[::-1] * 0.5).tocsc()
    ours = copy_of(a, place)
    two, minus_three = scalar(2, a.dtype), scalar(-3, a.dtype)
    total = made_by("add", two, ours, minus_three, copy_of(b, place, 1), None)
    assert_close(total.to_scipy(), 2 * a - 3 * b, 2 * abs(a) + 3 * abs(b))
    b = b[:: 1 + b.shape[0] // 300]  # some whole products are dense
    product = made_by("spgemm", ours, copy_of(b.T, place), None)
    assert_close(product.to_scipy(), a @ b.T, abs(a) @ abs(b.T))
    assert product.to_scipy().has_canonical_format


@pytest.mark.parametrize("path", REAL)
def test_solve(path, place):
    a = read(path)
    n = min(a.shape)
    a = a[:n, :n]
    # A dominant diagonal keeps both triangles well conditioned.
    a = a + scipy.sparse.diags_array(2 * (abs(a).sum(0) + abs(a).sum(1)) + 1)
    x = np.random.default_rng(0).normal(size=(n, 2)).astype(a.dtype)
    for layout, upper, op in (("csr", 0, 0), ("csc", 0, 0), ("csr", 1, 1), ("csc", 1, 2)):
        ours = copy_of(a.asformat(layout), place)
        set_descriptor(ours, "general", "upper" if upper else "lower")
        right = x[:, : 1 + upper]
        (_keep, x_view), (y, y_view) = block(right, place), block(right * np.nan, place)
        call("solve", op, scalar(2, a.dtype), ours, x_view, y_view, None)
        t = scipy.sparse.triu(a) if upper else scipy.sparse.tril(a)
        t = (t, t.T, t.T.conj())[op].tocsr()
        expected = scipy.sparse.linalg.spsolve_triangular(t, 2 * right, lower=True)
        found = host_arrays(y)[2].reshape(right.shape)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-11 * abs(expected).max())


@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize("op", [0, 1])
def test_a_zero_pivot_halfway_leaves_y_alone(layout, op, place):
    lower = np.tri(9)
    lower[4, 4] = 0
    A = ours(scipy.sparse.coo_array(lower).asformat(layout), place)
    x, y = vector(np.ones(9), place), vector(np.arange(9.0) + 10, place)
    with pytest.raises(csparse.Error, match="row 4 "):
        call("solve", op, np.ones(1).ctypes, A, x, y, None)
    np.testing.assert_array_equal(host_arrays(y.owner)[2], np.arange(9.0) + 10)
