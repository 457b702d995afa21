"""Binsparse, against files that h5py lays out and against the binsparse package."""

import json

import binsparse
import h5py
import numpy as np
import pytest
import scipy.sparse
from support import (
    as_stored,
    assert_same_bits,
    check_exported_descriptors,
    copy_of,
    load_dense,
    load_matrix,
    meant_by,
    names_in,
    random_matrix,
)

import csparse

A = np.array([[0, 0, 0, 0, 0], [1.5, 0, 2, 0, 0], [0, 0, 0, 0, 0], [0, 0, -3, 4, 0]])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.h5"


def arrays_of(dense, name):
    by_lines = dense.T if name.endswith("C") and "VEC" not in name else dense
    if name.startswith(("DMAT", "DVEC")):
        return {"values": by_lines.ravel()}
    if name == "CVEC":
        return {"indices_0": np.flatnonzero(dense), "values": dense[dense != 0]}
    m = scipy.sparse.csr_array(by_lines)
    arrays = {"indices_1": m.indices, "values": m.data}
    if name.startswith("COO"):
        return arrays | {"indices_0": m.tocoo().row}
    if name.startswith("D"):
        lines = np.flatnonzero(np.diff(m.indptr))
        return arrays | {"indices_0": lines, "pointers_to_1": np.unique(m.indptr)}
    return arrays | {"pointers_to_1": m.indptr}


def put(group, dense, name="CSR", index_type="u2", arrays=None, kind=None, **keys):
    stored = arrays_of(dense, name)
    count = len(stored["values"])
    stored = {k: v if k == "values" else v.astype(index_type) for k, v in stored.items()}
    stored |= arrays or {}
    types = {key: np.asarray(array).dtype.name for key, array in stored.items()}
    types["values"] = kind or types["values"]
    group.update(stored)
    header = {"version": "0.1", "format": name, "shape": dense.shape, "data_types": types}
    header |= {"number_of_stored_values": count, **keys}
    group.attrs["binsparse"] = json.dumps({"binsparse": header, "author": ["me"]})


def write(path, *arguments, **keys):
    with h5py.File(path, "w") as file:
        put(file, *arguments, **keys)
    return path


def dense_of(path, **options):
    return as_stored(load_matrix(path, **options)).toarray()


@pytest.mark.parametrize(
    "name", ["CSR", "CSC", "DCSR", "DCSC", "COO", "COOR", "COOC", "DMAT", "DMATR", "DMATC"]
)
def test_every_format_of_a_matrix(path, name):
    for dense, index_type in [(A, "u1"), (A, ">i4"), (A, "u8"), (A * 0, "i2"), (A[:0], "u4")]:
        write(path, dense, name, index_type)
        np.testing.assert_array_equal(dense_of(path), dense)
        (entry,) = csparse.entries(path)
        assert (entry.name, entry.kind) == ("", "dense" if name.startswith("DMAT") else "matrix")


@pytest.mark.parametrize("name", ["DVEC", "CVEC"])
def test_a_vector_is_one_column(path, name):
    np.testing.assert_array_equal(load_dense(write(path, A[3], name)), A[3][:, None])


def test_value_types(path):
    pattern = A != 0
    cases = [
        ("complex[float32]", np.arange(8, dtype="f4"), [1j, 2 + 3j, 4 + 5j, 6 + 7j], "complex64"),
        ("iso[complex[float64]]", [1.0, 2.0], [1 + 2j] * 4, "complex128"),
        ("iso[int16]", np.array([-7], ">i2"), [-7] * 4, "int16"),
        ("bint8", np.array([1, 0, 1, 1], "i1"), [1, 0, 1, 1], "bool"),
        ("iso[bint8]", np.array([1], "u1"), [1] * 4, "pattern"),
    ]
    for kind, stored, expected, ours in cases:
        matrix = csparse.load(write(path, pattern, arrays={"values": stored}, kind=kind))
        assert matrix.dtype == ours
        np.testing.assert_array_equal(as_stored(matrix).data, expected)


@pytest.mark.parametrize("name", ["CSR", "CSC", "COOC"])
@pytest.mark.parametrize("fill", ["lower", "upper"])
@pytest.mark.parametrize("structure", ["symmetric", "hermitian", "skew_symmetric"])
def test_structures(path, name, fill, structure):
    cut = np.tril if fill == "lower" else np.triu
    stored = cut(np.arange(9).reshape(3, 3) * (1 + 2j))
    off = (stored - np.diag(stored.diagonal())).T
    whole = stored + {"symmetric": off, "hermitian": off.conj(), "skew_symmetric": -off}[structure]
    values = {"values": arrays_of(stored, name)["values"].view("f8")}
    write(path, stored, name, "u1", values, "complex[float64]", structure=f"{structure}_{fill}")
    np.testing.assert_array_equal(dense_of(path), whole)
    assert [(e.name, e.nnz) for e in csparse.entries(path)] == [("", np.count_nonzero(whole))]
    kept = csparse.load(path, keep_triangle=True)
    assert (kept.kind == "general") == (structure == "skew_symmetric")
    meant = meant_by(as_stored(kept).toarray(), kept.kind, kept.fill, False)
    np.testing.assert_array_equal(meant, whole)


def test_entries_out_of_order_are_sorted(path):
    backwards = {key: array[::-1] for key, array in arrays_of(A, "COO").items()}
    found = as_stored(csparse.load(write(path, A, "COO", arrays=backwards)))
    assert_same_bits(found, scipy.sparse.csr_array(A))


@pytest.mark.parametrize(
    ("keys", "status", "cause"),
    [
        ({"fill": True, "arrays": {"fill_value": [2.5]}}, "UNSUPPORTED", "fill_value is 2.5"),
        ({"fill": True}, "CORRUPT", "fill_value: it is missing"),
        ({"version": "1.0"}, "NEWER_VERSION", '"1.0"'),
        ({"format": "custom"}, "UNSUPPORTED", '"custom"'),
        ({"kind": "float128"}, "UNSUPPORTED", "float128"),
        ({"kind": "int8"}, "OVER_LIMIT", "1.5"),
        ({"shape": [4, -5]}, "CORRUPT", "shape"),
        ({"shape": [4]}, "CORRUPT", "shape"),
        ({"shape": [4, 3]}, "CORRUPT", "3"),
        ({"shape": [5, 5]}, "CORRUPT", "pointers_to_1: its length is 5, expected 6"),
        ({"name": "COO", "shape": [2**40, 5]}, "OVER_LIMIT", "max_bytes"),
        ({"name": "COO", "shape": [3, 5]}, "CORRUPT", "indices_0"),
        ({"number_of_stored_values": 3}, "CORRUPT", "expected 3"),
        ({"structure": "symmetric_lower"}, "CORRUPT", "not square"),
        ({"structure": "symmetric_upper", "shape": [4, 4]}, "CORRUPT", r"\(1, 0\) is outside"),
        ({"arrays": {"indices_1": [2, 2, 2, 3]}}, "CORRUPT", "duplicates"),
        ({"arrays": {"indices_1": [0.0, 2, 2, 3]}}, "CORRUPT", "expected integers"),
        ({"arrays": {"pointers_to_1": [0, 0, 2, 2, 2**32 + 4]}}, "CORRUPT", "4294967300"),
        ({"name": "DCSR", "arrays": {"indices_0": [3, 1]}}, "CORRUPT", "does not ascend"),
    ],
)
def test_refusals_name_the_cause(path, keys, status, cause):
    with pytest.raises(csparse.Error, match=cause) as caught:
        csparse.load(write(path, A, **keys))
    assert caught.value.status == status


def test_groups_are_named_by_path(path):
    with h5py.File(path, "w") as file:
        put(file.create_group("a/rhs"), A[1], "DVEC")
        put(file.create_group("b/A"), A)
        put(file.create_group("c"), A * 2, "COO")
        file["notes"] = "text"
    assert names_in(path) == ["a/rhs", "b/A", "c"]
    np.testing.assert_array_equal(dense_of(path), A)
    np.testing.assert_array_equal(dense_of(path, name="c"), A * 2)
    with h5py.File(path, "r+") as file:
        del file["b/A/values"]
    with pytest.raises(csparse.Error, match="b/A: values: it is missing"):
        csparse.load(path)


def read_back(path):
    tensor = binsparse.load_binsparse(path)
    kind = getattr(scipy.sparse, f"{tensor.format.lower()}_array")
    return kind((tensor.values, tensor.indices_1, tensor.pointers_to_1), shape=tensor.shape)


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f4", "f8", "c8", "c16"])
def test_the_package_reads_what_is_written(path, dtype):
    for kind, compression in [("csr", "none"), ("csc", "fast")]:
        for dense in (abs(A), A * 0):
            matrix = getattr(scipy.sparse, f"{kind}_array")(dense.astype(dtype))
            csparse.save(path, matrix, format="binsparse", compression=compression, no_fsync=True)
            assert_same_bits(read_back(path), matrix)
            assert_same_bits(as_stored(csparse.load(path)), matrix)


def test_a_long_matrix_is_written_sorted_and_merged(path):
    matrix = random_matrix((900, 800), 300_000, "?", index_type="i8")
    csparse.save(path, copy_of(matrix, base=1), format="binsparse", no_fsync=True)
    matrix.sum_duplicates()
    assert_same_bits(read_back(path), matrix)
    assert_same_bits(as_stored(csparse.load(path)), matrix)


def test_a_pattern_is_written_as_one_value(path):
    pattern = csparse.load(write(path, A), dtype="pattern")
    csparse.save(path, pattern, format="binsparse", no_fsync=True)
    np.testing.assert_array_equal(read_back(path).toarray(), A != 0)
    assert csparse.load(path).dtype == "pattern"


def test_the_matrix_that_the_descriptor_means_is_written(path):
    check_exported_descriptors(path, None, read_back, format="binsparse")


def test_several_entries_become_groups(path):
    matrix = scipy.sparse.csr_array(A)
    dense = {"x/rows": A, "x/columns": np.asfortranarray(A), "x": A[1].copy()}
    csparse.save(path, {"A": matrix} | dense, format="binsparse", no_fsync=True)
    with h5py.File(path) as file:
        for name, value in dense.items():
            tensor = binsparse.BinsparseTensor.parse(binsparse.HDF5BinsparseContainer(file[name]))
            order = "F" if tensor.format == "DMATC" else "C"
            np.testing.assert_array_equal(tensor.values.reshape(tensor.shape, order=order), value)
    assert names_in(path) == ["A", "x", "x/rows", "x/columns"]
    for names in (["A", "A/values"], ["A/values", "A"], ["A", "A/"]):
        with pytest.raises(csparse.Error, match="clashes"):
            csparse.save(path, dict.fromkeys(names, matrix), format="binsparse")
