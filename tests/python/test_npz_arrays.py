"""Archives that np.savez wrote from the arrays of matrices, and from other arrays."""

import ctypes
import io
import time
import zipfile

import numpy as np
import pytest
import scipy.sparse
from support import (
    assert_same_bits,
    call,
    data_files,
    load_dense,
    load_matrix,
    names_in,
    with_progress,
    with_warnings,
)

import csparse
from csparse import _c
from csparse._c import Dense

A = scipy.sparse.csr_array(np.array([[1.0, 0, 2], [0, 3, 0]]))
SQUARE = scipy.sparse.csr_array(np.array([[4.0, 0], [-1, 5]]))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.npz"


def pieces(matrix, pattern="{}", without=None):
    structure = {"coo": ["row", "col"], "dia": ["offsets"]}.get(
        matrix.format, ["indices", "indptr"]
    )
    names = (name for name in ["data", *structure, "shape"] if name != without)
    return {pattern.format(name): getattr(matrix, name) for name in names}


def refusal(path, function=load_matrix, **options):
    with pytest.raises(csparse.Error) as caught:
        function(path, **options)
    return caught.value


def warnings_of_listing(path):
    return " ".join(with_warnings(csparse.entries, path)[1])


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia"])
@pytest.mark.parametrize("pattern", ["{}", "adj_{}", "adj_matrix.{}", "{}_train"])
def test_a_lone_matrix_needs_no_tag_and_has_no_name(path, form, pattern):
    matrix = A.asformat(form)
    np.savez(path, **pieces(matrix, pattern))
    found, warnings = with_warnings(load_matrix, path, input_layout="csc")
    assert_same_bits(found.to_scipy(), matrix if form == "csc" else matrix.tocsr())
    assert not warnings and names_in(path) == [""]


def test_the_bookkeeping_of_save_npz_is_no_entry(path):
    for form in "csr", "coo", "bsr", "dia":
        scipy.sparse.save_npz(path, A.asformat(form))
        assert names_in(path) == [""] and not warnings_of_listing(path)


def test_a_square_shape_needs_the_layout(path):
    np.savez(path, **pieces(SQUARE))
    assert names_in(path) == [""]
    csparse.verify(path)
    assert "input_layout (--input-layout csr or csc)" in str(refusal(path))
    for layout, word, expected in ("csr", "CSR", SQUARE), ("csc", "CSC", SQUARE.T):
        found, (warning,) = with_warnings(load_matrix, path, input_layout=layout)
        assert_same_bits(found.to_scipy(), expected)
        assert word in warning


def test_the_files_of_pydata_say_their_layout(path):
    coords = np.array(SQUARE.tocoo().coords)
    for members, expected in [
        (pieces(SQUARE) | {"compressed_axes": (0,)}, SQUARE),
        (pieces(SQUARE) | {"compressed_axes": (1,)}, SQUARE.T),
        ({"data": SQUARE.data, "shape": (2, 2), "coords": coords}, SQUARE),
    ]:
        np.savez(path, **members, fill_value=0.0)
        assert_same_bits(csparse.load(path).to_scipy(), expected)
        assert names_in(path) == [""]


@pytest.mark.parametrize("source", data_files("dialects", "*.npz"))
def test_public_graphs_load_with_their_labels(source):
    members = np.load(source)
    arrays = tuple(members[f"adj_{name}"] for name in ("data", "indices", "indptr"))
    expected = scipy.sparse.csr_array(arrays, shape=members["adj_shape"])
    assert_same_bits(csparse.load(source, input_layout="csr").to_scipy(), expected)
    assert (load_dense(source, name="labels")[:, 0] == members["labels"]).all()


def test_several_matrices_and_arrays_are_named_entries(path):
    arrays = {"labels": np.int8([3, 4]), "x": np.asfortranarray(A.toarray(), ">f4"), "n": 7}
    others = {"title": "text", "objects": np.array([print]), "cube": np.ones((2, 2, 2))}
    matrices = pieces(A, "adj_{}") | pieces(A.T.tocoo(), "attr.{}")
    np.savez_compressed(path, **arrays, **others, **matrices, adj_row=[1])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("README", "words")
    assert names_in(path) == [*arrays, "adj", "attr", "adj_row"]
    assert_same_bits(csparse.load(path).to_scipy(), A)
    assert_same_bits(csparse.load(path, name="attr").to_scipy(), A.T.tocsr())
    for name, array in arrays.items():
        expected = np.reshape(array, (*np.shape(array), 1, 1)[:2])
        assert load_dense(path, name=name).tolist() == expected.tolist()
    for name in *others, "README":
        assert f"'{name}'" in warnings_of_listing(path)
        assert refusal(path, name=name).status == "UNSUPPORTED"
    csparse.verify(path)
    assert "max_entries" in str(refusal(path, csparse.entries, max_entries=5))
    assert "max_bytes" in str(refusal(path, load_dense, name="x", max_bytes=23))


def test_the_matrix_without_a_prefix_is_the_main_one(path):
    np.savez(path, **pieces(A.T, "other_{}"), **pieces(A), format="csr")
    assert_same_bits(csparse.load(path).to_scipy(), A)


@pytest.mark.parametrize(
    "names",
    ["data indices", "data shape", "row_ids col_ids", "coords data", "train_data test_data"],
)
def test_common_names_alone_make_no_matrix(path, names):
    np.savez(path, **dict.fromkeys(names.split(), (1, 2)))
    assert names_in(path) == names.split()


@pytest.mark.parametrize("matrix", [A, A.tocoo()], ids=["csr", "coo"])
def test_a_missing_piece_is_an_error_and_not_a_vector(path, matrix):
    for name in pieces(matrix):
        np.savez(path, labels=[1, 2], **pieces(matrix, "adj_{}", without=name))
        assert ("--shape" if name == "shape" else f"{name}.npy") in str(refusal(path))
        assert load_dense(path, name="labels").tolist() == [[1], [2]]
    assert_same_bits(csparse.load(path, input_rows=2, input_cols=3).to_scipy(), A)


def test_a_length_that_fits_neither_layout_is_refused(path):
    np.savez(path, **pieces(A) | {"shape": (4, 5)})
    assert "the 4 rows or the 5 columns" in str(refusal(path))


def test_damage_stops_only_its_own_entry(path):
    first = np.arange(100.0)
    np.savez(path, first=first, second=[5])
    whole = path.read_bytes()
    for old, new in (b"(100,)", b"(101,)"), (first[50].tobytes(), first[51].tobytes()):
        path.write_bytes(whole.replace(old, new))
        assert "first" in str(refusal(path, load_dense))
        assert "first" in str(refusal(path, csparse.verify))
        assert load_dense(path, name="second").tolist() == [[5]]


def test_members_that_share_their_bytes_are_refused(path):
    np.savez(path, a=np.ones(1000))
    with zipfile.ZipFile(path, "a") as archive:
        archive.filelist *= 5
        archive.writestr("b", "")
    assert "its members claim" in str(refusal(path))


def test_time_is_linear_in_the_members(path):
    def seconds(count):
        with zipfile.ZipFile(path, "w") as archive:
            for name, array in pieces(A).items():
                np.save(member := io.BytesIO(), array)
                for number in range(count):
                    archive.writestr(f"m{number}_{name}.npy", member.getvalue())
        start = time.process_time()
        csparse.verify(path)
        return time.process_time() - start

    assert seconds(2000) < 30 * seconds(200) + 0.1


def test_a_reader_goes_on_after_a_cancelled_load(path):
    array = np.arange(2.0**21)
    np.savez(path, a=array)
    file, reader, entry, dense = bytes(path), ctypes.c_void_p(), ctypes.c_void_p(), Dense()
    call("reader_open", ctypes.byref(reader), _c.invoke("path", file), None)
    call("reader_next", ctypes.byref(entry), reader)
    stop = with_progress(lambda _, done, total: done > 2**20)
    with pytest.raises(csparse.Error, match="cancel"):
        call("reader_load_dense", ctypes.byref(dense), reader, stop)
    call("reader_load_dense", ctypes.byref(dense), reader, None)
    assert ctypes.string_at(dense.data, array.nbytes) == array.tobytes()
    _c.invoke("dense_free", dense)
    _c.invoke("reader_destroy", reader)


@pytest.mark.parametrize("names", ["indices values shape", "rows cols data shape"])
def test_pieces_under_other_names_do_not_pass_for_the_matrix(path, names):
    np.savez(path, **{name: np.arange(2) for name in names.split()})
    with pytest.raises(csparse.Error, match="pieces of a sparse matrix"):
        load_matrix(path)
    assert load_dense(path, name=names.split()[0]).tolist() == [[0], [1]]


def test_pydata_may_tag_its_compressed_form(path):
    by_columns = pieces(SQUARE.tocsc())
    np.savez(path, **by_columns, format="gcxs", compressed_axes=[1], fill_value=0.0)
    np.testing.assert_array_equal(csparse.load(path).to_scipy().toarray(), SQUARE.toarray())
