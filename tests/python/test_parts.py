"""Ranges of rows, against SciPy's slices."""

import io

import numpy as np
import pytest
import read_csp
import scipy.io
from support import as_stored, data_files, example_to_scipy

import csparse


def rows_of(command, source, first, end, **options):
    message = command("convert", source, "-", "--rows", f"{first}:{end}", **options).stdout
    [entry] = read_csp.read_entries(io.BytesIO(message))
    return example_to_scipy(entry.data)


@pytest.mark.parametrize("path", data_files("real")[::4])
def test_rows_of_real_matrices(command, tmp_path, path):
    expected = scipy.sparse.csr_array(scipy.io.mmread(path))
    first, end = expected.shape[0] // 3, expected.shape[0] * 3 // 4
    stored = tmp_path / "stored.csp"
    for options in [], ["--keep-triangle", "--base", "1"], ["--layout", "csc"]:
        command("convert", path, stored, "--no-fsync", *options)
        found = rows_of(command, stored, first, end)
        assert found.shape == (end - first, expected.shape[1])
        assert (found != expected[first:end]).nnz == 0


def test_rows_of_text_in_a_pipe(command):
    text = b"%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n1 1 4\n3 1 7\n3 3 9\n"
    found = rows_of(command, "-", 0, 2, input=text)
    np.testing.assert_array_equal(found.toarray(), [[4, 0, 7], [0, 0, 0]])
    assert rows_of(command, "-", 3, 3, input=text).shape == (0, 3)
    assert b"[1, 4)" in command("convert", "-", "-", "--rows", "1:4", input=text, status=2).stderr


@pytest.mark.parametrize("layout", [None, "csr", "csc"])
def test_a_range_of_what_is_stored_has_no_mirror_images(tmp_path, layout):
    path = tmp_path / "a.mtx"
    path.write_text("%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n1 1 4\n2 1 7\n3 2 9\n")
    if layout:
        triangle, path = csparse.load(path, keep_triangle=True, layout=layout), tmp_path / "a.csp"
        csparse.save(path, triangle)
    for stored_only, expected in enumerate([[[4, 7, 0], [7, 0, 9]], [[4, 0, 0], [7, 0, 0]]]):
        found = csparse.load(path, rows=(0, 2), keep_triangle=True, stored_only=stored_only)
        np.testing.assert_array_equal(as_stored(found).toarray(), expected)


@pytest.mark.parametrize(
    "text", ["", "1", "1:", ":2", "2:1", "-1:2", "1:2:3", "1: 2", "0:" + "9" * 20]
)
def test_a_malformed_range_is_wrong_usage(command, text):
    assert b"expected A:B" in command("convert", "in", "out", f"--rows={text}", status=2).stderr
