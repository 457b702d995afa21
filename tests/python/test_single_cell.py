"""AnnData's h5ad and the files of 10x Genomics, as h5py lays them out."""

import h5py
import numpy as np
import pytest
import scipy.sparse
from support import (
    assert_same_bits,
    load_dense,
    load_matrix,
    names_in,
    peek,
    random_matrix,
    with_warnings,
)

import csparse

X = random_matrix((6, 4), 15, "f4")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.h5ad"


def put_arrays(group, matrix, **options):
    for name in ("data", "indices", "indptr"):
        group.create_dataset(name, data=getattr(matrix, name), **options)


def put_sparse(file, name, matrix, old=False, **options):
    group = file.create_group(name)
    put_arrays(group, matrix, **options)
    if old:
        group.attrs.update(h5sparse_format=np.bytes_(matrix.format), h5sparse_shape=matrix.shape)
    else:
        group.attrs.update({"encoding-type": f"{matrix.format}_matrix", "shape": matrix.shape})


def anndata(path):
    file = h5py.File(path, "w")
    for name in ("obs", "var", "obsm/frame"):
        file.create_group(name).attrs["encoding-type"] = "dataframe"
        file[f"{name}/column"] = np.arange(6)
    file["uns/number"] = np.ones(3)
    return file


@pytest.mark.parametrize("old", [False, True])
def test_every_matrix_is_named_by_its_path(path, old):
    names = ["X", "layers/counts", "obsp/near", "raw/X", "raw/varm/p", "varm/p", "varp/near"]
    matrices = {n: random_matrix((6, 4), 9 + i, "i2", "csc") for i, n in enumerate(names)}
    with anndata(path) as file:
        for name, matrix in matrices.items():
            put_sparse(file, name, matrix, old, compression="gzip", shuffle=True)
    assert names_in(path) == names
    for name, matrix in [*matrices.items(), ("", matrices["X"])]:
        assert_same_bits(csparse.load(path, name=name).to_scipy(), matrix)
    for name in ("obs", "uns", "obsm/frame"):
        with pytest.raises(csparse.Error, match=f"{name}: it is") as caught:
            csparse.load(path, name=name)
        assert caught.value.status == "UNSUPPORTED"


@pytest.mark.parametrize("dtype", ["?", "u1", ">i8", "f2", ">f2", ">f4", "c8", ">c16"])
def test_a_dense_x_is_main(path, dtype):
    dense = (np.arange(2100).reshape(700, 3) % 7).astype(dtype)
    with anndata(path) as file:
        file.create_dataset("X", data=dense, chunks=(3, 2))
        put_sparse(file, "layers/counts", X)
    expected = dense.astype(dense.dtype.newbyteorder("="))
    np.testing.assert_array_equal(load_dense(path), expected, strict=True)


def test_with_no_x(path):
    with anndata(path) as file:
        file["obsm/umap"] = np.ones((6, 2))
    with pytest.raises(csparse.Error, match="has no X"):
        load_matrix(path)
    assert load_dense(path, name="obsm/umap").shape == (6, 2)
    with h5py.File(path, "r+") as file:
        put_sparse(file, "obsp/near", X)
    assert_same_bits(csparse.load(path).to_scipy(), X)


def test_a_missing_filter_is_named(path):
    with anndata(path) as file:
        put_sparse(file, "X", X, compression="lzf")
    assert peek(path).nnz == X.nnz
    with pytest.raises(csparse.Error, match="LZF") as caught:
        csparse.load(path)
    assert caught.value.status == "UNSUPPORTED"


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("data", {"shape": (15,), "dtype": "f4"}, "only 0 of its 60 bytes"),
        ("indices", {"shape": (15,), "dtype": "i4", "chunks": (4,)}, "only 0 of its 4 chunks"),
        ("data", {"data": X.data[:-1]}, "length is 14, expected 15"),
        ("indices", {"data": np.full(15, 2**32 - 1, "u4")}, "4294967295"),
        ("indices", {"data": np.full(15, -1, "i1")}, "-1"),
        ("indptr", {"data": X.indptr.clip(0, 14)}, "14"),
    ],
)
def test_a_damaged_x_is_not_replaced_by_a_layer(path, name, options, cause):
    with anndata(path) as file:
        put_sparse(file, "X", X)
        put_sparse(file, "layers/counts", X)
        del file["X"][name]
        file["X"].create_dataset(name, **options)
    with pytest.raises(csparse.Error, match=f"X: .*{cause}") as caught:
        csparse.load(path)
    assert caught.value.status == "CORRUPT"


@pytest.mark.parametrize("names", [["matrix"], ["GRCh38", "mm10"]])
def test_10x(path, names):
    matrices = [random_matrix((7, 3), 8 + i, "i4", "csc", "i8") for i in range(len(names))]
    with h5py.File(path, "w") as file:
        for name, matrix in zip(names, matrices, strict=True):
            put_arrays(file.create_group(name), matrix, compression="gzip")
            file[name].update(shape=np.array(matrix.shape, "i4"), barcodes=[b"AC", b"CG", b"GT"])
    assert names_in(path) == names
    for name, matrix in [*zip(names, matrices, strict=True), ("", matrices[0])]:
        assert_same_bits(csparse.load(path, name=name).to_scipy(), matrix)


def test_arrays_of_no_known_convention_are_not_guessed_at(path):
    with h5py.File(path, "w") as file:
        put_arrays(file.create_group("matrix"), scipy.sparse.eye_array(3, format="csr"))
        file["matrix/shape"] = [3, 3]
    with pytest.raises(csparse.Error, match=r"binsparse.*h5ad.*10x") as caught:
        csparse.load(path)
    assert caught.value.status == "WRONG_FORMAT"


def test_another_matrix_is_not_taken_for_x_unannounced(path, command, tmp_path):
    with anndata(path) as file:
        put_sparse(file, "obsp/distances", X)
    for load in load_matrix, csparse.load:
        assert "no X" in with_warnings(load, path)[1][0]
    with h5py.File(path, "a") as file:
        file["X"] = np.ones((6, 4))
    for target in "a.csp", "a.petsc":
        assert b"not the dense 'X'" in command("convert", path, tmp_path / target).stderr
