"""Changing values in place, against NumPy."""

import ctypes as c
import itertools

import numpy as np
import pytest
import scipy.sparse
from placed import FORMS, SHAPES, optional, ours, stored, vector, whole_numbers
from support import as_stored, call, cast, host_arrays, made_by, meant_by, set_descriptor

import csparse
from csparse import _c
from csparse._c import Dense, Layout, Triplets
from csparse._places import place_of

NUMBERS = ["f8", "f4", "c8", "c16"]
LARGE = (3000, 3000, 300_000)  # enough for threads
EXAMPLE = scipy.sparse.csr_array(np.array([[1.0, 2, 0], [3, 0, 4], [0, 5, 6]]))


@pytest.fixture(autouse=True)
def threads(monkeypatch):
    monkeypatch.setenv("CSPARSE_THREADS", "3")


def refused(A, status, words, name, *arguments):
    before = host_arrays(A)[2]
    with pytest.raises(csparse.Error, match=words) as caught:
        call(name, *arguments, None)
    assert caught.value.status == status
    np.testing.assert_array_equal(host_arrays(A)[2], before)


def triplets(shape, rows, cols, values, place, base=0):
    views = [vector(np.asarray(array), place) for array in (rows, cols, values)]
    addresses, types = [view.data for view in views], [view.type for view in views[1:]]
    made = Triplets(*shape, len(rows), *addresses, *types, base, place_of(place))
    made.views = views
    return c.byref(made)


def assemble_again(A, positions, *all_values):
    assembly = _c.Owned("assembly_destroy")
    call("assembly_create", assembly.out, A, positions, None)
    for values in all_values:
        call("assembly_run", assembly, values, None)


def test_an_assembly_adds_in_the_order_given(place):
    random = np.random.default_rng(1)
    cases = zip(2 * [*SHAPES, LARGE], itertools.cycle(FORMS), itertools.cycle(NUMBERS))
    for number, (shape, (layout, widths, base), dtype) in enumerate(cases):
        pattern = stored(random, shape, layout, dtype, canonical=True)
        entries = random.integers(0, pattern.nnz, 2 * pattern.nnz)  # some get none
        values = whole_numbers(random, len(entries), dtype) * random.random(len(entries), "f4")
        values[::5] = -np.zeros(1, dtype)
        expected = -np.zeros(pattern.nnz, dtype)
        np.add.at(expected, entries, values)
        expected[np.bincount(entries, minlength=pattern.nnz) == 0] = 0

        A, own_base = ours(pattern, place, widths, base), number % 2
        coords = [(each[entries] + own_base).astype(widths[0]) for each in pattern.tocoo().coords]
        source = place if number % 3 else None
        positions = triplets(pattern.shape, *coords, np.zeros(0), source, own_base)
        assemble_again(A, positions, vector(2 * values, place), vector(values, place))
        assert host_arrays(A)[2].tobytes() == expected.tobytes(), (shape, dtype)


def test_an_assembly_gives_the_bits_of_from_triplets(place):
    random = np.random.default_rng(2)
    rows, cols = random.integers(0, 300, (2, 200_000))
    values = random.normal(size=len(rows)).astype("f4")
    positions = triplets((300, 300), rows, cols, values, place)
    A, first = (made_by("from_triplets", positions, Layout.CSC, place_of(place)) for _ in range(2))
    assemble_again(A, positions, vector(-values, place), vector(values, place))
    assert host_arrays(A)[2].tobytes() == host_arrays(first)[2].tobytes()


def test_an_assembly_refuses_what_does_not_fit(place):
    def refuse(words, A, rows, cols, shape=(3, 3), base=0, status="BAD_ARGUMENT"):
        assembly, positions = c.c_void_p(1), triplets(shape, rows, cols, [1.0], place, base)
        refused(A, status, words, "assembly_create", c.byref(assembly), A, positions)
        assert not assembly

    A = ours(EXAMPLE, place)
    refuse(r"triplet 1 is at row 2, column 2 \(counted from 1\)", A, [1, 2, 1], [1, 2, 3], base=1)
    many = np.zeros(400_000, int)
    outside = np.where(np.arange(len(many)) % 130_000 == 129_999, 2, 0)
    refuse("triplet 129999 is at row 0, column 2 ", A, many, outside)
    refuse(r"col_indices: indices\[1\] is 3, out of range", A, [0, 0], [0, 3])
    refuse("for a 3 x 4 matrix, but A is 3 x 3", A, [0], [0], shape=(3, 4))
    refuse("canonicalize", ours(EXAMPLE[:, ::-1], place), [0], [1])
    refuse("i32 values", ours(EXAMPLE.astype("i4"), place), [0], [0], status="UNSUPPORTED")

    positions = triplets((3, 3), [0, 1], [0, 0], [1.0], place)
    own, spread = vector(np.ones(2), place), vector(np.ones(4), place)
    own.data = _c.invoke("get_arrays", A._handle).values
    spread.rows, spread.leading, spread.order = 2, 2, 1
    for values, words in (
        (vector(np.ones(3), place), "values is 3 x 1, expected 2 x 1"),
        (vector(np.ones(2, "f4"), place), "f32, expected f64"),
        (own, "overlaps the matrix's values"),
        (spread, "2 apart"),
    ):
        with pytest.raises(csparse.Error, match=words):
            assemble_again(A, positions, values)
    np.testing.assert_array_equal(host_arrays(A)[2], EXAMPLE.data)


@pytest.mark.parametrize("name", ["zero_rows", "zero_rows_and_cols"])
def test_zeroing(place, name):
    random = np.random.default_rng(3)
    dtypes = itertools.cycle([*NUMBERS, "i2", "u1", "i8"])
    for number, (shape, (layout, widths, base)) in enumerate(
        [*itertools.product(SHAPES, FORMS), (LARGE, FORMS[0]), (LARGE, FORMS[-1])]
    ):
        sizes = shape if name == "zero_rows" else (shape[0], shape[0], shape[2])
        before = stored(random, sizes, layout, next(dtypes), canonical=number % 3 == 0)
        rows, cols = before.tocoo().coords
        diagonal = np.array(7 * (number % 5 > 0), before.dtype)
        allowed = rows[rows == cols] if diagonal else np.arange(shape[0])
        listed = random.choice(allowed, (len(allowed) + 1) // 2).astype(widths[0])
        A = ours(before, place, widths, base)
        call(name, A, vector(listed, place), diagonal.tobytes(), None)

        expected = before.toarray()
        expected[listed] = 0
        if name == "zero_rows_and_cols":
            expected[:, listed] = 0
        if diagonal:
            expected[listed, listed] = diagonal
        np.testing.assert_array_equal(as_stored(A).toarray(), expected)
        np.testing.assert_array_equal(as_stored(A).indices, before.indices)


@pytest.mark.parametrize("kind", ["symmetric", "hermitian", "triangular"])
def test_a_stored_triangle_changes_as_the_whole_would(place, kind):
    random = np.random.default_rng(4)
    for layout, fill in itertools.product(["csr", "csc"], ["lower", "upper"]):
        before = stored(random, (9, 9, 60), layout, "c16") + scipy.sparse.eye_array(9)
        A, factors = ours(before, place), whole_numbers(random, 9, "f8")
        set_descriptor(A, kind, fill)
        both = optional(factors, place)
        call("scale", A, both, both, None)
        listed = np.array([6, 2])
        call("zero_rows_and_cols", A, vector(listed, place), np.complex128(3).tobytes(), None)
        expected = factors[:, None] * meant_by(before.toarray(), kind, fill, unit=False) * factors
        expected[listed] = expected[:, listed] = 0
        expected[listed, listed] = 3
        found = meant_by(as_stored(A).toarray(), kind, fill, unit=False)
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_zeroing_refuses_what_it_cannot_do(place, layout):
    def refuse(words, A, listed, name="zero_rows", status="BAD_ARGUMENT"):
        view = listed if isinstance(listed, Dense) else vector(np.array(listed), place)
        refused(A, status, words, name, A, view, np.float64(1).tobytes())

    A = ours(EXAMPLE.asformat(layout), place, base=1)
    refuse(r"rows\[2\] is 1, but A stores no diagonal", A, [0, 2, 1, 1])
    refuse(r"rows: indices\[1\] is 3, out of range for 3 rows counted from 0", A, [0, 3])
    refuse(r"indices\[0\] is -1", A, [-1], "zero_rows_and_cols")
    refuse("f64, expected i32 or i64", A, [0.0])
    tall = ours(EXAMPLE[:, :2].asformat(layout), place)
    refuse(r"rows\[0\] is 2", tall, [2])
    refuse("3 x 2, but .* square", tall, [0], "zero_rows_and_cols")
    pattern = cast(A, "pattern")
    refuse("pattern", pattern, [0], status="UNSUPPORTED")
    refused(
        A, "BAD_ARGUMENT", "diagonal is NULL", "zero_rows", A, vector(np.array([0]), place), None
    )
    if place is not None:
        refuse("rows is on the host", A, vector(np.array([0]), None))
    set_descriptor(A, "symmetric")
    refuse("symmetric, so its rows cannot", A, [0])
    set_descriptor(A, "triangular", unit=True)
    refuse("unit diagonal", A, [0])
    Z, first = ours(EXAMPLE * 1j, place), vector(np.array([0]), place)
    set_descriptor(Z, "hermitian")
    diagonal = np.complex128(1 + 2j).tobytes()
    refused(Z, "BAD_ARGUMENT", r"is real, .* 1\+2i", "zero_rows_and_cols", Z, first, diagonal)


def test_scaling(place):
    random = np.random.default_rng(5)
    dtypes = itertools.cycle([*NUMBERS, "f8"])
    for number, (shape, (layout, widths, base)) in enumerate(
        [*itertools.product(SHAPES, FORMS), (LARGE, FORMS[0]), (LARGE, FORMS[-1])]
    ):
        before = stored(random, shape, layout, next(dtypes))
        real = before.data.real.dtype
        left = whole_numbers(random, shape[0], real if number % 3 else before.dtype)
        right = whole_numbers(random, shape[1], real if number % 2 else before.dtype)
        left, right = (None if number % 7 == 1 else left), (None if number % 7 == 2 else right)
        A = ours(before, place, widths, base)
        call("scale", A, optional(left, place), optional(right, place), None)
        rows, cols = before.tocoo().coords
        expected = before.data * (1 if left is None else left[rows])
        np.testing.assert_array_equal(
            host_arrays(A)[2], expected * (1 if right is None else right[cols])
        )


@pytest.mark.parametrize("dtype", NUMBERS)
def test_scaling_keeps_exact_symmetry(place, dtype):
    random = np.random.default_rng(6)
    half = stored(random, (50, 50, 500), "csr", dtype) * np.float32(0.37)
    A = ours(half + half.T, place)
    factors = optional(whole_numbers(random, 50, dtype) * random.random(50, "f4"), place)
    call("scale", A, factors, factors, None)
    found = as_stored(A).toarray()
    np.testing.assert_array_equal(found, found.T)


def test_zeroing_a_long_unsorted_row_that_is_listed_many_times():
    """Were it quadratic, this would not end."""
    count = 10**6
    row = scipy.sparse.csr_array((np.ones(count), np.arange(count)[::-1], [0, count]))
    A, listed = ours(row, None), vector(np.zeros(count, "i4"), None)
    call("zero_rows", A, listed, np.float64(3).tobytes(), None)
    np.testing.assert_array_equal(host_arrays(A)[2], 3 * (row.indices == 0))


def test_factors_may_be_a_column_of_a_block_or_absent(place):
    A, column = ours(EXAMPLE, place), vector(np.array([2.0, 0, 3, 0, 4, 0]), place)
    column.rows, column.leading, column.order = 3, 2, 1
    call("scale", A, c.byref(column), None, None)
    call("scale", A, None, None, None)
    np.testing.assert_array_equal(host_arrays(A)[2], [2, 4, 9, 12, 20, 24])


def test_scaling_refuses_what_it_cannot_do(place):
    A, Z = ours(EXAMPLE, place), ours(EXAMPLE * 1j, place)
    ones, others, turns = (optional(np.ones(3, dtype), place) for dtype in ("f8", "f8", "c16"))
    short = optional(np.ones(2), place)
    refused(A, "BAD_ARGUMENT", "col_factors is 2 x 1, expected 3 x 1", "scale", A, ones, short)
    refused(
        A, "BAD_ARGUMENT", "row_factors has the type c128, expected f64", "scale", A, turns, None
    )
    integers = ours(EXAMPLE.astype("i8"), place)
    refused(integers, "UNSUPPORTED", "i64", "scale", integers, None, None)
    set_descriptor(A, "symmetric")
    for right in None, others:
        refused(A, "BAD_ARGUMENT", "symmetric, so it takes one vector", "scale", A, ones, right)
    set_descriptor(Z, "hermitian")
    refused(Z, "BAD_ARGUMENT", "one real vector", "scale", Z, turns, turns)
    set_descriptor(A, "general", unit=True)  # which a general matrix ignores
    call("scale", A, ones, None, None)
