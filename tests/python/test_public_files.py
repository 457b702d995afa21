"""Other tools' files give the results that the data's own descriptions state."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from support import as_stored, data_files, load_dense, load_matrix, names_in

import csparse

NUMBER = r"([-+.\de]+j?)"
SUMS = re.compile(rf"(\d+)x(\d+)(?: \w+ nnz=(\d+))? sum={NUMBER} w={NUMBER}")
A = [[1, 0, 2], [0, 3, 0]]
L = [[4, 0], [-1, 5]]


def stated(path):
    table = Path(os.environ["CSPARSE_TEST_DATA"], "CONTENTS.tsv").read_text()
    rows = (line.split("\t") for line in table.splitlines())
    return next(row[-1] for row in rows if row[0] == f"{path.parent.name}/{path.name}")


def has_sums(matrix, rows, cols, nnz, total, weighted):
    entries = as_stored(matrix).tocoo()
    values = entries.data.astype(complex)
    weights = (entries.row + 1.0) * (2.0 * entries.col + 1)
    return (
        entries.shape == (int(rows), int(cols))
        and (not nnz or int(nnz) in (entries.nnz, np.count_nonzero(values)))
        and all(
            abs(terms.sum() - complex(text.rstrip("."))) <= 1e-9 * abs(terms).sum()
            for terms, text in ((values, total), (values * weights, weighted))
        )
    )


@pytest.mark.parametrize(
    "path",
    [
        *(p for f in ("10x", "archives", "binsparse", "h5ad", "mat", "rb") for p in data_files(f)),
        *data_files("dialects", "polblogs.npz"),
    ],
)
def test_every_stated_matrix_is_an_entry(path, command, tmp_path):
    text, options = stated(path), {"input_layout": "csr"}
    if "lzf" in text or text == "no X":
        with pytest.raises(csparse.Error, match="LZF" if "lzf" in text else "no X"):
            csparse.load(path)
        return
    names = names_in(path)
    matrices = [load_matrix(path, name=name, **options) for name in names]
    for sums in SUMS.findall(text):
        assert any(has_sums(matrix, *sums) for matrix in matrices), sums
    if SUMS.search(text) and "DENSE" not in text and "matjl" not in path.name:
        assert has_sums(load_matrix(path, **options), *SUMS.findall(text)[0])
    command("convert", path, tmp_path / "a.csp", "--no-fsync", "--input-layout=csr")
    assert sorted(names_in(tmp_path / "a.csp")) == sorted(names)
    command("diff", path, tmp_path / "a.csp", "--input-layout=csr")


@pytest.mark.parametrize("path", data_files("rb", "lap_25.pse"))
def test_elements_are_assembled(path):
    assembled = as_stored(csparse.load(path.with_suffix(".rb")))
    assert (as_stored(csparse.load(path)) != assembled).nnz == 0


@pytest.mark.parametrize("path", data_files("hypre", "*.00000"))
def test_every_part_of_hypre_counts(path):
    parts = [stated(part) for part in sorted(path.parent.glob(f"{path.stem}.0*"))]
    found = as_stored(load_matrix(path))
    ranges = [re.search(r"(\d+)\.\.(\d+)", part).groups() for part in parts]
    assert found.shape[0] == int(ranges[-1][1]) - int(ranges[0][0]) + 1
    total = sum(float(re.search(r"sum=([-\d.]*\d)", part)[1]) for part in parts)
    assert found.sum() == pytest.approx(total, abs=1e-6)


@pytest.mark.parametrize("path", data_files("triplets"))
def test_triplets(path):
    edges, columns, first, last, pairs = map(int, re.findall(r"\d+", stated(path)))
    found = as_stored(csparse.load(path, format="triplets"))
    assert (found.nnz, max(found.shape)) == (pairs, last + 1 - first)
    assert found.sum() == pytest.approx(
        edges if columns == 2 else np.loadtxt(path, comments=["%", "#"])[:, 2].sum()
    )


# The shape and the sum of each entry.
DIALECTS = {
    "fmm_coordinate_hermitian_real_row.mtx": [((3, 3), 90)],
    "graphblast-test_mesh.mtx": [((9, 9), 24)],
    "lis-testmat.mtx": [((100, 100), 40), ((100, 1), None)],
    "lis-testvec0.mtx": [((100, 1), 40)],
    "resolve-b_spd01.mtx": [((1024, 1), 20539.3413)],
    "tiny_system_with_x0": [((4, 4), None), ((4, 1), None), ((4, 1), None)],
}


@pytest.mark.parametrize("path", data_files("dialects", "*[!z]"))
def test_dialects(path):
    for name, (shape, total) in zip(names_in(path), DIALECTS[path.name], strict=True):
        found = as_stored(load_matrix(path, name=name))
        assert found.shape == shape
        assert total is None or found.sum() == pytest.approx(total)


# The entries; and the words of the refusal, with the options that settle it.
REPORTED = {
    "spaced-banner.mtx": ([A],),
    "lis-vector.mtx": ([[[1.5], [0], [2.5]]],),
    "fortran-3digit-exponent.mtx": ([[[2.5, 0], [0, 1.25e-120]]],),
    "r-table-na.mtx": ([[[np.nan, 0], [0, 7]]],),
    "skew-array-with-diagonal.mtx": ([[[0, -5], [5, 0]]],),
    "integer-with-fractions.mtx": ([[[1.125, 0, 2], [0, 3, 0]]], "--type", "--type=f64"),
    "zero-based.mtx": ([A], "--input-base", "--input-base=0"),
    "no-banner.mtx": ([A], "--from", "--from=mtx"),
    "amgx-base0.mtx": ([[[0, 0, 0], [0, 4, 0], [0, 7, 0]]],),
    "amgx-rhs.mtx": ([L, [[1.5], [2.5]]],),
    "amgx-written-diagonal.mtx": ([L, [[1.5], [2.5]]],),
    "lis-extended.mtx": ([L, [[1.5], [2.5]]],),
    "scipy-dia.npz": ([[[4, -1, 0], [-1, 5, 2], [0, 2, 6]]],),
    "savez-csr.npz": ([A],),
    "gnn-prefixed.npz": ([A],),
    "pydata-fill-value.npz": ([], "fill_value"),
    "petsc-vector.bin": ([[[1.5], [2.5]]],),
    "small.tar.gz": ([A],),
    "small.rsa": ([[[4, 1], [1, 5]]],),
    "extra-key.bsp.h5": ([A],),
    "hypre.00000": ([A],),
    "spconvert.txt": ([[*A, [0, 0, 0]]], "--from", "--from=triplets"),
}


@pytest.mark.parametrize("path", data_files("reported", "[!R]*"))
def test_reported(path, command, tmp_path):
    expected, *settling = REPORTED[path.name]
    line = "convert", path, tmp_path / "a.csp", "--no-fsync"
    if settling:
        assert settling[0].encode() in command(*line, status=1).stderr
    if expected:
        command(*line, *settling[1:])
        entries = csparse.entries(tmp_path / "a.csp")
        assert len(entries) >= len(expected)
        for entry, values in zip(entries, expected, strict=False):
            if entry.kind == "dense":
                found = load_dense(tmp_path / "a.csp", name=entry.name)
            else:
                found = as_stored(csparse.load(tmp_path / "a.csp", name=entry.name)).toarray()
            np.testing.assert_array_equal(found, values)
