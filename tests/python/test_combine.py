"""Sums and products that are large enough for threads and many warps, against SciPy. Most values
are whole and positive, so that the result is exact and nothing cancels."""

import itertools

import numpy as np
import placed
import pytest
import scipy.sparse
from support import assert_same_bits, host_arrays, made_by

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


@pytest.fixture
def ours(place):
    return lambda matrix, form: placed.ours(matrix, place, form[:2], form[2])


def assert_same(found, expected):
    assert_same_bits(found.to_scipy(), expected.sorted_indices())


def add(alpha, A, beta, B):
    return made_by("add", np.float64(alpha).tobytes(), A, np.float64(beta).tobytes(), B, None)


def test_sums_of_every_overlap(ours):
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


def test_a_scale_reaches_only_its_own_entries(ours):
    a, b = uneven(1, 50, 50, 500), uneven(2, 50, 50, 500)
    assert_same(add(np.inf, ours(a, FORMS[0]), 3, ours(b, FORMS[0])), np.inf * a + 3 * b)


@pytest.mark.parametrize("width", [60, 4096, 4097, 300_000, 2**30])
def test_products_of_every_width(ours, width):
    a, b = uneven(3, 5000, 2000, 6000), uneven(4, 2000, width, 8000)
    used, numbers = np.unique(b.indices, return_inverse=True)  # SciPy's work space is a whole row
    narrow = a @ scipy.sparse.csr_array((b.data, numbers, b.indptr))
    expected = scipy.sparse.csr_array(
        (narrow.data, used[narrow.indices], narrow.indptr), (a.shape[0], width)
    )
    for left, right in zip(FORMS, FORMS[::-1], strict=True):
        assert_same(made_by("spgemm", ours(a, left), ours(b, right), None), expected)
    by_columns = made_by("spgemm", ours(b.T, FORMS[0]), ours(a.T, FORMS[1]), None)
    assert_same(by_columns, expected.T)


def test_a_lone_term_keeps_the_sign_of_its_zero(ours):
    zeros = scipy.sparse.csr_array(([-0.0, 0.0, -0.0], [0, 0, 0], [0, 1, 2, 3]))
    one = ours(scipy.sparse.csr_array([[1.0]]), FORMS[0])
    found = made_by("spgemm", ours(zeros, FORMS[0]), one, None)
    assert host_arrays(found)[2].tobytes() == zeros.data.tobytes()


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
@pytest.mark.parametrize(
    "length", [1, 8, 9, 32, 33, 65, 128, 192, 193, 512, 513, 767, 768, 769, 1100]
)
def test_products_around_the_sizes_of_a_table(ours, length, dtype):
    """The longest row has `length` entries, from a few long rows of b or from many short ones."""
    random = np.random.default_rng(length)
    columns = np.sort(random.choice(10**6, length, replace=False))
    for inner, density in (3, 0.9), (length, 2 / length):
        pattern = random.random((inner, length)) < density
        pattern[np.arange(length) % inner, np.arange(length)] = True
        b = scipy.sparse.csr_array(pattern * random.integers(1, 4, pattern.shape)).astype(dtype)
        b = scipy.sparse.csr_array((b.data, columns[b.indices], b.indptr), (inner, 10**6))
        weights = placed.whole_numbers(random, (9, inner), dtype)
        a = scipy.sparse.csr_array(
            weights * (random.random((9, inner)) < np.arange(9)[:, None] / 8)
        )
        found = made_by("spgemm", ours(a, FORMS[1]), ours(b, FORMS[2]), None)
        assert_same(found, a @ b)


def test_a_sum_rounds_each_product(ours):
    """So a matrix and its transpose add up to one that is exactly symmetric."""
    a = uneven(5, 300, 300, 20_000) / 7
    found = add(0.3, ours(a, FORMS[0]), 0.3, ours(a.T.tocsr(), FORMS[0]))
    assert_same(found, 0.3 * a + 0.3 * a.T)
