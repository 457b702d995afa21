"""Matrices with very few entries for their width, judged against their narrow twins in NumPy."""

import ctypes
import itertools

import binding
import numpy as np
import pytest
import scipy.sparse

ARGMIN, ARGMAX, NORM_1, NORM_INF, WHOLE_MATRIX = 4, 5, 10, 11, 2
WIDTH = 2**40
COLUMNS = np.array([0, 1, 2, 3, 2**20, 2**35, 2**35 + 1, WIDTH - 1])  # of a twin, in the wide one


def twins():
    """Column 3 is always zero, so no later gap holds the first zero."""
    random = np.random.default_rng(1)
    for density, least in itertools.product([0, 0.2, 0.6, 1], [-9, 1]):
        for sign in 1, -1:
            dense = sign * random.integers(least, 9, (3, 8)) * (random.random((3, 8)) < density)
            yield dense * (np.arange(8) != 3) * 1.0


def widened(twin, place, base, transposed=False):
    narrow = scipy.sparse.csr_array(twin)
    arrays = (narrow.data, COLUMNS[narrow.indices], narrow.indptr.astype("i8"))
    wide = scipy.sparse.csr_array(arrays, shape=(3, WIDTH))
    return binding.from_scipy(wide.T if transposed else wide, place, base)


def reduce(matrix, reduction, name):
    out = np.zeros(1, binding.DTYPES[name])
    view = binding.Dense(out.ctypes.data, 1, 1, 1, binding.TYPE[name])
    binding.call("reduce", view, matrix, reduction, WHOLE_MATRIX, None)
    return out[0]


@pytest.mark.parametrize("base", [0, 1])
def test_norms_and_positions_against_the_layout(place, base):
    for twin in twins():
        tall = widened(twin, place, base, transposed=True)
        assert reduce(widened(twin, place, base), NORM_1, "f64") == np.linalg.norm(twin, 1)
        assert reduce(tall, NORM_INF, "f64") == np.linalg.norm(twin, 1)
        for reduction, position in (ARGMIN, twin.T.argmin()), (ARGMAX, twin.T.argmax()):
            assert reduce(tall, reduction, "i64") == COLUMNS[position // 3] * 3 + position % 3


def test_a_product_over_the_wide_dimension(place):
    for number, (left, right) in enumerate(itertools.pairwise(twins())):
        A = widened(left, place, number % 2)
        B = widened(right, place, number // 2 % 2, transposed=True)
        found = binding.Matrix("spgemm", A, B, None).to_scipy()
        np.testing.assert_array_equal(found.toarray(), left @ right.T)
        assert found.nnz == np.count_nonzero((left != 0) @ (right.T != 0))


@pytest.mark.parametrize("stride", [2971215073, 1836311903, 2**32])
def test_a_long_row_at_any_stride(stride):
    """Were it quadratic, this would not end."""
    count = 10**6
    arrays = (np.ones(count), np.arange(count) * stride, np.array([0, count]))
    row = scipy.sparse.csr_array(arrays, shape=(1, count * stride))
    A, one = binding.from_scipy(row), ctypes.byref(ctypes.c_double(1))
    two = binding.from_scipy(scipy.sparse.csr_array([[2.0]]))
    for found in (
        binding.Matrix("add", one, A, one, A, None),
        binding.Matrix("spgemm", two, A, None),
    ):
        _, indices, values = found.arrays()
        assert np.array_equal(indices, row.indices) and (values == 2).all()
