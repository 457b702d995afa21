"""Sums and products that are large enough for threads, against SciPy. The values are whole and
positive, so every result is exact and nothing cancels."""

import itertools

import binding
import numpy as np
import placed
import pytest
import scipy.sparse
from support import assert_same_bits

# The types of the offsets and of the indices, and the base.
FORMS = [("i4", "i4", 0), ("i4", "i4", 1), ("i8", "i4", 0), ("i8", "i8", 1)]


@pytest.fixture(params=[1, 3, 16], autouse=True)
def threads(request, monkeypatch):
    monkeypatch.setenv("CSPARSE_THREADS", str(request.param))


def uneven(seed, rows, cols, entries):
    """The first rows and columns are nearly full, and many of the last are empty."""
    random = np.random.default_rng(seed)
    places = [(count * random.random(entries) ** 4).astype(int) for count in (rows, cols)]
    values = random.integers(1, 9, entries) * 1.0
    return scipy.sparse.coo_array((values, places), (rows, cols)).tocsr()


def ours(matrix, form):
    return placed.ours(matrix, binding.HOST, form[:2], form[2])


def assert_same(found, expected):
    assert_same_bits(found.to_scipy(), expected.sorted_indices())


def add(alpha, A, beta, B):
    return binding.Matrix(
        "add", np.float64(alpha).tobytes(), A, np.float64(beta).tobytes(), B, None
    )


def test_sums_of_every_overlap():
    a = uneven(1, 40_000, 3000, 300_000)
    other = uneven(2, *a.shape, 300_000)
    same = scipy.sparse.csr_array((a.data[::-1], a.indices, a.indptr), a.shape)
    # As many entries in each row as a has, in other columns.
    mirrored = a[:, ::-1].sorted_indices()
    half_alike = scipy.sparse.vstack([other[:500], same[500:]], format="csr")
    forms = itertools.cycle(itertools.product(FORMS, repeat=2))
    for b in other, same, mirrored, half_alike, scipy.sparse.eye_array(*a.shape, format="csr"):
        for left, right in [(FORMS[0], FORMS[0]), *itertools.islice(forms, 4)]:
            assert_same(add(2, ours(a, left), 3, ours(b, right)), 2 * a + 3 * b)


def test_a_scale_reaches_only_its_own_entries():
    a, b = uneven(1, 50, 50, 500), uneven(2, 50, 50, 500)
    assert_same(add(np.inf, ours(a, FORMS[0]), 3, ours(b, FORMS[0])), np.inf * a + 3 * b)


@pytest.mark.parametrize("width", [60, 4096, 4097, 300_000, 2**30])
def test_products_of_every_width(width):
    a, b = uneven(3, 5000, 2000, 6000), uneven(4, 2000, width, 8000)
    used, numbers = np.unique(b.indices, return_inverse=True)  # SciPy's work space is a whole row
    narrow = a @ scipy.sparse.csr_array((b.data, numbers, b.indptr))
    expected = scipy.sparse.csr_array(
        (narrow.data, used[narrow.indices], narrow.indptr), (a.shape[0], width)
    )
    for left, right in zip(FORMS, FORMS[::-1], strict=True):
        assert_same(binding.Matrix("spgemm", ours(a, left), ours(b, right), None), expected)
    by_columns = binding.Matrix("spgemm", ours(b.T, FORMS[0]), ours(a.T, FORMS[1]), None)
    assert_same(by_columns, expected.T)


def test_a_lone_term_keeps_the_sign_of_its_zero():
    zeros = scipy.sparse.csr_array(([-0.0, 0.0, -0.0], [0, 0, 0], [0, 1, 2, 3]))
    one = ours(scipy.sparse.csr_array([[1.0]]), FORMS[0])
    found = binding.Matrix("spgemm", ours(zeros, FORMS[0]), one, None)
    assert found.arrays()[2].tobytes() == zeros.data.tobytes()
