"""Triplet text, judged against NumPy, pandas and SciPy."""

import gzip
import subprocess

import numpy as np
import pytest
import scipy.sparse
from support import (
    as_stored,
    assert_same_bits,
    copy_of,
    data_files,
    load_matrix,
    meant_by,
    peek,
    set_descriptor,
    with_warnings,
)

import csparse

TRIPLETS = {"format": "triplets"}
A = [[1, 0, 2.5], [0, 3, 0]]


@pytest.fixture
def file(tmp_path):
    def write(lines):
        (tmp_path / "a.txt").write_bytes(lines.replace("|", "\n").encode())
        return tmp_path / "a.txt"

    return write


def load(path, **options):
    matrix, warnings = with_warnings(load_matrix, path, **TRIPLETS, **options)
    return as_stored(matrix), warnings


@pytest.mark.parametrize(
    ("lines", "options", "expected"),
    [
        ("0 0 1|0 2 2.5|1 1 3", {}, A),
        ("\ufeff0\t0\t1\r|% a\r|0\t2\t2.5 # b\r|// c\r|\r|1\t1\t3\r|", {}, A),
        ("row index, col index, value|0, 0, 1|0 , 2 , 2.5,|,,|1,1,3|", {}, A),
        ("sep=;|i;j;x|0;0;1|0;2;2,5|1;1;3,0", {}, A),
        ('"col","row","data"|"0","0","1"|"2","0","2.5"|"1","1","3"', {}, A),
        ("Stiffness,,||data,row,col|1,0,0|2.5,0,2|3,1,1", {}, A),
        (",x,j,i|0,1,0,0|1,2.5,2,0|2,3,1,1", {}, A),
        ("re im row col|1 2 0 0", {}, [[1 + 2j]]),
        ("col row value|0 0 1|2 0 2.5|1 1 3", {}, A),
        (",row,col,data|0,0,0,1|1,0,2,2.5|2,1,1,3", {}, A),
        ("\trow\tcol\tdata|0\t0\t0\t1|1\t0\t2\t2.5|2\t1\t1\t3", {}, A),
        ("id,source,target|7,0,1|8,1,0", {}, [[0, 1], [1, 0]]),
        ('"","i","j","x"|"1",1,1,1|"2",1,3,2.5|"3",2,2,3', {"input_base": 1}, A),
        ('"i" "j" "x"|"1" 1 1 1|"2" 1 3 2.5|"3" 2 2 3', {"input_rows": 2, "input_cols": 3}, A),
        ("0 0 1e0|0.0 2.000e+00 2|0 2 .5|1 1 3", {}, A),
        ("1 1 1|1 3 2.5|2 2 3|2 3 0", {}, A),
        ("1 1", {"input_base": 0, "input_cols": 3}, [[0, 0, 0], [0, 1, 0]]),
        ("0 1|0 1|0 0", {}, [[1, 2]]),
        ("0 0 1 2", {"dtype": "complex128"}, [[1 + 2j]]),
        ("row,col,real,imag|0,0,1,2", {}, [[1 + 2j]]),
        ("0,0,(1+2j)|0,1,-3e-1j|0,2,1e+2-1i", {}, [[1 + 2j, -0.3j, 100 - 1j]]),
        ("% sym unweighted|% 1 3 3|1 2", {}, [[0, 1, 0], [1, 0, 0], [0, 0, 0]]),
        ("% bip posweighted|1 2 5", {}, [[0, 5]]),
        ("row,col", {"input_rows": 1, "input_cols": 2}, [[0, 0]]),
    ],
)
def test_a_plain_meaning_loads_without_a_warning(file, lines, options, expected):
    found, warnings = load(file(lines), **options)
    np.testing.assert_array_equal(found.toarray(), expected)
    assert not warnings


@pytest.mark.parametrize(
    ("lines", "options", "expected", "words"),
    [
        ("1 2 5", {}, [[0, 5]], "input_base (--input-base"),
        ("0 0 5 17", {"dtype": "float64"}, [[5]], "left out"),
        ("% asym positive|1 1 5 1262304000", {}, [[5]], "left out"),
        ("row,col,value,date|0,0,5,2020-01-01", {}, [[5]], "left out"),
        ('note,row,col,value|a b,0,0,5|,0,1,6|"c,d",0,1,1', {}, [[5, 7]], "left out"),
        ("user,item,n|0,1,5|", {}, [[0, 5]], "taken for a heading"),
        ("0,1,2|0,0,5", {}, [[5, 2]], "heading of pandas"),
        ("2 2|0 1|1 0", {}, [[0, 1, 0], [1, 0, 0], [0, 0, 1]], "size line"),
        ("# triplets: 1 x 2, 2 entries, real values, base 1|1 1 5", {}, [[5, 0]], "cut off"),
    ],
)
def test_a_doubt_is_a_warning(file, lines, options, expected, words):
    found, (warning,) = load(file(lines), **options)
    np.testing.assert_array_equal(found.toarray(), expected)
    assert words in warning


@pytest.mark.parametrize(
    ("lines", "options", "words"),
    [
        ("0 0 1 2", {}, r"line 1: .*value_type \(--type c128\)"),
        ("1 2 3 4 5", {}, "line 1: found 5 columns"),
        ("2 3 3|1 1 1|1 3 2|2 2 3", {}, r"line 1: .*size line.*\(--from mtx\)"),
        ("%%MatrixMarket matrix coordinate real symmetric|1 1 0", {}, "line 1: .*--from mtx"),
        ("rating,user,item|5,0,0", {}, "line 1: .*another order"),
        ("row,col,a,b|0,0,1,2", {}, "line 2: .*value_type"),
        ("row,col,value|0,0,|0,1,2", {}, "line 2: the value is missing"),
        ("value,row,col|1 5,0,0", {}, "line 2: .*the 3 columns"),
        ("value,row,col|1,0,0|,1,0,0", {}, "line 3: the first field is missing"),
        ("0\t0\t1,5|", {}, "line 1: .*has a comma"),
        ("0,0,1|0,,1,2", {}, "line 2: the column index is missing"),
        ("0,0,1|,0,1,2", {}, "line 2: the first field is missing"),
        ("0,0,1|0,1,", {}, "line 2: the value is missing"),
        ("0 0|0 1 2", {}, "line 2: the extra field"),
        ("a b|c d|0 0", {}, 'line 2: found "c d"'),
        ("0 0|1 -1", {}, "line 2: the column index is -1"),
        ("# nothing", {}, "no entries.*--shape"),
        ("1 1|0 1", {"input_base": 1}, "line 2: .*input_base"),
        ("1 1|4 1", {"input_rows": 2}, "line 2: .*input_rows"),
        ("0 1|2 1", {"input_rows": 2}, "counts from 0.*input_rows"),
        ("0 9", {"max_dimension": 9}, "max_dimension"),
        ("0 0|99999999999999 0", {}, "max_bytes"),
        ("0 0 1|" * 99, {"max_bytes": 500}, "max_bytes"),
        ("0 0|0 1" + " " * 99 + "|", {"max_line_bytes": 50}, "line 2: .*max_line_bytes"),
    ],
)
def test_anything_else_is_refused_with_its_cause(file, lines, options, words):
    with pytest.raises(csparse.Error, match=words):
        load(file(lines), **options)


@pytest.mark.parametrize(
    ("first", "last", "dtype"),
    [
        (-1, 2**53 + 1, "i8"),
        (1, 2**64 - 1, "u8"),
        (-1, 2**64 - 1, "f8"),
        (2**64 - 1, 0.5, "f8"),
        (2**53 + 1, "-0", "f8"),
    ],
)
def test_the_last_line_can_change_the_types(file, first, last, dtype):
    count = 90_000
    path = file("".join(f"0 {j} {first}|" for j in range(count)) + f"0 {2**40} {last}|0 {2**41} 1")
    values = [first] * count + [last, 1]
    expected = np.array(list(map(float, values)) if dtype == "f8" else values, dtype)
    for threads in (1, 3):
        found, _ = load(path, threads=threads)
        assert found.data.dtype == dtype and found.data.tobytes() == expected.tobytes()
        assert found.indices[-3:].tolist() == [count - 1, 2**40, 2**41]


def test_a_shuffled_table_of_pandas_from_a_gzipped_pipe(tmp_path):
    pandas = pytest.importorskip("pandas")
    random = np.random.default_rng(1)
    matrix = scipy.sparse.random_array((3000, 5000), density=0.004, rng=random)
    table = pandas.DataFrame({"row": matrix.row, "col": matrix.col, "data": matrix.data})
    text = table.sample(frac=1, random_state=1).to_csv()
    (tmp_path / "a").write_bytes(gzip.compress(text.encode(), 1))
    with subprocess.Popen(["cat", tmp_path / "a"], stdout=subprocess.PIPE) as cat:
        found, _ = load(f"/dev/fd/{cat.stdout.fileno()}", layout="csc", threads=3)
    assert_same_bits(found, matrix.tocsc())
    info = peek(tmp_path / "a", **TRIPLETS)
    assert (info.rows, info.cols, info.nnz) == (*matrix.shape, matrix.nnz)


def test_a_matrix_is_whole_although_its_triplets_are_given_back_on_the_way(tmp_path):
    matrix = scipy.sparse.diags_array(np.arange(1.0, 600_000), format="csr")
    csparse.save(tmp_path / "a", matrix, no_fsync=True, **TRIPLETS)
    assert_same_bits(load(tmp_path / "a")[0], matrix)


def numpy_reads(path, base=1, shape=None):
    table = np.loadtxt(path, comments=["#", "%"], ndmin=2)
    values = table[:, 2:] @ [1, 1j][: table.shape[1] - 2] + (table.shape[1] == 2)
    return scipy.sparse.csr_array((values, table[:, :2].T.astype(int) - base), shape)


@pytest.mark.parametrize("path", data_files("triplets"))
def test_public_files_load_as_in_numpy(path):
    expected = numpy_reads(path, base=int(path.stem != "4"))
    found, _ = load(path)
    if path.suffix == ".konect":
        expected.resize(128, 128)
    assert found.shape == expected.shape and (found != expected).nnz == 0


@pytest.mark.parametrize("dtype", ["i8", "f8", "c16"])
@pytest.mark.parametrize("values", [[], [2, 1, 0]])
def test_what_is_written_keeps_its_shape_its_type_and_a_last_zero(tmp_path, dtype, values):
    places = np.arange(len(values), dtype="i4") + 1
    matrix = scipy.sparse.csr_array((np.array(values, dtype), (places, places)), (5, 7))
    csparse.save(tmp_path / "a", matrix, no_fsync=True, **TRIPLETS)
    found, warnings = load(tmp_path / "a")
    assert_same_bits(found, matrix)
    assert not warnings


@pytest.mark.parametrize("kind", ["symmetric", "hermitian", "triangular"])
@pytest.mark.parametrize("unit", [False, True])
def test_numpy_reads_the_matrix_that_a_descriptor_means(tmp_path, kind, unit):
    stored = np.arange(1, 17).reshape(4, 4) * (1 + 2j)
    matrix = copy_of(scipy.sparse.csc_array(stored), base=1)
    set_descriptor(matrix, kind, "upper", unit)
    csparse.save(tmp_path / "a", matrix, no_fsync=True, **TRIPLETS)
    expected = meant_by(stored, kind, "upper", unit)
    np.testing.assert_array_equal(numpy_reads(tmp_path / "a").toarray(), expected)


@pytest.mark.parametrize(
    ("text", "expected", "words"),
    [
        ("# cols=3 rows=2 nnz=2\n1 3 5\n2 1 7\n", [[0, 0, 5], [7, 0, 0]], ""),
        ("# col row value\n3 1 5\n1 2 7\n", [[0, 0, 5], [7, 0, 0]], "order"),
        ('"from","to"\n"1",2,1\n"2",1,3\n', [[0, 0, 1], [1, 0, 0]], ""),
        ("from to\n1 3 5\n2 1 7\n", [[0, 0, 5], [7, 0, 0]], "taken for a heading"),
        ("# rows cols nnz\n3 3 2\n1 1 5\n2 2 7\n", None, "size line"),
    ],
)
def test_a_heading_that_may_mislead(tmp_path, text, expected, words):
    path, options = tmp_path / "a", {"format": "triplets", "input_base": 1}
    path.write_text(text)
    if expected is None:
        with pytest.raises(csparse.Error, match=words):
            csparse.load(path, **options)
        return
    matrix, warnings = with_warnings(load_matrix, path, **options)
    assert as_stored(matrix).toarray().tolist() == expected
    assert [words in each for each in warnings] == [True] * bool(words)
