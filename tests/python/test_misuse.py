"""Calls that cannot mean anything are refused by name, and leave no file."""

import ctypes as c
import os

import numpy as np
import pytest
import scipy.sparse
from support import call, load_matrix, made_by, write_options

import csparse
from csparse import _c
from csparse._c import Dense, Type
from csparse._options import read_options

A = scipy.sparse.csr_array(np.array([[1.0, 0, 2], [0, 3, 0]]))


def refused(status, words, function, *arguments, **options):
    with pytest.raises(csparse.Error, match=words) as caught:
        function(*arguments, **options)
    assert caught.value.status == status


@pytest.mark.parametrize("ending", ["mtx", "npz", "petsc"])
def test_what_only_csp_holds(tmp_path, ending):
    matrix, path = csparse.Matrix(A), tmp_path / f"a.{ending}"

    def save(**options):
        call("save", matrix, bytes(path), write_options(**options))

    for options in {"name": "A"}, {"values_only": True}:
        refused("BAD_ARGUMENT", r"only \.csp", save, **options)
    assert not list(tmp_path.iterdir())
    save(no_fsync=True)
    refused("NOT_FOUND", "no entry is named", load_matrix, path, name="B")
    refused("NOT_FOUND", r"only \.csp", call, "load_values", matrix, os.fsencode(path), None)
    data, options = path.read_bytes(), c.byref(read_options({"format": "mtx"}))
    refused("BAD_ARGUMENT", "take a path", made_by, "deserialize", data, len(data), options)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"type": Type.PATTERN}, "dense data cannot have"),
        ({"order": 2}, "the order 2"),
        ({"leading": 2}, "leading dimension 2"),
        ({"rows": -3}, "cannot be -3 x"),
        ({"cols": 2}, "expected a vector"),
    ],
)
def test_a_dense_view_must_make_sense(change, words):
    x, y, one = np.ones(6), np.ones(2), c.byref(c.c_double(1))
    fields = {"rows": 3, "cols": 1, "leading": 3, "type": Type.F64} | change
    views = (
        Dense(x.ctypes.data, **fields),
        Dense(y.ctypes.data, 2, 1, 2, Type.F64),
    )
    arguments = (0, one, csparse.Matrix(A), views[0], one, views[1], None)
    refused("BAD_ARGUMENT", words, call, "spmv", *arguments)
    np.testing.assert_array_equal(y, [1, 1])


def test_a_pattern_has_no_dense_form(tmp_path):
    path = tmp_path / "a.mtx"
    path.write_text("%%MatrixMarket matrix coordinate pattern general\n1 1 1\n1 1\n")
    view = c.byref(Dense())
    refused("UNSUPPORTED", "value_type", call, "load_dense", view, os.fsencode(path), None)


def test_a_fifo_takes_no_blocks_and_waits_only_so_long(tmp_path):
    path, matrix, file = tmp_path / "fifo", csparse.Matrix(A), c.c_void_p()
    os.mkfifo(path)
    refused("TIMEOUT", "no reader came", csparse.save, path, matrix, timeout_ms=20)
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    call("writer_open", c.byref(file), os.fsencode(path), None)
    begin = (call, "writer_begin", file, c.byref(matrix._handle.info))
    refused("BAD_ARGUMENT", "values alone", *begin, write_options(values_only=True))
    refused("UNSUPPORTED", "file", *begin, None)
    _c.invoke("writer_destroy", file)
    os.close(reader)


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("coordinate pattern skew-symmetric\n2 2 0", "line 1: .* signed values"),
        (f"array real general\n{2**40} {2**40}", "line 2: .* too many entries"),
    ],
)
def test_impossible_matrix_market_headers(tmp_path, header, words):
    (tmp_path / "a.mtx").write_text(f"%%MatrixMarket matrix {header}\n")
    with pytest.raises(csparse.Error, match=words):
        csparse.load(tmp_path / "a.mtx")
