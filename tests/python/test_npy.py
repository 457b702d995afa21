"""NumPy's .npy files, judged against NumPy."""

import ctypes
import itertools

import numpy as np
import pytest
import scipy.sparse
from support import (
    call,
    cast,
    check_exported_descriptors,
    kinds_in,
    load_dense,
    load_matrix,
    names_in,
    random_matrix,
    with_warnings,
    write_options,
)

import csparse
from csparse import _c
from csparse._c import Dense, Item, Type

DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
NPY = {"format": "npy", "no_fsync": True}
A = np.array([[1.0, 0, 2], [0, 3, 0]])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.npy"


def any_bits(shape, dtype):
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.frombuffer(np.random.default_rng(size).bytes(size), "u1")
    return (raw > 127 if dtype == "?" else raw.view(dtype)).reshape(shape).copy()


def assert_same(found, expected):
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert found.tobytes() == expected.tobytes()


def refusal(function, path, **options):
    with pytest.raises(csparse.Error) as caught:
        function(path, **options)
    return caught.value


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_array_goes_both_ways_bit_for_bit(path, dtype):
    for shape, order in itertools.product([(), (0,), (5,), (3, 4), (1, 4), (0, 3)], "CF"):
        array = np.asarray(any_bits(shape, dtype), order=order)
        for stored in array, array.byteswap().view(array.dtype.newbyteorder()):
            np.save(path, stored)
            assert_same(load_dense(path), array.reshape((*shape, 1, 1)[:2]))
        if shape:
            csparse.save(path, array, **NPY)
            assert_same(np.load(path), array)


def test_a_large_array_is_read_by_threads_and_written_in_runs(path):
    array = any_bits((700, 1001), "f8")
    np.save(path, array.byteswap().view(">f8"))
    assert_same(load_dense(path, threads=3), array)
    csparse.save(path, array, **NPY)
    assert_same(np.load(path), array)


def test_it_is_one_dense_entry_without_a_name(path):
    np.save(path, A)
    assert kinds_in(path) == {"": "dense"}
    np.testing.assert_array_equal(load_matrix(path).to_scipy().toarray(), A)
    for limit in {"max_bytes": A.nbytes - 1}, {"max_dimension": 2}:
        assert next(iter(limit)) in str(refusal(load_dense, path, **limit))


def test_one_column_is_written_as_a_vector(path):
    for column in np.ones(4), np.ones((4, 1)):  # column-major, and row-major
        csparse.save(path, column, **NPY)
        assert_same(np.load(path), np.ones(4))


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_a_sparse_matrix_is_written_as_the_array_that_it_means(path, layout):
    for shape, nnz in ((300, 400), 50_000), ((2, 70_000), 9), ((70_000, 1), 9), ((0, 3), 0):
        matrix = random_matrix(shape, nnz, "i1", layout)
        matrix.data = matrix.data.astype("i4")
        csparse.save(path, matrix, **NPY)
        assert_same(np.load(path), matrix.toarray())


def test_an_export_applies_the_descriptor_and_the_base(path, place):
    check_exported_descriptors(
        path, place, lambda path: scipy.sparse.csr_array(np.load(path)), format="npy"
    )


def test_types_that_numpy_lacks_are_widened(path):
    matrix = csparse.Matrix(scipy.sparse.csr_array(A))
    for name, expected in ("pattern", (A != 0).astype("f8")), ("bf16", A.astype("f4")):
        csparse.save(path, cast(matrix, name), **NPY)
        assert_same(np.load(path), expected)
    for name, bits, expected in [
        ("bf16", np.uint16([0x3FC0, 0x8000]), np.float32([1.5, -0.0])),
        ("bool", np.uint8([7, 0]), np.array([True, False])),
    ]:
        item = Item(dense=Dense(bits.ctypes.data, 2, 1, 2, Type[name.upper()]))
        file = bytes(path)
        call("save_items", ctypes.byref(item), 1, _c.invoke("path", file), write_options(**NPY))
        assert_same(np.load(path), expected)


def test_a_shape_that_no_file_holds_is_refused(path):
    wide = scipy.sparse.csr_array((4, 2**61))
    assert "larger than any file" in str(refusal(csparse.save, path, data=wide, **NPY))


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.array(["a"]), "text"),
        (np.array([print]), "never unpickled"),
        (np.ones((1, 2, 1, 2)), "4 dimensions"),
        (np.zeros(2, "i4,f8"), "records"),
    ],
)
def test_what_is_no_array_of_numbers_is_refused_by_name(path, array, words):
    np.save(path, array)
    error = refusal(load_dense, path)
    assert words in str(error) and error.status == "UNSUPPORTED"


def test_missing_and_extra_bytes_are_refused(path):
    np.save(path, A)
    whole = path.read_bytes()
    for size in range(6, len(whole)):
        path.write_bytes(whole[:size])
        assert refusal(load_dense, path).status == "TRUNCATED"
    path.write_bytes(whole + bytes(8))
    assert "56 bytes of data" in str(refusal(load_dense, path))


def test_further_arrays_are_entries(path):
    with path.open("wb") as file:
        for array in A, np.array(["text"]), A.T, A:
            np.save(file, array)
        file.truncate(file.tell() - 1)
    assert names_in(path) == ["arr_0", "arr_2"]
    assert_same(load_dense(path, name="arr_2"), A.T)
    assert refusal(csparse.verify, path).status == "TRUNCATED"
    first, (warning,) = with_warnings(load_matrix, path)
    assert "arr_1" in warning and (first.to_scipy() == A).all()
