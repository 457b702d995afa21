"""Operations on lines that end around the edges of warps and tiles, against SciPy."""

import numpy as np
import placed
import pytest
import scipy.sparse
from support import assert_same_bits, call, made_by

from csparse._c import Layout

# A negative number is a run of empty rows.
LENGTHS = {
    "ones": [1] * 2100,
    "edges": [31, 1, 32, 33, 31, 896, 1023, 1, 1024, 1025, 5000, 2],
    "gaps": [-70, 1, -29, 1, -30, 1, -31, 1, -32, 1, -33, 27, -1, 5, -3000, 987, -64, 40, -100],
}


def with_lengths(name, cols, dtype="f8", seed=0):
    random = np.random.default_rng(seed)
    lengths = [min(max(n, 0), cols) for n in LENGTHS[name] for _ in range(max(-n, 1))]
    indices = np.concatenate([np.sort(random.choice(cols, n, replace=False)) for n in lengths])
    values = placed.whole_numbers(random, len(indices), dtype)
    return scipy.sparse.csr_array((values, indices, np.cumsum([0, *lengths])), (len(lengths), cols))


@pytest.mark.parametrize("name", LENGTHS)
@pytest.mark.parametrize("cols", [1, 256, 257, 65536, 65537, 2**24 + 1])
def test_a_change_of_layout_for_each_width_of_a_column_number(place, name, cols):
    for dtype, (_, widths, base) in zip(
        ["f8", "f4", "c8", "c16", "i2", "u1"], placed.FORMS[:6], strict=True
    ):
        a = with_lengths(name, cols, dtype)
        found = made_by("convert", placed.ours(a, place, widths, base), Layout.CSC, None)
        assert_same_bits(found.to_scipy(), a.tocsc())


@pytest.mark.parametrize("name", LENGTHS)
@pytest.mark.parametrize(("layout", "widths", "base"), placed.FORMS)
def test_a_range_of_whole_lines(place, name, layout, widths, base):
    a = with_lengths(name, 6000)
    rows, cols = a.shape
    A = placed.ours(a if layout == "csr" else a.T, place, widths, base)
    for first, end in (0, rows), (0, 0), (rows, rows), (1, 2), (rows // 3, rows - 1):
        bounds = (first, end, 0, cols) if layout == "csr" else (0, cols, first, end)
        found = made_by("slice", A, *bounds, None).to_scipy()
        assert_same_bits(found, a[first:end] if layout == "csr" else a[first:end].T)


@pytest.mark.parametrize("name", LENGTHS)
def test_each_entry_is_scaled_by_its_own_row(place, name):
    a = with_lengths(name, 6000)
    factors = 1.0 + np.arange(a.shape[0])
    A = placed.ours(a, place)
    call("scale", A, placed.optional(factors, place), None, None)
    assert_same_bits(A.to_scipy(), (scipy.sparse.diags_array(factors) @ a).sorted_indices())


@pytest.mark.parametrize("name", LENGTHS)
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_sums_with_few_ties_and_with_many(place, name, dtype):
    scales = [np.array(scale, dtype).tobytes() for scale in (2, 3)]
    for cols in 40, 1100, 10**6:
        a, b = (with_lengths(name, cols, dtype, seed) for seed in (1, 2))
        for right in b, b[::-1], a, scipy.sparse.csr_array(a.shape, dtype=dtype):
            A, B = placed.ours(a, place), placed.ours(right, place, ("i8", "i8"), 1)
            found = made_by("add", scales[0], A, scales[1], B, None)
            assert_same_bits(found.to_scipy(), (2 * a + 3 * right).astype(dtype))
