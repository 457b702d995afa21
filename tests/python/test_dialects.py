"""Matrix Market as other tools write it, and dense arrays written as `array`."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support import as_stored, data_files, load_dense, load_matrix, names_in, with_warnings

import csparse

BANNER = "%%MatrixMarket matrix"
REAL = f"{BANNER} coordinate real general"
A = [[1, 0, 2], [0, 3, 0]]
ENTRIES_OF_A = "2 3 3|1 1 1|1 3 2|2 2 3"
L = [[4, 0], [-1, 5]]
ENTRIES_OF_L = "1 1 4|2 1 -1|2 2 5"
MTX = {"format": "mtx"}
F64 = {"dtype": "float64"}


@pytest.fixture
def file(tmp_path):
    def write(lines):
        (tmp_path / "a.mtx").write_text(lines.replace("|", "\n") + "\n")
        return tmp_path / "a.mtx"

    return write


@pytest.mark.parametrize(
    ("lines", "options", "expected"),
    [
        (f"% MatrixMarket matrix sparse float unsymmetric|{ENTRIES_OF_A}", {}, A),
        (f"MatrixMarket matrix coordinate double precision general|{ENTRIES_OF_A}", {}, A),
        (f"%%%MatrixMarket matrix coordinate int general % mine|{ENTRIES_OF_A}", {}, A),
        (f"% MatrixMarket matrix array of mine|{REAL}|{ENTRIES_OF_A}", {}, A),
        (f"{BANNER} coordinate real skew symmetric|2 2 1|2 1 5", {}, [[0, -5], [5, 0]]),
        (f"{BANNER} coordinate real hermitian|2 2 1|2 1 5", {}, [[0, 5], [5, 0]]),
        ("%%Matrix Market matrix coordinate real symmetric|2 2 1|2 1 5", MTX, [[0, 5], [5, 0]]),
        (f"% ours|{ENTRIES_OF_A}", MTX, A),
        ("1 2 1|1 2", MTX, [[0, 1]]),
        ("1 1 1|1 1 2 3", MTX, [[2 + 3j]]),
        ("2 3|1|0|0|3|2|0", MTX, A),
        ("%%MatrixMarket vector coordinate real general|2|2 7|1 6", {}, [[6], [7]]),
        ("%%MatrixMarket vector coordinate real general|2 1 1|2 1 7", {}, [[0], [7]]),
        (f"{BANNER} array real general|2|6|7", {}, [[6], [7]]),
        (f"{REAL}|1 3 3|1 1 1.25-120|1 2 -.5+100|1 3 2.5Q1", {}, [[1.25e-120, -0.5e100, 25]]),
        (f"{REAL}| 2,  3,  3| 1,  1,  1.| 1,  3,  2.| 2,  2,  3.", {}, A),
        (f"{REAL}|1 1 1|1 1 NA", {}, [[np.nan]]),
        (
            f"{BANNER} coordinate complex general|1 2 2|1 1 (1.0,2.0)|1 2 (  3.D0 , -4.-100 )",
            {},
            [[1 + 2j, 3 - 4e-100j]],
        ),
        (
            f"{BANNER} array integer skew-symmetric|3 3|0|1|2|0|3|0",
            {},
            [[0, -1, -2], [1, 0, -3], [2, 3, 0]],
        ),
        (f"{BANNER} coordinate integer general|1 2 2|1 1 1.5|1 2 NA", F64, [[1.5, np.nan]]),
        (f"{REAL}|2 3 3|0 0 1|0 2 2|1 1 3", {"input_base": 0}, A),
        (f"{REAL}|%%AMGX sorted base0|2 2 1|1 1 4", {}, [[0, 0], [0, 4]]),
        (f"{REAL}|%%AMGX diagonal|2 2 1|2 1 -1|4|5", {}, L),
        (
            f"{REAL}|%%NVAMG 2 2 diagonal sorted |4 4 1|4 1 9|1 2 3 4 |5 6 7 8 ",
            {},
            [[1, 2, 0, 0], [3, 4, 0, 0], [0, 0, 5, 6], [9, 0, 7, 8]],
        ),
    ],
)
def test_a_plain_meaning_loads_without_a_warning(file, lines, options, expected):
    found, warnings = with_warnings(load_matrix, file(lines), **options)
    np.testing.assert_array_equal(as_stored(found).toarray(), expected)
    assert not warnings


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (ENTRIES_OF_A, r"line 1: .*format \(--from mtx\).*--from triplets"),
        (f"{REAL}|1 1 1|0 0 1", r"line 3: .*input_base \(--input-base 0\)"),
        (f"{BANNER} array integer general|1 1|1.5", r"line 3: .*value_type \(--type f64\)"),
        (f"%% MatrixMarket matrix coordinate real odd|{ENTRIES_OF_A}", "line 1: .*symmetry"),
        (f"{REAL}|1,000 1,000 1|1 1 1", "line 2: the number of rows"),
        (f"{REAL}|1 1 1|1 1 15-100", "line 3: .* is not a number"),
        (f"{BANNER} coordinate complex general|1 1 1|1 1 1,5", "line 3: .* has a comma"),
        (f"{BANNER} coordinate complex general|1 1 1|1 1 (1,2", "line 3: "),
        (f"{BANNER} array real skew-symmetric|2 2|0|5|1", "in row 2 is not zero"),
        (f"{BANNER} array real skew-symmetric|2 2|0|5", "expected 1, or 3 with its diagonal"),
        (f"{REAL}|%%AMGX rhs|2 2 3|{ENTRIES_OF_L}|1", "line 8: the file ends"),
        (f"{REAL}|%%AMGX rhs|2 2 3|{ENTRIES_OF_L}|1|2|3", "does not start with 2"),
        (f"{REAL}|%%AMGX rhs|2 2 3|{ENTRIES_OF_L}|2|1|2|3", "line 10: more follows"),
        (f"{REAL}|%%AMGX 3 diagonal|2 2 0|1 2 3 4 5 6", "a block size that divides"),
        (f"{REAL}|2 2 3 1 0|{ENTRIES_OF_L}", "line 6: the file ends"),
        (f"{REAL}|2 2 3 1 0|{ENTRIES_OF_L}|1 1|3 1", "line 7: the vector's index is 3"),
        (f"{REAL}|2 2 3 1 0|{ENTRIES_OF_L}|2 1|2 1", "element 2 twice"),
        (f"{REAL}|2 2 3 1 0 2|{ENTRIES_OF_L}", "line 2: Lis's binary"),
    ],
)
def test_anything_else_is_refused_with_its_cause(file, lines, words):
    for call in (load_matrix, csparse.verify):
        with pytest.raises(csparse.Error, match=words):
            call(file(lines))


@pytest.mark.parametrize("tool", ["amgx", "amgx with lengths", "lis"])
def test_vectors_after_many_blocks_of_entries(file, tool):
    random, size = np.random.default_rng(1), 20_000
    matrix = scipy.sparse.random_array((size, size), density=1e-4, rng=random)
    vectors = {name: random.standard_normal(size) for name in "bx"}
    sizes = f"{size} {size} {matrix.nnz}"
    lines = [REAL, f"{sizes} 1 1" if tool == "lis" else f"%%AMGX rhs solution|{sizes}"]
    lines += [f"{i + 1} {j + 1} {x}" for i, j, x in zip(*matrix.coords, matrix.data, strict=True)]
    for vector in vectors.values():
        if tool == "lis":
            lines += [f"{i + 1} {vector[i]}" for i in random.permutation(size)]
        else:
            lines += [str(size)] * (tool != "amgx") + list(map(str, vector))
    path = file("|".join(lines))
    assert names_in(path) == ["A", "b", "x"]
    assert (as_stored(csparse.load(path, threads=3)) != matrix).nnz == 0
    for name, vector in vectors.items():
        np.testing.assert_array_equal(load_dense(path, name=name)[:, 0], vector)


def test_a_promise_of_vectors_that_is_not_kept_is_a_warning(file):
    path = file(f"{REAL}|%%AMGX rhs|2 2 3|{ENTRIES_OF_L}")
    found, (warning,) = with_warnings(load_matrix, path)
    assert as_stored(found).toarray().tolist() == L and "nothing follows" in warning
    assert len(names_in(path)) == 1


@pytest.mark.parametrize("path", data_files("dialects", "lis-testmat.mtx"))
def test_the_right_hand_side_of_lis_is_the_sums_of_the_rows(path):
    sums = as_stored(csparse.load(path)).sum(axis=1)
    np.testing.assert_array_equal(load_dense(path, name="b")[:, 0], sums)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["i2", "f4", "f8", "c16"])
def test_scipy_reads_a_dense_array(tmp_path, dtype, order):
    numbers = np.random.default_rng(1).standard_normal((3000, 7, 2)) * 100
    array = (numbers @ [1, 1j] if dtype == "c16" else numbers[..., 0]).astype(dtype, order)
    csparse.save(tmp_path / "a.mtx", array, no_fsync=True, **MTX)
    assert scipy.io.mminfo(tmp_path / "a.mtx")[3] == "array"
    np.testing.assert_array_equal(scipy.io.mmread(tmp_path / "a.mtx"), array)
    np.testing.assert_array_equal(load_dense(tmp_path / "a.mtx"), array)
