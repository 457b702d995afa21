"""csparse_spmv and csparse_spmm on real matrices, judged against SciPy."""

import ctypes as c
from functools import cache

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support import call, data_files

import csparse
from csparse._arrays import view_of

pytestmark = pytest.mark.parametrize("path", data_files("real", "*.mtx*"))

# The columns of x and their order. One column goes to csparse_spmv.
BLOCKS = [(1, "F"), (5, "C"), (2, "F")]


@cache
def scipy_reads(path):
    matrix = scipy.sparse.csr_array(scipy.io.mmread(path, spmatrix=False))
    return matrix.astype(complex if np.iscomplexobj(matrix) else float)


def multiply(op, alpha, matrix, x, beta, y):
    on_host = matrix.device == "cpu"
    module = np if on_host else pytest.importorskip("cupy")
    operands = [module.array(x), module.array(y)]
    name, columns = ("spmv", 0) if x.shape[1] == 1 else ("spmm", slice(None))
    views = [view_of("an operand", array[:, columns]).dense() for array in operands]
    call(name, op, alpha.ctypes, matrix, views[0], beta.ctypes, views[1], c.c_void_p())
    return operands[1] if on_host else operands[1].get()


def assert_same_products(matrix, expected):
    random = np.random.default_rng(0)

    def draw(*shape, order="C"):
        numbers = random.uniform(-1, 1, shape)
        if np.iscomplexobj(expected):
            numbers = numbers + 1j * random.uniform(-1, 1, shape)
        return np.asarray(numbers, order=order)

    for op, operator in enumerate([expected, expected.T, expected.T.conj()]):
        rows, cols = operator.shape
        magnitudes = abs(operator)
        for width, order in BLOCKS:
            alpha, beta = draw(1), draw(1)
            x, y = draw(cols, width, order=order), draw(rows, width, order=order)
            found = multiply(op, alpha, matrix, x, beta, y)
            error = abs(found - (alpha * (operator @ x) + beta * y))
            # Sums in another order differ by a share of their terms, not of their result.
            bound = 1e-12 * (magnitudes @ abs(x) + abs(y))
            assert (error <= bound).all(), f"op {'NTH'[op]}, {width} columns"


def test_products_match_scipy(path, place):
    """A file that stores one triangle is also multiplied in that form."""
    expected = scipy_reads(path)
    options = {"device": place, "dtype": expected.dtype}
    assert_same_products(csparse.load(path, **options), expected)
    if scipy.io.mminfo(path)[-1] in ("symmetric", "hermitian"):
        triangle = csparse.load(path, keep_triangle=True, **options)
        assert triangle.kind != "general"
        assert_same_products(triangle, expected)
