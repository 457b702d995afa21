"""Selecting rows and columns, and stacking blocks, against NumPy."""

import ctypes as c
import itertools

import numpy as np
import pytest
import scipy.sparse
from placed import FORMS, SHAPES, is_canonical, optional, ours, stored
from support import as_stored, cast, host_arrays, made_by, meant_by, set_descriptor

import csparse

DTYPES = ["f8", "c16", "i2", "f4", "u1"]
LARGE = (1500, 1500, 300_000)  # enough for threads


@pytest.fixture(autouse=True)
def threads(monkeypatch):
    monkeypatch.setenv("CSPARSE_THREADS", "3")


def select(A, rows, cols, place):
    return made_by("select", A, optional(rows, place), optional(cols, place), None)


def stack(grid):
    blocks = [block and block._handle.held.value for row in grid for block in row]
    return made_by("stack", (c.c_void_p * len(blocks))(*blocks), len(grid), len(grid[0]), None)


def form_of(A):
    info = A._handle.info
    return info.layout, info.offset_type, info.index_type, info.value_type, info.settings.base


def test_selecting(place):
    random = np.random.default_rng(1)
    lists = [
        lambda count: None,
        random.permutation,
        lambda count: random.integers(0, count, count + 3, "i4"),
        lambda count: np.arange(0, count, 3),
        lambda count: np.zeros(0, "i4"),
    ]
    forms, dtypes = itertools.cycle(FORMS), itertools.cycle([*DTYPES, "c8", "i8"])
    cases = [*itertools.product(SHAPES, lists, lists), *2 * [(LARGE, lists[2], lists[1])]]
    for number, (shape, pick_rows, pick_cols) in enumerate(cases):
        layout, widths, base = next(forms)
        whole = stored(random, shape, layout, next(dtypes), canonical=number % 11 < 6)
        A, rows, cols = ours(whole, place, widths, base), pick_rows(shape[0]), pick_cols(shape[1])
        found = select(A, rows, cols, place)
        expected = whole.toarray()[slice(None) if rows is None else rows]
        expected = expected[:, slice(None) if cols is None else cols]
        np.testing.assert_array_equal(as_stored(found).toarray(), expected)
        assert form_of(found) == form_of(A)
        assert is_canonical(found) or not whole.has_canonical_format


@pytest.mark.parametrize("kind", ["symmetric", "hermitian", "triangular"])
def test_a_stored_triangle_counts_as_the_whole(place, kind):
    random = np.random.default_rng(2)
    triangle, order = stored(random, (9, 9, 50), "csc", "c16"), random.permutation(9)
    A, whole = ours(triangle, place), meant_by(triangle.toarray(), kind, "lower", unit=False)
    set_descriptor(A, kind)
    for found, expected in (
        (select(A, order, order, place), whole[order][:, order]),
        (select(A, order, None, place), whole[order]),
        (select(A, None, None, place), whole),
        (stack([[A, A]]), np.hstack([whole, whole])),
    ):
        assert found.kind == "general"
        np.testing.assert_array_equal(as_stored(found).toarray(), expected)


def test_patterns_can_be_selected_and_stacked(place):
    dense = np.array([[1.0, 0, 1], [0, 1, 1]])
    A = cast(ours(scipy.sparse.csr_array(dense), place), "pattern")
    found = stack([[select(A, [1, 0], [2, 2, 0], place)], [A]])
    assert found.dtype == "pattern"
    np.testing.assert_array_equal(as_stored(found).toarray(), [[1, 1, 0], [1, 1, 1], *dense])


def test_stacking(place):
    random = np.random.default_rng(3)
    grids = [([4], [5]), ([31, 1, 33], [7]), ([6], [255, 2, 32]), ([3, 40, 9], [33, 5, 64])]
    for number, (heights, widths) in enumerate([*6 * grids, ([900, 700], [800, 900])]):
        dtype, canonical = DTYPES[number % 5], number % 3 > 0
        grid, dense = [[] for _ in heights], [[] for _ in heights]
        for (i, height), (j, width) in itertools.product(enumerate(heights), enumerate(widths)):
            layout, types, base = FORMS[random.integers(len(FORMS))]
            absent = len(heights) > 1 and len(widths) > 1 and i != j and random.random() < 0.4
            shape = (height, width, 0 if absent else height * width // 3)
            block = stored(random, shape, layout, dtype, canonical)
            grid[i].append(None if absent else ours(block, place, types, base))
            dense[i].append(block.toarray())
        found = stack(grid)
        np.testing.assert_array_equal(as_stored(found).toarray(), np.block(dense))
        assert form_of(found) == form_of(grid[0][0])
        assert is_canonical(found) or not canonical


def test_stacking_takes_empty_blocks_and_widens_indices(place):
    width = 2**31 - 5
    wide = scipy.sparse.csr_array(([2.0], [width - 1], [0, 1]), (1, width))
    A, flat = ours(wide, place), ours(scipy.sparse.csr_array((0, width)), place)
    found = stack([[None, flat], [A, A]])
    assert found.shape == (1, 2 * width)
    arrays = [list(array) for array in host_arrays(found)]
    assert arrays == [[0, 2], [width - 1, 2 * width - 1], [2, 2]]


def test_what_does_not_fit_is_named(place):
    def ones(rows, cols, dtype="f8", where=place):
        return ours(scipy.sparse.csr_array(np.ones((rows, cols), dtype)), where)

    A = ones(2, 3)
    cases = [
        (lambda: select(A, [0, 2], None, place), r"rows: indices\[1\] is 2, .* for 2 rows"),
        (lambda: select(A, [0], [2, 1, -1], place), r"cols: indices\[2\] is -1, .* for 3 columns"),
        (lambda: select(A, None, np.uint8([0]), place), "cols has the type u8"),
        (lambda: stack([[A, ones(3, 3)]]), r"block \(0, 1\): it has 3 rows, .* has 2"),
        (lambda: stack([[A], [ones(2, 2)]]), r"block \(1, 0\): it has 2 columns, .* has 3"),
        (lambda: stack([[A, ones(2, 3, "f4")]]), "f32 values, but the first block has f64"),
        (lambda: stack([[A, None], [A, None]]), "block column 1 is all NULL"),
        (lambda: stack([[None]]), "all blocks are NULL"),
        (lambda: stack([[]]), "the grid is 1 x 0"),
    ]
    if place is not None:
        cases.append((lambda: stack([[A, ones(2, 3, where=None)]]), "is on the host"))
    for refused, words in cases:
        with pytest.raises(csparse.Error, match=words) as caught:
            refused()
        assert caught.value.status == "BAD_ARGUMENT"
