"""Triangular solves, sums and products of real matrices, against SciPy."""

import ctypes as c
from functools import cache

import binding
import numpy as np
import pytest
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from placed import ours, vector
from support import data_files

REAL = data_files("real", "*.mtx*")


class Dense(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        *((name, c.c_int64) for name in ("rows", "cols", "leading")),
        *((name, c.c_int) for name in ("type", "order")),
        ("place", binding.Place),
    )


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
    owner = binding.from_scipy(row, place)
    arrays = binding.library().csparse_get_arrays(owner)
    rows, cols = array.shape
    return owner, Dense(arrays.values, rows, cols, cols, arrays.value_type, 1, place)


@pytest.mark.parametrize("path", REAL)
def test_sum_and_product(path, place):
    a = read(path)
    b = (a[::-1] * 0.5).tocsc()
    ours = binding.from_scipy(a, place)
    two, minus_three = scalar(2, a.dtype), scalar(-3, a.dtype)
    total = binding.Matrix("add", two, ours, minus_three, binding.from_scipy(b, place, 1), None)
    assert_close(total.to_scipy(), 2 * a - 3 * b, 2 * abs(a) + 3 * abs(b))
    b = b[:: 1 + b.shape[0] // 300]  # some whole products are dense
    product = binding.Matrix("spgemm", ours, binding.from_scipy(b.T, place), None)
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
    for layout, fill, op in (("csr", 0, 0), ("csc", 0, 0), ("csr", 1, 1), ("csc", 1, 2)):
        ours = binding.from_scipy(a.asformat(layout), place)
        ours.set_settings(binding.GENERAL, fill)
        right = x[:, : 1 + fill]
        (_keep, x_view), (y, y_view) = block(right, place), block(right * np.nan, place)
        binding.call("solve", op, scalar(2, a.dtype), ours, x_view, y_view, None)
        t = scipy.sparse.triu(a) if fill else scipy.sparse.tril(a)
        t = (t, t.T, t.T.conj())[op].tocsr()
        expected = scipy.sparse.linalg.spsolve_triangular(t, 2 * right, lower=True)
        found = y.arrays()[2].reshape(right.shape)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-11 * abs(expected).max())


@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize("op", [0, 1])
def test_a_zero_pivot_halfway_leaves_y_alone(layout, op, place):
    lower = np.tri(9)
    lower[4, 4] = 0
    A = ours(scipy.sparse.coo_array(lower).asformat(layout), place)
    x, y = vector(np.ones(9), place), vector(np.arange(9.0) + 10, place)
    with pytest.raises(binding.Error, match="row 4 "):
        binding.call("solve", op, np.ones(1).ctypes, A, x, y, None)
    np.testing.assert_array_equal(y.owner.arrays()[2], np.arange(9.0) + 10)
