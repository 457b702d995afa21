"""Matrices with very few entries for their width, judged against their narrow twins in NumPy."""

import ctypes
import itertools

import numpy as np
import pytest
import scipy.sparse
from support import call, copy_of, made_by

import csparse
from csparse._arrays import view_of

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
    return copy_of(wide.T if transposed else wide, place, base)


def reduce(matrix, reduction, dtype):
    out = np.zeros(1, dtype)
    call("reduce", view_of("out", out).dense(), matrix, reduction, WHOLE_MATRIX, None)
    return out[0]


@pytest.mark.parametrize("base", [0, 1])
def test_norms_and_positions_against_the_layout(place, base):
    for twin in twins():
        tall = widened(twin, place, base, transposed=True)
        assert reduce(widened(twin, place, base), NORM_1, "float64") == np.linalg.norm(twin, 1)
        assert reduce(tall, NORM_INF, "float64") == np.linalg.norm(twin, 1)
        for reduction, position in (ARGMIN, twin.T.argmin()), (ARGMAX, twin.T.argmax()):
            assert reduce(tall, reduction, "int64") == COLUMNS[position // 3] * 3 + position % 3


def test_a_product_over_the_wide_dimension(place):
    for number, (left, right) in enumerate(itertools.pairwise(twins())):
        A = widened(left, place, number % 2)
        B = widened(right, place, number // 2 % 2, transposed=True)
        found = made_by("spgemm", A, B, None).to_scipy()
        np.testing.assert_array_equal(found.toarray(), left @ right.T)
        assert found.nnz == np.count_nonzero((left != 0) @ (right.T != 0))


@pytest.mark.parametrize("stride", [2971215073, 1836311903, 2**32])
def test_a_long_row_at_any_stride(stride):
    """Were it quadratic, this would not end."""
    count = 10**6
    arrays = (np.ones(count), np.arange(count) * stride, np.array([0, count]))
    row = scipy.sparse.csr_array(arrays, shape=(1, count * stride))
    A, one = csparse.Matrix(row), ctypes.byref(ctypes.c_double(1))
    two = csparse.Matrix(scipy.sparse.csr_array([[2.0]]))
    for found in (
        made_by("add", one, A, one, A, None),
        made_by("spgemm", two, A, None),
    ):
        _, indices, values = found.arrays()
        assert np.array_equal(indices, row.indices) and (values == 2).all()
