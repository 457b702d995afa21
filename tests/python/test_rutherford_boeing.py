"""Rutherford-Boeing and Harwell-Boeing, against SciPy, dense arithmetic and Python's numbers."""

import functools
import gzip
import itertools
import os
import re
from fractions import Fraction

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal
from support import (
    DESCRIPTORS,
    VALUE_TYPES,
    as_stored,
    assert_same_bits,
    cast,
    copy_of,
    data_files,
    load_dense,
    load_matrix,
    meant_by,
    names_in,
    peek,
    read_with,
    set_descriptor,
    with_warnings,
)

import csparse
from csparse._c import Kind

A = np.array([[1.5, 0, -2], [0, 3, 0], [4, 0, 5.25]])
STORED = scipy.sparse.csc_array(A)
FORMATS = "(4I3)", "(4I3)", "(2E12.4)", "(2E12.4)"


def cards(numbers, per_line=2, field="%12.4E"):
    runs = (numbers[at : at + per_line] for at in range(0, len(numbers), per_line))
    return ["".join(field % number for number in run) for run in runs]


def whole(numbers):
    return cards(numbers, 4, "%3d")


def reals(array):
    flat = np.ravel(array, order="F")
    return cards(flat.view("f8") if np.iscomplexobj(flat) else flat)


def text_of(kind, counts, sections, formats=FORMATS, vectors=None):
    """Each section is a list of lines. The fourth has all that follows the matrix."""
    lines = [*map(len, sections)]
    header = [
        "A title".ljust(72) + "KEY",
        "".join(f"{count:14}" for count in [sum(lines), *lines]),
        kind.ljust(14) + "".join(f"{count:14}" for count in counts),
        "".join(map(str.ljust, formats, (16, 16, 20, 20))),
        *([vectors] if vectors else []),
    ]
    return "".join(line + "\n" for line in itertools.chain(header, *sections))


def structure(matrix):
    return [whole(matrix.indptr + 1), whole(matrix.indices + 1)]


def system_text(vectors, lines, stored=STORED, kind="RUA"):
    sections = [*structure(stored), reals(stored.data), lines]
    return text_of(kind, (*stored.shape, stored.nnz, 0), sections, vectors=vectors)


def column_text(form, lines, count, kind="rua"):
    """A matrix of one column, with the given lines as its values."""
    sections = [cards([1, count + 1], 8, "%10d"), cards(range(1, count + 1), 8, "%10d"), lines]
    return text_of(kind, (count, 1, count), sections, ("(8I10)", "(8I10)", form))


PLAIN = system_text(None, [])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "matrix"


@pytest.fixture
def held(path):
    def hold(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return hold


def dense(path, **options):
    matrix, warnings = with_warnings(load_matrix, path, **options)
    assert not warnings
    return as_stored(matrix).toarray()


def assert_refused(path, status, message, **options):
    for read in load_matrix, functools.partial(read_with, "verify"):  # csparse.verify takes no name
        with pytest.raises(csparse.Error, match=message) as caught:
            read(bytes(path), **options)
        assert caught.value.status == status


def mirrored(lower, symmetry):
    below = np.tril(lower, -1)
    return lower + {"s": below.T, "h": below.T.conj(), "z": -below.T}.get(symmetry, 0)


@pytest.mark.parametrize("field", "rcipq")
@pytest.mark.parametrize("symmetry", "suhzr")
def test_every_assembled_type(held, field, symmetry):
    listed = np.arange(1.0, 13).reshape(3, 4) * (1 + 2j if field == "c" else 1)
    if symmetry != "r":
        listed = listed[:, :3] if symmetry == "u" else np.tril(listed[:, :3], -(symmetry == "z"))
    stored = scipy.sparse.csc_array(listed)
    values = whole(stored.data) if field == "i" else reals(stored.data) if field in "rc" else []
    formats = [*FORMATS[:2], {"i": "(4I3)", "p": "", "q": ""}.get(field, FORMATS[2])]
    dtype = {"r": "float64", "c": "complex128", "i": "int64"}.get(field, "pattern")
    expected = mirrored(listed, symmetry)
    for case in str.lower, str.upper:
        counts = (*stored.shape, stored.nnz, 0)
        path = held(
            case(text_of(f"{field}{symmetry}a", counts, [*structure(stored), values], formats))
        )
        assert_array_equal(dense(path), expected if values else expected != 0)
    found = csparse.load(path)
    assert (found.layout, found.dtype) == ("csc", dtype)
    kept = csparse.load(path, keep_triangle=True)
    hermitian = "hermitian" if field == "c" else "symmetric"
    kind = {"s": "symmetric", "h": hermitian}.get(symmetry, "general")
    assert (kept.kind, peek(path).settings.kind) == (kind, Kind[kind.upper()])
    assert kept.nnz == np.count_nonzero(expected if kind == "general" else listed)


def test_rows_are_sorted_and_duplicates_added(held):
    sections = [whole([1, 4]), whole([2, 1, 2]), reals([1.0, 2.0, 4.0])]
    assert_array_equal(csparse.load(held(text_of("rua", (2, 1, 3), sections))).arrays()[2], [2, 5])


@pytest.mark.parametrize(
    ("form", "lines", "expected"),
    [
        ("(3D9.3)", ["0.150D+01-.250d-010.300Q+01"], [1.5, -0.025, 3]),
        ("(3F4.1)", ["11.522.533.5"], [11.5, 22.5, 33.5]),
        ("(2E9.2)", [" 0.10-119-0.25+121"], [1e-120, -2.5e120]),
        ("(1P,2D10.2)", ["  1.50D 01  2.50D 00"], [15, 2.5]),
        ("(1P3E8.1)", ["  1.5E+0     2.5   2.5+0"], [1.5, 0.25, 2.5]),
        ("(-2P,2F6.2)", ["  1.25  -0.5"], [125, -50]),
        ("( 2 (1pe10.3) )", [" 1.000E+01       5.0"], [10, 0.5]),
        ("(2ES12.3E3)", ["  1.000E+100 -2.000E-100"], [1e100, -2e-100]),
        ("(2EN12.3)", ["  12.500E+03 250.000E-03"], [12500, 0.25]),
        ("(2G10.3)", ["  1.50    -0.100E+05"], [1.5, -1e4]),
        ("(2(1X,F3.1))", [" 1.5 2.5", " 3.5"], [1.5, 2.5, 3.5]),
        ("(2X,2F3.1)", ["  1.52.5", "  3.5"], [1.5, 2.5, 3.5]),
        ("(2E10.1)", [" - 1.5 E 1 2.5      "], [-15, 2.5]),
        ("(5D16.9)", [" 1.500000000D+00".ljust(72) + "1234D+00"], [1.5]),
        ("(1F76.1)", ["1.25".rjust(77)], [1.25]),
        ("(1F72.1)", ["1.25".rjust(73)], [1.25]),
        ("(3I2)", ["1122-3"], [11, 22, -3]),
        ("(4E9.1)", [" Infinity     -Inf      NaN  1.0+999"], [np.inf, -np.inf, np.nan, np.inf]),
        ("(5E16.8)", ["1 2 3.5\t-4e1 5"], [1, 2, 3.5, -40, 5]),
        ("(2E8.1)", ["1.25e+00-2.125e+01 3.0000e+00"], [1.25, -21.25, 3]),
    ],
)
def test_fields(held, form, lines, expected):
    assert_array_equal(dense(held(column_text(form, lines, len(expected))))[:, 0], expected)


@pytest.mark.parametrize(
    ("form", "lines", "expected", "warning"),
    [
        ("(3F6.2)", ["   125  12E1   1.5"], [1.25, 1.2, 1.5], "no decimal point"),
        ("(1P,1F6.2)", ["   125", " 125E1"], [0.125, 12.5], "no decimal point"),
        ("(3F4.1)", ["     1.5", " 2.5     3.5"], [0, 1.5, 0, 2.5, 0, 3.5], "blank field"),
        ("(3F4.1)", [" 1.5 2.5 3.5", " 4.5 2.5 3.5"], [1.5, 2.5, 3.5, 4.5], "ignored"),
    ],
)
def test_what_only_fortran_means_gives_one_warning(held, form, lines, expected, warning):
    matrix, warnings = with_warnings(load_matrix, held(column_text(form, lines, len(expected))))
    assert_array_equal(matrix.arrays()[2], expected)
    assert [warning in text for text in warnings] == [True]


@pytest.mark.parametrize(
    ("pointers", "lines"),
    [("1 3", ["3923 6046"]), (" 1 3", ["3923 6046"]), ("1 3", ["3923", "6046"])],
)
def test_indices_that_are_wider_than_their_format_are_not_split(held, pointers, lines):
    path = held(text_of("pua", (9000, 1, 2), [[pointers], lines], ["(40I2)"] * 2))
    assert_array_equal(csparse.load(path).arrays()[1], [3922, 6045])


def test_numbers_are_rounded_correctly(held):
    random = np.random.default_rng(1)
    texts = [
        f"{random.uniform(-1, 1):.{digits}f}D{exponent:+03}"
        for digits, exponent in zip(random.integers(1, 30, 3000), itertools.cycle(range(-330, 311)))
    ]
    texts += [f"{x:.16E}" for x in random.normal(size=1000)]
    path = held(column_text("(2D40.16)", cards(texts, 2, "%40s"), len(texts)))
    expected = [float(text.replace("D", "e")) for text in texts]
    assert_array_equal(csparse.load(path).arrays()[2], expected)


def test_f32_is_rounded_once_and_must_fit_only_where_it_is_kept(held):
    texts = ["1.000000059604644776", "1.00000005960464477539062500001"]
    assert all(Fraction(text) > float(text) == 1 + 2**-24 for text in texts)
    path = held(column_text("(2E40.1)", cards(texts, 2, "%40s"), 2))
    assert_array_equal(csparse.load(path, dtype="float32").arrays()[2], 1 + 2**-23)
    path = held(column_text("(2E40.1)", cards([*texts, "1.0E39"], 2, "%40s"), 3))
    assert_array_equal(csparse.load(path, rows=(0, 2), dtype="float32").arrays()[2], 1 + 2**-23)
    for bounds in (), (1, 3):
        with pytest.raises(csparse.Error, match="f32"):
            load_matrix(path, *bounds, dtype="float32")


def with_line(number, line, text=PLAIN):
    lines = text.splitlines()
    lines[number - 1 : number] = [line]
    return "\n".join(lines) + "\n"


SPELLINGS = {
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "no last newline": PLAIN[:-1],
    "blank lines and a DOS ending": PLAIN + "\n  \n\x1a",
    "no title": with_line(1, ""),
    "card numbers": "".join(f"{t:72.72}{n:08}\n" for n, t in enumerate(PLAIN.splitlines(), 1)),
    "wrong line counts": with_line(2, "1 1 1 1 7"),
    "no line counts": with_line(2, "0 0 0 0"),
    "no columns": re.sub(" +", " ", PLAIN),
    "a number to a line": PLAIN.replace("  1  3  4  6", "  1\n  3\n  4\n  6"),
    "no right-hand sides": system_text("F  0", []),
    "gzip": gzip.compress(PLAIN.encode()),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_from_a_file_and_a_pipe(held, name):
    path = held(SPELLINGS[name])
    assert_array_equal(dense(path), A)
    source, sink = os.pipe()
    os.write(sink, path.read_bytes())
    os.close(sink)
    assert_array_equal(dense(f"/dev/fd/{source}"), A)
    os.close(source)


def test_a_real_type_with_no_lines_of_values_is_a_pattern(held):
    path = held(text_of("RUA", (3, 3, 5, -1), [*structure(STORED), [], []]))
    assert csparse.load(path).dtype == "pattern"


def test_counting_from_zero_is_an_option(held):
    sections = [whole(STORED.indptr), whole(STORED.indices), reals(STORED.data)]
    path = held(text_of("rua", (3, 3, 5), sections))
    assert_refused(path, "CORRUPT", "line 5: .*--input-base 0")
    assert_array_equal(dense(path, input_base=0), A)


def test_other_text_is_not_claimed(held):
    path = held(
        "%%MatrixMarket matrix coordinate real general\n% 1 1 1\n% rua 1 1 1\n1 1 1\n1 1 2\n"
    )
    assert_array_equal(dense(path), [[2]])
    with pytest.raises(csparse.Error) as caught:
        load_matrix(held("row col value\n1 1 1\n2 2 2\n3 3 3\n"))
    assert "Boeing" not in str(caught.value)


FAULTS = [
    (with_line(3, "RXA 3 3 5"), "CORRUPT", "line 3: expected a Rutherford-Boeing type"),
    (with_line(3, "RUA 3 -3 5"), "CORRUPT", "line 3: expected the counts"),
    (with_line(3, "RSA 4 3 5"), "CORRUPT", "line 3: .* square"),
    (with_line(4, "(4I3) (4I3)"), "CORRUPT", "line 4: expected a Fortran format"),
    (with_line(4, "(4I3) (4I3) (2Z16)"), "UNSUPPORTED", "line 4: .*2Z16"),
    (with_line(4, "(4I3) (0I3) (2E12.4)"), "UNSUPPORTED", "line 4: .*0I3"),
    (with_line(5, "  2  3  4  6"), "CORRUPT", "line 5: the column pointer 2 .*expected 1$"),
    (with_line(5, "  1  4  3  6"), "CORRUPT", "line 5: .* 3 .*expected 4 to 6"),
    (with_line(5, "  1  3  4  5"), "CORRUPT", "line 5: .* 5 .*expected 6"),
    (with_line(6, "  1  4  2  1"), "CORRUPT", "line 6: the row index 4 .*expected 1 to 3"),
    (with_line(6, "  1  0  2  1"), "CORRUPT", "line 6: the row index 0"),
    (with_line(6, "  1 -1  2  1"), "CORRUPT", "line 6: the row index -1"),
    (with_line(6, "  1***  2  1"), "CORRUPT", "line 6: .* too wide"),
    (with_line(6, "  1     2  1"), "CORRUPT", "line 8: .* not a whole number"),
    (with_line(8, "  1,5000E+00  4.0000E+00"), "CORRUPT", "line 8: .* not a number"),
    (with_line(8, "  1.5\x0000E+00  4.0000E+00"), "CORRUPT", "line 8: .*zero byte"),
    (with_line(10, "5.25 6.5"), "CORRUPT", "line 10: .* follows the last value"),
    (with_line(10, ""), "TRUNCATED", "line 11: the file ends before value 5 of 5"),
    (PLAIN + "  1.0\n", "CORRUPT", "line 11: more follows the last value"),
    (system_text("F  1", []), "TRUNCATED", "right-hand side value 1 of 3"),
    (system_text("Y  1", []), "CORRUPT", "line 5: expected pointers, or F or M"),
    (gzip.compress(PLAIN.encode())[:-4], "TRUNCATED", "gzip"),
    (column_text("(2I30)", [f"{2**64} 1"], 2, "iua"), "OVER_LIMIT", "fit 64 bits"),
    (column_text("(2I30)", [f"{2**63} -1"], 2, "iua"), "OVER_LIMIT", "neither i64 nor u64"),
    (column_text("(2F6.2)", ["1 2", "   125"], 3), "CORRUPT", "line 8: .* ambiguous"),
    (with_line(3, f"RUA 3 3 {10**13}"), "OVER_LIMIT", "max_bytes"),
    (with_line(3, "RUA 3 10000000 5"), "CORRUPT", "line 6"),
]


@pytest.mark.parametrize(("text", "status", "message"), FAULTS, ids=[f[2] for f in FAULTS])
def test_faults(held, text, status, message):
    assert_refused(held(text), status, message)


def test_a_file_that_is_cut_anywhere_is_refused(held):
    for size in range(len(PLAIN) - 1):
        with pytest.raises(csparse.Error):
            load_matrix(held(PLAIN[:size]), format="rb")


@pytest.mark.parametrize(
    ("limit", "enough"), [("max_bytes", 76), ("max_dimension", 3), ("max_line_bytes", 76)]
)
def test_limits(held, limit, enough):
    assert_array_equal(dense(held(PLAIN), **{limit: enough}), A)
    assert_refused(held(PLAIN), "OVER_LIMIT", limit, **{limit: enough - 1})


def test_the_listing_reads_only_the_header(held):
    found = csparse.entries(held(system_text("FGX 2", ["damaged"])))
    shapes = {entry.name: (*entry.shape, entry.kind == "dense") for entry in found}
    assert shapes == {"A": (3, 3, 0), "b": (3, 2, 1), "guess": (3, 2, 1), "x": (3, 2, 1)}


@pytest.mark.parametrize("kind", ["F", "FG", "F X", "FNN", "fgx", "M", "MGX"])
@pytest.mark.parametrize("factor", [1, 1 - 2j])
def test_vectors(held, kind, factor):
    b = np.array([[1.0, 0], [0, 2], [3, 4]]) * factor
    letters = {"guess": "G", "x": "X"}
    expected = {"b": b} | {n: b + len(n) for n, letter in letters.items() if letter in kind.upper()}
    sections = [reals(vectors) for vectors in expected.values()]
    if kind[0] == "M":
        sparse = scipy.sparse.csc_array(b)
        sections[:1] = [*structure(sparse), reals(sparse.data)]
    lines = [*itertools.chain(*sections)]
    path = held(
        system_text(
            f"{kind:14}{2:14}{4:14}", lines, STORED * factor, "RUA" if factor == 1 else "CUA"
        )
    )
    assert names_in(path) == ["A", *expected]
    assert csparse.entries(path)[1].kind == ("matrix" if kind[0] == "M" else "dense")
    assert_array_equal(dense(path), A * factor)
    for name, vectors in expected.items():
        assert_array_equal(load_dense(path, name=name), vectors)


def test_vectors_that_start_their_own_lines(held):
    lines = reals([1.0, 2, 3]) + reals([4.0, 5, 6])
    assert_array_equal(
        load_dense(held(system_text("F 2", lines)), name="b").T, [[1, 2, 3], [4, 5, 6]]
    )
    path = held(system_text("FG 2", 2 * lines))
    assert_array_equal(dense(path), A)
    assert_refused(path, "UNSUPPORTED", "take turns", name="b")


@pytest.mark.parametrize("kind", ["rue", "rse", "che", "cze", "rze", "rre", "pse", "pue", "ise"])
def test_elements_are_assembled(held, kind):
    random = np.random.default_rng(2)
    variables = [[3, 0, 1], [], [1, 4, 3, 2], [2, 4, 2], [4, 1]]
    lists, values, expected = [], [], np.zeros((6, 6), complex)
    for rows, others in zip(variables, np.roll(np.array(variables, object), 2), strict=True):
        cols = others if kind[1] == "r" else rows
        lists += [rows, cols] if kind[1] == "r" else [rows]
        block = random.integers(1, 9, (len(rows), len(cols))) * (1 + 2j if kind[0] == "c" else 1.0)
        if kind[1] in "shz":
            block = np.tril(block, -(kind[1] == "z"))
            listed = np.triu_indices(len(rows), kind == "rze")
        values += [*(block.T[listed] if kind[1] in "shz" else block.T.ravel())]
        np.add.at(expected, np.ix_(rows, cols), mirrored(block, kind[1]))
    pointers, indices = np.cumsum([1, *map(len, lists)]), np.concatenate(lists) + 1
    lines = {"p": [], "i": whole(np.real(values))}.get(kind[0], reals(values))
    counts = [6, len(variables), len(indices), len(values) if lines else 0]
    sections = [whole(pointers), whole(indices), lines]
    formats = [*FORMATS[:2], "(4I3)"] if kind[0] == "i" else FORMATS
    path = held(text_of(kind, counts, sections, formats))
    csparse.verify(path)
    assert_array_equal(dense(path), expected if lines else expected != 0)
    if kind == "rse":
        assert_array_equal(dense(path, keep_triangle=True), np.tril(expected))
        path = held(text_of(kind, [*counts[:3], 2], [*sections[:2], lines[:1]]))
        assert_refused(path, "CORRUPT", f"gives 2 values, but the elements have {len(values)}")


def test_elemental_right_hand_sides_are_assembled(held):
    sections = [whole([1, 3, 5]), whole([1, 2, 3, 2]), reals(np.ones(6)), reals(np.arange(1.0, 9))]
    path = held(text_of("RSE", (3, 2, 4, 6), sections, vectors="M  2"))
    assert_array_equal(dense(path, name="b"), [[1, 5], [2 + 4, 6 + 8], [3, 7]])


def test_a_small_file_of_huge_elements_is_over_the_limit(held):
    sections = [["1 3001"], [" ".join(map(str, range(1, 3001)))]]
    path = held(text_of("pue", (3000, 1, 3000), sections))
    assert_refused(path, "OVER_LIMIT", "max_bytes", max_bytes=2**20)


@pytest.mark.parametrize("public", data_files("rb", "*.pse"))
def test_public_elements_give_their_assembled_file(public):
    assert_array_equal(dense(public), dense(public.with_suffix(".rb")))


def test_supplementary_files(held):
    def supplement(kind, field, count, formats, lines):
        second = f"{kind:5} CASE 1   {field}{3:14}{3:14}{count:14}"
        return held("\n".join(["A title", second, formats, *lines]) + "\n")

    assert_array_equal(load_dense(supplement("sln", "r", 9, "(2E12.4)", reals(A))), A)
    order = load_dense(supplement("ords", "i", 0, "(4I3)", whole([1, 3, 2] * 3)))
    assert (order.dtype, order.T.tolist()) == (np.int64, [[1, 3, 2]] * 3)
    lines = [*itertools.chain(*structure(STORED), reals(STORED.data))]
    assert_array_equal(dense(supplement("rhsrs", "r", 5, " ".join(FORMATS[:3]), lines)), A)
    path = supplement("rhsre", "r", 9, "(2E12.4)", reals(A))
    assert_refused(path, "UNSUPPORTED", "elemental right-hand sides")


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8"])
def test_what_scipy_writes(path, dtype):
    """Its fields are narrower than it says, and touch where they are full."""
    random = np.random.default_rng(3)
    values = random.normal(size=(30, 20)) * 10.0 ** random.integers(-150, 150, (30, 20))
    values = values if dtype == "f8" else random.normal(size=(30, 20)) * 1000
    matrix = scipy.sparse.csc_array(values.astype(dtype))
    scipy.io.hb_write(path, matrix)
    if dtype == "f4":
        matrix.data = np.array([f"{x:.7E}" for x in matrix.data], "f8")
    assert_array_equal(dense(path), matrix.toarray())


@pytest.fixture(scope="module")
def large():
    """Each section has several blocks."""
    matrix = scipy.sparse.random_array((999, 150_000), density=0.001, format="csc", rng=4)
    sections = [
        cards((matrix.indptr + 1).tolist(), 10, "%8d"),
        cards((matrix.indices + 1).tolist(), 10, "%8d"),
        cards(matrix.data.tolist(), 3, "%25.16E"),
    ]
    return matrix, text_of(
        "rua", (*matrix.shape, matrix.nnz), sections, ("(10I8)", "(10I8)", "(3E25.16)")
    )


@pytest.mark.parametrize("threads", [1, 4])
def test_many_blocks(held, large, threads):
    matrix, text = large
    path = held(text)
    assert_same_bits(as_stored(csparse.load(path, threads=threads)), matrix)
    csparse.save(path, csparse.load(path), format="rb", threads=threads, no_fsync=True)
    assert_same_bits(scipy.io.hb_read(path, spmatrix=False), matrix)
    for number, line in (20_000, "       0" * 10), (50_000, "?"):
        assert_refused(
            held(with_line(number, line, text)), "CORRUPT", f"line {number}:", threads=threads
        )


def test_a_pointer_that_falls_between_two_blocks(held, large):
    header = len("".join(large[1].splitlines(keepends=True)[:4]))
    per_block = 256 * 1024 // 81
    for number in 5 + 2 * per_block, 5 + 3 * per_block:
        at = header + 81 * (number - 5)
        path = held(large[1][:at] + "       1" + large[1][at + 8 :])
        assert_refused(path, "CORRUPT", f"line {number}: the column pointer 1 ")


def read_strictly(path):
    """The type, the matrix as it is listed and the dense vectors, by columns and counts alone."""
    lines = path.read_text().splitlines()
    assert max(map(len, lines)) <= 80
    total, *counts = (int(lines[1][at : at + 14]) for at in range(0, 70, 14))
    rows, cols, nnz = (int(lines[2][at : at + 14]) for at in (14, 28, 42))
    kind, body = lines[2][:3].lower(), lines[4 + (counts[3] > 0) :]
    assert total == sum(counts) == len(body)
    rest = iter(body)

    def section(column, count):
        repeat, letter, width = re.match(r"\((\d+)([IE])(\d+)", lines[3][column:]).groups()
        count *= 2 if letter == "E" and kind[0] == "c" else 1
        starts = range(0, int(repeat) * int(width), int(width))
        fields = []
        while len(fields) < count:
            line = next(rest)
            fields += [line[at : at + int(width)] for at in starts][: count - len(fields)]
        if letter == "I":
            return np.array([*map(int, fields)])
        assert all("." in field for field in fields)
        return np.array(fields, "f8").view("c16" if kind[0] == "c" else "f8")

    pointers, indices = section(0, cols + 1), section(16, nnz)
    values = np.ones(nnz) if kind[0] == "p" else section(32, nnz)
    matrix = scipy.sparse.csc_array((values, indices - 1, pointers - 1), (rows, cols))
    assert matrix.has_canonical_format
    letters = lines[4][:3].replace(" ", "") if counts[3] else ""
    vectors = {c: section(52, rows * int(lines[4][14:28])).reshape(-1, rows).T for c in letters}
    assert next(rest, None) is None
    return kind, matrix.toarray(), vectors


def test_every_descriptor_is_written_as_it_is_meant(path):
    stored = np.arange(1, 17).reshape(4, 4) * (1 + 2j)
    for (kind, fill, unit), base in itertools.product(DESCRIPTORS, [0, 1]):
        matrix = copy_of(scipy.sparse.csr_array(stored), base=base)
        set_descriptor(matrix, kind, fill, unit)
        csparse.save(path, matrix, format="rb", no_fsync=True)
        name, listed, _ = read_strictly(path)
        assert name == {"symmetric": "csa", "hermitian": "cha"}.get(kind, "cua")
        assert_array_equal(mirrored(listed, name[1]), meant_by(stored, kind, fill, unit))


@pytest.mark.parametrize("name", VALUE_TYPES)
def test_every_type_is_written(path, name):
    stored = scipy.sparse.csr_array(([1.0, 100, 3, 4], [2, 0, 1, 1], [0, 2, 4]), (2, 3))
    matrix = cast(csparse.Matrix(stored), name)
    csparse.save(path, matrix, format="rb", no_fsync=True)
    expected = stored.toarray()
    assert_array_equal(
        read_strictly(path)[1], expected != 0 if name in ("pattern", "bool") else expected
    )


def test_extreme_values_survive(path):
    edges = [5e-324, -2.2250738585072014e-308, -1.7976931348623157e308, -0.0, 1e22, 1e-5, 7]
    edges += [-1.2345678901234567e21, np.inf, -np.inf, np.nan]
    noise = np.frombuffer(np.random.default_rng(5).bytes(8 * 4000), "f8")
    for values in np.append(edges, noise), np.array([-(2**63), 5]), np.array([2**64 - 1], "u8"):
        size = len(values)
        matrix = scipy.sparse.csc_array((values, np.arange(size, dtype="i4"), np.int32([0, size])))
        csparse.save(path, matrix, format="rb", no_fsync=True)
        assert_same_bits(as_stored(csparse.load(path)), matrix)
        if values.dtype != "u8":
            assert_array_equal(scipy.io.hb_read(path, spmatrix=False).data, values)


@pytest.mark.parametrize("shape", [(3, 2), (0, 0), (0, 2), (2, 0)])
def test_no_entries(path, shape):
    csparse.save(path, scipy.sparse.csr_array(shape), format="rb", no_fsync=True)
    assert_array_equal(dense(path), np.zeros(shape), strict=True)
    assert_array_equal(scipy.io.hb_read(path, spmatrix=False).toarray(), np.zeros(shape))


@pytest.mark.parametrize("factor", [1, 1j])
def test_a_system_is_written(path, factor):
    b = np.arange(6.0).reshape(3, 2)
    items = {"x": b.astype("i2"), "rhs": b * factor, "K": STORED * factor}
    csparse.save(path, items | {"guess": np.asfortranarray(-b, "f4")}, format="rb", no_fsync=True)
    _, matrix, vectors = read_strictly(path)
    assert_array_equal(matrix, A * factor)
    np.testing.assert_equal(vectors, {"F": b * factor, "G": -b, "X": b})
    assert_array_equal(load_dense(path, name="guess"), -b)


def test_a_lone_dense_array_is_written_as_a_matrix(path):
    csparse.save(path, {"D": A}, format="rb", no_fsync=True)
    assert_same_bits(scipy.io.hb_read(path, spmatrix=False), STORED)


def test_other_sets_are_refused(path):
    matrix, b = STORED, np.ones(3)
    sets = [
        {"B": matrix},
        {"b": b[:2]},
        {"b": 1j * b},
        {"b": b, "c": b},
        {"x": b},
        {"b": b, "x": A},
    ]
    for items in [{"A": matrix} | others for others in sets] + [{"b": b, "x": b}]:
        with pytest.raises(csparse.Error, match="the format rb") as caught:
            csparse.save(path, items, format="rb")
        assert caught.value.status == "UNSUPPORTED"
        assert not path.exists()
