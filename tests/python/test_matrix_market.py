"""Matrix Market files, judged against SciPy."""

import gzip
import io
import itertools
import subprocess

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from commands import write
from support import (
    QUICK,
    as_stored,
    assert_same_bits,
    call,
    copy_of,
    data_files,
    load_matrix,
    write_options,
)

import csparse

BAD_INPUT = {"WRONG_FORMAT", "TRUNCATED", "CORRUPT", "OVER_LIMIT"}

# Lenient files whose meaning is not plain, with the cause that must be named.
REFUSED = {
    "lagraph_full_noheader.mtx": "banner",
    "lagraph_west0067_noheader.mtx": "banner",
    "lagraph_matrix_fp32.mtx": "not a whole number",
}
LISTS_BOTH_TRIANGLES = {"russell_ok_complex_hermitian.mtx"}


def tidied(path):
    """The same file in the narrower dialect that SciPy reads."""
    data = path.read_bytes()
    first, *rest = (gzip.decompress(data) if path.suffix == ".gz" else data).splitlines()
    banner = first.lower().split()[1:]
    lines = [line for line in map(bytes.strip, rest) if line and not line.startswith(b"%")]
    if banner[0] == b"vector":
        banner[0] = b"matrix"
        count = 1 if banner[1] == b"array" else len(lines)
        lines[:count] = [b" ".join([a, b"1", *b]) for a, *b in map(bytes.split, lines[:count])]
    if b"18446744073709551615" in data:
        banner[2] = b"unsigned-integer"
    return io.BytesIO(b"\n".join([b" ".join([b"%%MatrixMarket", *banner]), *lines, b""]))


def scipy_reads(source):
    return scipy.sparse.csr_array(scipy.io.mmread(source, spmatrix=False))


def assert_same_entries(found, expected):
    """Like assert_same_bits, but SciPy's NaNs and mirrored zeros may have another sign."""
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    for name in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name))


@pytest.mark.parametrize(
    "path", data_files("real") + data_files("mtx-valid") + data_files("mtx-lenient")
)
def test_public_files_load_as_in_scipy_and_scipy_reads_our_copy(path, tmp_path):
    if path.name in REFUSED:
        with pytest.raises(csparse.Error, match=rf"line \d+: .*{REFUSED[path.name]}"):
            csparse.load(path)
        return
    expected = scipy_reads(tidied(path))
    like_scipy = {"mirror_all": path.name in LISTS_BOTH_TRIANGLES}
    assert_same_entries(as_stored(load_matrix(path, **like_scipy)), expected)
    triangle = load_matrix(path, keep_triangle=True, layout="csc", **like_scipy)
    csparse.save(tmp_path / "a.mtx", triangle, no_fsync=True)
    assert_same_entries(scipy_reads(tmp_path / "a.mtx"), expected)


@pytest.mark.parametrize("path", data_files("mtx-invalid"))
def test_invalid_files_are_refused_with_the_line(path):
    with pytest.raises(csparse.Error, match=r"line \d+: \w+") as caught:
        csparse.load(path)
    assert caught.value.status in BAD_INPUT


def sample(shape=(3000, 5000), count=150_000):
    """Large enough for many blocks of text and several bands of rows."""
    random = np.random.default_rng(1)
    places = np.unique(random.integers(0, shape[0] * shape[1], count))
    values = random.standard_normal(len(places)) * 10.0 ** random.integers(-30, 30, len(places))
    return scipy.sparse.coo_array((values, np.divmod(places, shape[1])), shape=shape)


def scipy_text(matrix, order=slice(None)):
    listed = (matrix.data[order], (matrix.row[order], matrix.col[order]))
    text = io.BytesIO()
    scipy.io.mmwrite(text, scipy.sparse.coo_array(listed, shape=matrix.shape), symmetry="general")
    return text.getvalue()


ORDERS = {
    "rows": lambda a: np.arange(a.nnz),
    "columns": lambda a: np.lexsort((a.row, a.col)),
    "shuffled": lambda a: np.random.default_rng(2).permutation(a.nnz),
    "first entry last": lambda a: np.roll(np.arange(a.nnz), -1),
    "twice": lambda a: np.tile(np.arange(a.nnz), 2),
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    "shape", [(3000, 5000), (5_000_000, 7), (2, 3_000_000_000)][: 1 if QUICK else None]
)
def test_entries_may_come_in_any_order(order, shape, tmp_path):
    matrix, path = sample(shape), tmp_path / "a.mtx"
    path.write_bytes(scipy_text(matrix, ORDERS[order](matrix)))
    expected = scipy_reads(path)
    for threads in (1, 3):
        assert_same_bits(as_stored(csparse.load(path, threads=threads)), expected)
    if shape[1] < 2**31:
        assert_same_bits(as_stored(csparse.load(path, layout="csc")), expected.tocsc())


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
def test_a_large_array_file(symmetry, tmp_path):
    lower = np.tril(sample((400, 400)).toarray(), -1)
    dense = {"general": lower.T, "symmetric": lower + lower.T, "skew-symmetric": lower - lower.T}
    scipy.io.mmwrite(tmp_path / "a.mtx", dense[symmetry], symmetry=symmetry)
    found = as_stored(load_matrix(tmp_path / "a.mtx", threads=3))
    assert_same_bits(found, scipy.sparse.csr_array(dense[symmetry]))


@pytest.mark.parametrize("packed", [False, True])
def test_a_pipe_of_text_or_of_several_gzip_members(packed, tmp_path):
    matrix, path = sample(), tmp_path / "a"
    text = scipy_text(matrix)
    parts = [text[:10], b"", text[10:1_000_001], text[1_000_001:]]
    path.write_bytes(b"".join(gzip.compress(p, 1) for p in parts) + bytes(9) if packed else text)
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
        found = csparse.load(f"/dev/fd/{cat.stdout.fileno()}")
    assert_same_bits(as_stored(found), matrix.tocsr())


def test_the_first_fault_of_a_long_file_is_the_one_named(tmp_path):
    lines = scipy_text(sample()).splitlines()
    lines[99_999] += b" 7"
    lines[110_000] = b"x"
    (tmp_path / "a.mtx").write_bytes(b"\r\n".join(lines))
    with pytest.raises(csparse.Error, match='line 100000: the extra field "7"'):
        csparse.load(tmp_path / "a.mtx", threads=4)


@pytest.mark.parametrize("name", ["a.mtx", "a.mtx.gz"])
@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_scipy_reads_our_numbers_exactly(name, dtype, tmp_path):
    matrix = sample(count=30_000).tocsr().astype(dtype)
    matrix.data[:4] = [np.inf, -np.inf, -0.0, np.nan]
    matrix.data[4:5].view(np.uint8)[:] = 0xFF  # a NaN with a payload
    call("save", copy_of(matrix, base=1), bytes(tmp_path / name), write_options(no_fsync=True))
    expected = matrix.astype(np.promote_types(dtype, "f8"))
    assert_same_entries(scipy_reads(tmp_path / name), expected)


def test_numbers_are_written_with_the_fewest_digits(tmp_path):
    """Python's repr is the shortest text that reads back the same."""
    matrix = sample(count=5000).tocsr()
    matrix.data[:6] = [0.1, 1e23, 5e-324, 100000, 1.7976931348623157e308, 2.0**63]
    csparse.save(tmp_path / "a.mtx", matrix, no_fsync=True)
    lines = (tmp_path / "a.mtx").read_text().splitlines()[2:]
    for line, value in zip(lines, matrix.data.tolist(), strict=True):
        number = line.split()[2]
        assert float(number) == value
        assert len(number) <= len(repr(value))


@pytest.mark.parametrize(
    ("text", "dtype"),
    [("1e-310", "f8"), ("-4.9D-324", "f8"), ("2.4e-324", "f8"), ("1e-40", "f4"), ("8e-46", "f4")],
)
def test_subnormal_numbers_are_exact(tmp_path, text, dtype):
    path = write(tmp_path / "a.mtx", f"real general | 1 1 1 | 1 1 {text}")
    found = csparse.load(path, dtype=dtype)
    expected = np.array([float(text.replace("D", "e"))], dtype)
    assert found.arrays()[2].tobytes() == expected.tobytes()


JUST_OVER_HALFWAY = "1.00000005960464477539062500000001"


@pytest.mark.parametrize(
    ("field", "value", "dtype"),
    [("real", JUST_OVER_HALFWAY, "float32"), ("complex", f"0 {JUST_OVER_HALFWAY}", "complex64")],
)
def test_a_range_is_rounded_once(tmp_path, field, value, dtype):
    path = write(tmp_path / "a.mtx", f"{field} general | 2 1 1 | 2 1 {value}")
    found = csparse.load(path, rows=(1, 2), dtype=dtype).arrays()[2]
    assert abs(found[0]) == 1 + 2.0**-23


@pytest.mark.parametrize("form", ["coordinate", "array"])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
def test_only_the_range_has_to_fit_the_type(tmp_path, form, symmetry):
    path, size = tmp_path / "a.mtx", 4
    for row, col, first in itertools.product(range(size), repeat=3):
        dense = np.zeros((size, size))
        dense[row, col] = 1e300
        dense += {"general": 0, "symmetric": 1, "skew-symmetric": -1}[symmetry] * dense.T
        data = dense if form == "array" else scipy.sparse.coo_array(dense)
        scipy.io.mmwrite(path, data, symmetry=symmetry)
        if dense[first].any():
            with pytest.raises(csparse.Error, match=r"line \d+: .* does not fit f32"):
                load_matrix(path, first, first + 1, dtype="float32")
        else:
            found = load_matrix(path, first, first + 1, dtype="float32")
            assert as_stored(found).shape == (1, size) and not as_stored(found).data.any()
