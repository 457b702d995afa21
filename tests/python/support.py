"""Test data and comparisons that the Python tests share."""

import ctypes as c
import io
import itertools
import os
import warnings
from contextlib import contextmanager
from pathlib import Path

import msgpack
import numpy as np
import pytest
import scipy.sparse
from build_tree import build_folder as build_folder  # which also puts csparse on the path

import csparse
from csparse import _c, _options
from csparse._arguments import DTYPES
from csparse._arrays import shaped, wrap
from csparse._handle import Handle
from csparse._reader import Reading

QUICK = os.environ.get("CSPARSE_TEST_QUICK") == "1"

# Every kind, fill and unit diagonal, as the package names them.
DESCRIPTORS = list(
    itertools.product(
        [kind.name.lower() for kind in _c.Kind],
        [fill.name.lower() for fill in _c.Fill],
        [False, True],
    )
)

# As files and messages name them, so "i8" has 8 bits.
VALUE_TYPES = [each.name.lower() for each in _c.Type if each != _c.Type.SAME_TYPE]


def dtype_of(name):
    """For one of VALUE_TYPES. A pattern has none, and bf16's bits are shown as integers."""
    return DTYPES.get(_c.Type.U16 if name == "bf16" else _c.Type[name.upper()])


def data_files(folder, pattern="*"):
    """Parameters for the files of a folder of CSPARSE_TEST_DATA, or one that skips aloud."""
    root = os.environ.get("CSPARSE_TEST_DATA")
    if not root:
        return [pytest.param(None, marks=pytest.mark.skip("CSPARSE_TEST_DATA is not set"))]
    paths = sorted((Path(root) / folder).glob(pattern))
    if QUICK and folder == "real":
        paths = sorted(paths, key=lambda path: path.stat().st_size)[: len(paths) // 4 + 1]
    assert paths, f"{root}/{folder} holds no {pattern}"
    return [pytest.param(path, id=path.name) for path in paths]


def assert_same_bits(found, expected):
    """Two SciPy matrices store the same entries in the same order, bit for bit."""
    assert (found.format, found.shape) == (expected.format, expected.shape)
    assert found.dtype == expected.dtype
    np.testing.assert_array_equal(found.indptr, expected.indptr)
    np.testing.assert_array_equal(found.indices, expected.indices)
    np.testing.assert_array_equal(found.data.view(np.uint8), expected.data.view(np.uint8))


def random_matrix(shape, nnz, dtype="f8", layout="csr", index_type="i4"):
    """Seeded, with unsorted and repeated indices, and any bits for values."""
    random = np.random.default_rng(nnz)
    major, minor = shape if layout == "csr" else shape[::-1]
    lengths = np.bincount(random.integers(major or 1, size=nnz), minlength=major)
    values = np.frombuffer(random.bytes(nnz * np.dtype(dtype).itemsize), dtype).copy()
    matrix = getattr(scipy.sparse, f"{layout}_array")(shape, dtype=dtype)
    matrix.indptr = np.concatenate([[0], lengths.cumsum()]).astype(index_type)
    matrix.indices = random.integers(minor or 1, size=nnz).astype(index_type)
    matrix.data = values.view("u1") > 127 if dtype == "?" else values
    return matrix


def meant_by(stored, kind, fill, unit):
    """The dense matrix that a square dense array stands for under a descriptor."""
    if kind == "general":
        return stored
    off = np.tril(stored, -1) if fill == "lower" else np.triu(stored, 1)
    mirror = {"symmetric": off.T, "hermitian": off.T.conj()}.get(kind, 0)
    return off + mirror + np.diag(np.ones(len(stored)) if unit else stored.diagonal())


def copy_of(matrix, place=None, base=0):
    """A Matrix that owns a copy of what a SciPy CSR or CSC matrix stores."""
    arrays = matrix.indptr + base, matrix.indices + base, matrix.data
    shared = csparse.Matrix.from_arrays(*arrays, matrix.shape, layout=matrix.format, base=base)
    return shared.to(place)


def host_arrays(matrix):
    """Copies of a Matrix's arrays from either place, with the dtypes of dtype_of."""
    copy = matrix.to("cpu")
    if copy.dtype != "bfloat16":
        return copy.arrays()
    offsets, indices, _ = cast(copy, "pattern").arrays()
    address = _c.invoke("get_arrays", copy._handle).values
    return offsets, indices, wrap("numpy", copy, None, address, _c.Type.U16, copy.nnz)


def as_stored(matrix):
    """The stored entries for SciPy, whatever the descriptor says. A pattern's are f64 ones."""
    offsets, indices, values = host_arrays(matrix)
    values = np.ones(matrix.nnz) if values is None else values
    arrays = values, indices - matrix.base, offsets - matrix.base
    return getattr(scipy.sparse, f"{matrix.layout}_array")(arrays, shape=matrix.shape)


def names_in(path):
    return [entry.name for entry in csparse.entries(path)]


def with_warnings(function, *arguments, **options):
    """The result of a call, and the text of each InputWarning that it gave."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", csparse.InputWarning)
        result = function(*arguments, **options)
    return result, [str(each.message) for each in caught if each.category is csparse.InputWarning]


# The C calls that the package does not offer go through its private layer.


def call(name, *arguments):
    """csparse_<name>, where a Matrix stands for its csparse_matrix."""
    _c.call(
        name, *(each._handle if isinstance(each, csparse.Matrix) else each for each in arguments)
    )


def made_by(name, *arguments):
    """The Matrix that csparse_<name>(&out, arguments...) makes."""
    handle = Handle()
    call(name, handle.out, *arguments)
    return csparse.Matrix._of(handle)


def cast(matrix, name):
    """To one of VALUE_TYPES."""
    same = _c.Type.SAME_TYPE
    return made_by("cast", matrix, same, same, _c.Type[name.upper()], None)


def set_descriptor(matrix, kind, fill="lower", unit=False):
    settings = _c.Settings(_c.Kind[kind.upper()], _c.Fill[fill.upper()], unit, matrix.base)
    call("set_settings", matrix, settings)


def read_with(function, *arguments, name=None, device=None, **options):
    """csparse_<function>(arguments..., options), with the keywords of csparse.load."""
    reading = Reading(device, options)
    reading.options.name = None if name is None else name.encode()
    reading.call(function, *arguments)


def load_matrix(path, *rows, **options):
    """csparse_load, or csparse_load_rows if given bounds. A dense entry gives its nonzeros."""
    handle = Handle()
    read_with("load_rows" if rows else "load", handle.out, os.fsencode(path), *rows, **options)
    return csparse.Matrix._of(handle)


def load_dense(path, **options):
    """csparse_load_dense, which gives two dimensions for any entry, and for a sparse one too."""
    memory = _c.Owned("dense_free", _c.Dense)
    read_with("load_dense", memory.out, os.fsencode(path), **options)
    dense = memory.held
    flat = wrap("numpy", memory, None, dense.data, _c.Type(dense.type), dense.rows * dense.cols)
    return shaped(flat, (dense.rows, dense.cols), dense.order)


def peek(path, **options):
    info = _c.Info()
    read_with("peek", c.byref(info), os.fsencode(path), **options)
    return info


def kinds_in(path):
    """By name. Unlike csparse.entries, it calls a matrix with dense storage a "matrix"."""
    listing = _c.Owned("free", c.POINTER(_c.Contents))
    read_with("list", listing.out, os.fsencode(path))
    contents = listing.held[0]
    entries = [each[0] for each in contents.entries[: contents.entry_count]]
    return {entry.name.decode(): _c.EntryKind(entry.kind).name.lower() for entry in entries}


def with_progress(report):
    """A pointer to csparse_read_options that call report(context, done, total)."""
    options = _options.read_options({})
    options.callback = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_int64, c.c_int64)(report)
    options.progress = c.cast(options.callback, c.c_void_p)
    return c.byref(options)


def write_options(append=False, **options):
    """A pointer to csparse_write_options, from the keywords of csparse.save."""
    struct = _options.write_options(options)
    struct.append = append
    return c.byref(struct)


@contextmanager
def writing(path, **options):
    """A csparse_writer, which is committed unless the block raises."""
    writer = _c.Owned("writer_destroy")
    call("writer_open", writer.out, os.fsencode(path), write_options(**options))
    try:
        yield writer
        call("writer_commit", writer)
    finally:
        writer.close()


def check_exported_descriptors(path, place, read, **options):
    """Whatever the descriptor and the base, another tool finds the matrix that is meant."""
    stored = np.arange(1, 17).reshape(4, 4) * (1 + 2j)
    for (kind, fill, unit), base in itertools.product(DESCRIPTORS, [0, 1]):
        matrix = copy_of(scipy.sparse.csc_array(stored), place, base)
        set_descriptor(matrix, kind, fill, unit)
        call("save", matrix, os.fsencode(path), write_options(no_fsync=True, **options))
        np.testing.assert_array_equal(read(path).toarray(), meant_by(stored, kind, fill, unit))


def chunks_of(message):
    """The array, codec and stored bytes of each chunk, as Python's msgpack finds them."""
    objects = msgpack.Unpacker(io.BytesIO(message))
    for item in objects:
        if isinstance(item, list) and len(item) == 4 and item[3]["is"] == "segment":
            next(objects)
            payload = io.BytesIO(next(objects))
            for codec, _, size, _ in item[3]["chunks"]:
                yield item[3]["array"], codec, payload.read(size)


def example_to_scipy(matrix):
    """From what the example reader returns."""
    kind = {"csr": scipy.sparse.csr_array, "csc": scipy.sparse.csc_array}[matrix.layout]
    values = np.ones(len(matrix.indices)) if matrix.values is None else matrix.values
    arrays = (values, matrix.indices - matrix.base, matrix.offsets - matrix.base)
    return kind(arrays, shape=matrix.shape)


def petsc_io(dtype="f8", bits=32):
    """PETSc's own reader and writer."""
    petsc = pytest.importorskip("PetscBinaryIO")
    precision = "single" if dtype in ("f4", "c8") else "double"
    return petsc.PetscBinaryIO(precision, f"{bits}bit", dtype[0] == "c")
