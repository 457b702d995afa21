"""The test for symmetry, against SciPy."""

import ctypes as c
import itertools

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from placed import FORMS, ours, stored
from support import call, data_files

import csparse

PATTERN, SYMMETRIC, HERMITIAN = 1, 2, 4
EVERY = PATTERN | SYMMETRIC | HERMITIAN


def flags(A, tolerance=0):
    found = c.c_int(-1)
    call("symmetry", c.byref(found), A, c.c_double(tolerance), None)
    return found.value


def scipy_flags(matrix):
    if matrix.shape[0] != matrix.shape[1]:
        return 0
    matrix = matrix.tocsr(copy=True)
    matrix.sum_duplicates()
    pattern = scipy.sparse.csr_array(
        (np.ones(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape
    )
    pairs = (pattern, pattern.T), (matrix, matrix.T), (matrix, matrix.T.conj())
    return sum(((a != b).nnz == 0) << bit for bit, (a, b) in enumerate(pairs))


def test_one_entry_anywhere_breaks_it(place, monkeypatch):
    monkeypatch.setenv("CSPARSE_THREADS", "3")
    random, seen = np.random.default_rng(1), set()
    shapes = [(2, 2, 3), (33, 33, 300), (257, 257, 900), (2000, 2000, 120_000)]
    forms = itertools.cycle(FORMS[1:])
    for shape, dtype in itertools.product(shapes, ["f8", "c8", "i4"]):
        half = stored(random, shape, "csr", dtype)
        for made in half, half + half.T, half + half.T.conj():
            layout, widths, base = next(forms)
            matrix = made.asformat(layout, copy=True)
            for entry in 0, matrix.nnz - 1, random.integers(matrix.nnz):
                expected = scipy_flags(matrix)
                assert flags(ours(matrix, place, widths, base)) == expected
                seen.add(expected)
                matrix.data[entry] += 1
    assert seen == {0, PATTERN, PATTERN | SYMMETRIC, PATTERN | HERMITIAN, EVERY}


@pytest.mark.parametrize("path", data_files("real", "*.mtx*"))
def test_real_matrices(path, place):
    expected = scipy_flags(scipy.io.mmread(path, spmatrix=False))
    assert flags(csparse.load(path, device=place, keep_triangle=True)) == expected


@pytest.mark.parametrize(
    ("above", "below", "tolerance", "expected"),
    [
        (1, 1.5, 0.5, EVERY),
        (1, 1.5, 0.49, PATTERN),
        (1j, 3 + 5j, 5, PATTERN | SYMMETRIC),
        (1j, 3 + 5j, 4.9, PATTERN),
        (np.nan, np.nan, 0, EVERY),
        (np.nan, 1, np.inf, PATTERN),
        (np.inf, np.inf, 0, EVERY),
        (np.inf, -np.inf, 1e300, PATTERN),
        (0.0, -0.0, 0, EVERY),
        (2**62, 2**62 + 1, 0, PATTERN),
        (-3, 3, 5, PATTERN),
        (0.0, None, 0, SYMMETRIC | HERMITIAN),
        (-1, None, 1, SYMMETRIC | HERMITIAN),
    ],
)
def test_what_counts_as_equal(place, above, below, tolerance, expected):
    values = [above] if below is None else [above, below]
    arrays = (values, [1, 0][: len(values)], [0, 1, len(values)])
    assert flags(ours(scipy.sparse.csr_array(arrays, (2, 2)), place), tolerance) == expected


@pytest.mark.parametrize(("value", "expected"), [(0.0, SYMMETRIC | HERMITIAN), (1.0, 0)])
def test_an_entry_without_a_mirror_image_counts_on_either_side(place, value, expected):
    for lone in (2, 0), (0, 2):
        places = np.transpose([(0, 1), (1, 0), (1, 1), lone])
        matrix = scipy.sparse.csr_array(([5, 5, 7, value], places), (3, 3))
        assert flags(ours(matrix, place)) == expected


def test_empty_matrices_and_bad_tolerances(place):
    assert flags(ours(scipy.sparse.csr_array((0, 0)), place)) == EVERY
    A = ours(scipy.sparse.csr_array((2, 3)), place)
    assert flags(A) == 0
    for tolerance in -1, np.nan:
        with pytest.raises(csparse.Error, match="expected 0 or more"):
            flags(A, tolerance)
