"""SciPy's .npz files, judged against SciPy."""

import ctypes
import io
import itertools
import zipfile

import numpy as np
import pytest
import scipy.sparse
from commands import write
from support import assert_same_bits, check_exported_descriptors, data_files, peek, random_matrix

import csparse
from csparse import _c
from csparse._c import Type
from csparse._errors import Status
from csparse._options import read_options

A = scipy.sparse.csr_array(np.array([[1.0, 0, 2], [0, 3, 0]]))
CSR = {"format": b"csr", "shape": (2, 3), "data": A.data, "indices": A.indices, "indptr": A.indptr}
COO = {"format": "coo", "shape": (2, 3), "data": [3.0, 1.5, 1, 0.5]}
BSR = CSR | {"format": "bsr", "data": np.ones((2, 1, 3)), "indices": [0, 0], "indptr": [0, 1, 2]}
DIA = {"format": "dia", "shape": (2, 3), "data": np.ones((2, 3)), "offsets": [0, 1]}
COORDS = np.array([[1, 0, 0, 0], [1, 2, 0, 2]], "i4")
SCIPY_DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.npz"


def load_members(path, members, **options):
    np.savez(path, **{name: array for name, array in members.items() if array is not None})
    return csparse.load(path, **options)


@pytest.mark.parametrize("source", data_files("npz"))
def test_public_files_load_as_in_scipy(source):
    assert_same_bits(csparse.load(source).to_scipy(), scipy.sparse.load_npz(source))


@pytest.mark.parametrize("dtype", SCIPY_DTYPES)
def test_every_dtype_goes_both_ways_bit_for_bit(path, dtype):
    cases = [("csr", "i4", True, 0), ("csc", "i8", False, 1), ("csr", "i8", True, 9)]
    for layout, index_type, compressed, nnz in [*cases, ("csc", "i4", False, 70_000)]:
        matrix = random_matrix((300, 200), nnz, dtype, layout, index_type)
        scipy.sparse.save_npz(path, matrix, compressed)
        found = csparse.load(path)
        assert_same_bits(found.to_scipy(), matrix)
        assert peek(path).index_type == Type[f"I{8 * int(index_type[1])}"]
        csparse.save(path, found, compression="fast" if compressed else "none", no_fsync=True)
        assert_same_bits(scipy.sparse.load_npz(path), matrix)
        methods = {member.compress_type for member in zipfile.ZipFile(path).infolist()}
        assert methods == {zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED}


def forms():
    yield CSR | {"format": "csr"}
    yield CSR | {"format": np.array("csr", ">U5"), "shape": np.array([2, 3], ">u2")}
    for dtype in ">f8", ">f2", "<f2", ">c8", ">c16", ">i2", ">u4":
        yield CSR | {"data": A.data.astype(dtype)}
    for dtype in "i1", ">u2", ">i4", "u4", ">u8":
        yield CSR | {"indices": A.indices.astype(dtype)}
        yield CSR | {"indptr": A.indptr.astype(dtype)}
    yield CSR | {"data": [*A.data, 9], "indices": [*A.indices, 99]}
    yield COO | {"row": COORDS[0], "col": COORDS[1].astype(">i8")}
    yield COO | {"coords": COORDS}
    yield COO | {"coords": np.asfortranarray(COORDS, "i8")}


@pytest.mark.parametrize("members", list(forms()))
def test_every_form_gives_the_same_matrix(path, members):
    for layout in "csr", "csc":
        found = load_members(path, members, dtype="float64", layout=layout)
        assert (found.layout, found.nnz) == (layout, 3)
        np.testing.assert_array_equal(found.to_scipy().toarray(), A.toarray())


@pytest.mark.parametrize("layout", ["csr", "coo"])
def test_one_dimension_is_one_row(path, layout):
    scipy.sparse.save_npz(path, scipy.sparse.coo_array(np.array([0, 5, 0, 7])).asformat(layout))
    np.testing.assert_array_equal(csparse.load(path).to_scipy().toarray(), [[0, 5, 0, 7]])


@pytest.mark.parametrize("dtype", ["i1", "u1"])
def test_duplicates_need_only_fit_the_type_asked_for(path, dtype):
    members = COO | {"data": np.full(4, 100, dtype), "coords": np.zeros((2, 4), "i4")}
    with pytest.raises(csparse.Error) as caught:
        load_members(path, members)
    assert caught.value.status == "OVER_LIMIT"
    for wider in "int16", "float64":
        assert csparse.load(path, dtype=wider).to_scipy().data.tolist() == [400]


def test_a_large_coo_and_a_wide_shape(path):
    matrix = scipy.sparse.random_array((3000, 3_000_000_000), density=1e-8, rng=1)
    scipy.sparse.save_npz(path, matrix)
    assert_same_bits(csparse.load(path).to_scipy(), matrix.tocsr())


def test_zip64_records_and_data_descriptors(path, monkeypatch):
    class Unseekable(io.BytesIO):
        def seek(self, *_):
            raise OSError

    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    stream = Unseekable()
    scipy.sparse.save_npz(stream, A)
    assert b"PK\6\6" in stream.getvalue() and b"PK\7\10" in stream.getvalue()
    path.write_bytes(stream.getvalue())
    assert_same_bits(csparse.load(path).to_scipy(), A)


def with_zeros(random, shape, dtype):
    values = random.integers(-3, 4, shape) * (1j if dtype[0] == "c" else 1)
    return (values * 1.0 if dtype[0] in "fc" else abs(values)).astype(dtype)


@pytest.mark.parametrize("dtype", ["?", "i2", "u8", "f4", "f8", "c8", "c16"])
def test_blocks_give_what_tocsr_gives(path, dtype):
    random = np.random.default_rng(1)
    for block, count, order in itertools.product(
        [(1, 1), (1, 3), (2, 1), (3, 2)], [0, 1, 30], "CF"
    ):
        pattern = random_matrix((7, 5), count)
        data = np.asarray(with_zeros(random, (count, *block), dtype), order=order)
        arrays = data, pattern.indices, pattern.indptr
        matrix = scipy.sparse.bsr_array(arrays, shape=(7 * block[0], 5 * block[1]))
        scipy.sparse.save_npz(path, matrix, compressed=False)
        assert_same_bits(csparse.load(path).to_scipy(), scipy.sparse.load_npz(path).tocsr())


@pytest.mark.parametrize("dtype", ["?", "i2", "u8", "f4", "f8", "c8", "c16"])
def test_diagonals_give_what_tocsr_gives(path, dtype):
    random = np.random.default_rng(1)
    for shape, length, order in itertools.product([(6, 6), (3, 8), (8, 3)], [0, 2, 8, 11], "CF"):
        offsets = random.permutation(np.arange(-10, 11))[: random.integers(22)]
        data = np.asarray(with_zeros(random, (len(offsets), length), dtype), order=order)
        if dtype[0] in "fc":
            data = -data
            data.flat[::7] = np.nan
        matrix = scipy.sparse.dia_array((data, offsets), shape=shape)
        scipy.sparse.save_npz(path, matrix, compressed=False)
        assert_same_bits(csparse.load(path).to_scipy(), matrix.tocsr())
        inside = scipy.sparse.dia_array((np.ones(data.shape), offsets), shape=shape)
        assert peek(path).nnz == inside.toarray().sum()


def test_threads_share_blocks_and_diagonals(path):
    data = with_zeros(np.random.default_rng(1), (5, 60_000), "f8")
    band = scipy.sparse.dia_array((data, [-40_000, 1, 0, -1, 25_000]), shape=(60_000, 60_000))
    for matrix in band, band.tobsr((2, 3)):
        scipy.sparse.save_npz(path, matrix, compressed=False)
        assert_same_bits(csparse.load(path, threads=3).to_scipy(), matrix.tocsr())
        csparse.verify(path)
        for limit in data.nbytes - 1, data.nbytes + 1000:
            with pytest.raises(csparse.Error, match="max_bytes"):
                csparse.load(path, max_bytes=limit)


def test_far_offsets_are_padding(path):
    offsets = [-(2**63), 2**63 - 1, 1]
    found = load_members(path, DIA | {"data": np.ones((3, 3)), "offsets": offsets})
    np.testing.assert_array_equal(found.to_scipy().toarray(), np.eye(2, 3, 1))


REFUSED = [
    (BSR | {"shape": (2, 4)}, "CORRUPT", "blocks of 1 x 3 do not divide"),
    (BSR | {"data": np.ones((2, 0, 3))}, "CORRUPT", "blocks of 0 x 3"),
    (BSR | {"indices": [0, 1]}, "CORRUPT", r"indices\[1\] is 1"),
    (BSR | {"indptr": [0, 3, 2]}, "CORRUPT", "offsets"),
    (BSR | {"indptr": [0, 1, 3]}, "CORRUPT", "offsets"),
    (DIA | {"offsets": [1, 1]}, "CORRUPT", "offset 1 twice"),
    (DIA | {"offsets": [1]}, "CORRUPT", "offsets.npy: its length is 1"),
    (DIA | {"shape": (2**50, 3)}, "OVER_LIMIT", "max_bytes"),
    (CSR | {"data": np.array([1, 2, print], object)}, "UNSUPPORTED", "data.npy.*object"),
    (CSR | {"data": A.data.astype("g")}, "UNSUPPORTED", "long double"),
    (CSR | {"data": np.zeros(3, "i4,f8")}, "UNSUPPORTED", "records"),
    (CSR | {"data": np.zeros(3, "M8[s]")}, "UNSUPPORTED", r"M8\[s\]"),
    (CSR | {"data": ["a", "b", "c"]}, "CORRUPT", "text"),
    (CSR | {"data": [A.data]}, "CORRUPT", "2 dimensions"),
    (CSR | {"data": np.zeros((3, 1, 1))}, "UNSUPPORTED", "3 dimensions, expected 1"),
    (CSR | {"data": None}, "CORRUPT", "data.npy: the archive lacks it"),
    (CSR | {"format": "lil"}, "UNSUPPORTED", "lil"),
    (CSR | {"format": 7}, "CORRUPT", "format.npy"),
    (CSR | {"shape": (2, 3, 4)}, "UNSUPPORTED", "3 dimensions"),
    (CSR | {"shape": (2, -3)}, "CORRUPT", "-3"),
    (CSR | {"shape": (3, 3)}, "CORRUPT", "indptr.npy: its length is 3, expected 4"),
    (CSR | {"indices": [0, 3, 1]}, "CORRUPT", r"indices\[1\] is 3"),
    (CSR | {"indices": [0.0, 2, 1]}, "CORRUPT", "expected integers"),
    (CSR | {"indices": [0, 2]}, "CORRUPT", "its length is 2"),
    (CSR | {"indices": np.array([0, 2**31, 1], "u4")}, "OVER_LIMIT", "indices.npy"),
    (CSR | {"indptr": [0, 3, 2]}, "CORRUPT", "offsets"),
    (CSR | {"indptr": [0, 2, 4]}, "CORRUPT", "offsets"),
    (COO | {"coords": COORDS[::-1]}, "CORRUPT", "coords.npy.* is 2"),
    (COO | {"row": -COORDS[0], "col": COORDS[1]}, "CORRUPT", "row.npy.* is -1"),
    (COO | {"coords": COORDS, "shape": (2**50, 3)}, "OVER_LIMIT", "max_bytes"),
]


@pytest.mark.parametrize(("members", "status", "words"), REFUSED)
def test_what_is_not_a_matrix_is_refused_by_name(path, members, status, words):
    with pytest.raises(csparse.Error, match=words) as caught:
        load_members(path, members)
    assert caught.value.status == status


def with_data_member(path, content, mode="w"):
    np.savez(path, **{name: array for name, array in CSR.items() if name != "data" or mode == "a"})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("data.npy", content)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"shape":(3L,),"descr":"=f8","fortran_order":True}', None),
        ("{'descr': '<f8', 'fortran_order': False, 'shape': (10000000000,), }", "need 80000000000"),
        ("{'descr': '<f8', 'fortran_order': False, 'shape': (2,), }", "need 16"),
        ("{'descr': '<f8', 'descr': '<i8', 'shape': (3,), }", "once each"),
        ("{'descr': '<f8', 'fortran_order': 0, 'shape': (3,), }", "True or False"),
        ("{'descr': '<f8', 'fortran_order': False, 'shape': (1+2,), }", "a shape"),
        ("{'descr': '<f8', 'fortran_order': False, 'shape': (3,)} or 1", "its end"),
        (" " * 20000, "limit"),
    ],
    ids=range(8),
)
def test_headers_are_parsed_not_evaluated(path, text, words):
    header = b"\x93NUMPY\2\0" + len(text).to_bytes(4, "little") + text.encode()
    with_data_member(path, header + A.data.tobytes())
    if words is None:
        assert_same_bits(csparse.load(path).to_scipy(), A)
        return
    with pytest.raises(csparse.Error, match=f"data.npy: .*{words}"):
        csparse.load(path)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_member_that_comes_twice_is_refused(path):
    with_data_member(path, b"", "a")
    with pytest.raises(csparse.Error, match="twice"):
        csparse.load(path)


@pytest.mark.parametrize("compressed", [False, True])
def test_no_cut_or_changed_byte_gives_another_matrix(path, compressed):
    scipy.sparse.save_npz(path, A, compressed)
    whole = path.read_bytes()
    refused = 0
    for at in range(len(whole)):
        for data in whole[:at], whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :]:
            path.unlink()
            path.write_bytes(data)
            try:
                assert_same_bits(csparse.load(path).to_scipy(), A)
            except csparse.Error as error:
                assert Status.WRONG_FORMAT <= Status[error.status] <= Status.UNSUPPORTED, error
                refused += 1
    assert refused > 1.4 * len(whole)


def test_an_export_applies_the_descriptor_and_the_base(path, place):
    check_exported_descriptors(path, place, scipy.sparse.load_npz)


@pytest.mark.parametrize(
    ("name", "dtype"), [("pattern", "f8"), ("float16", "f4"), ("bfloat16", "f4")]
)
def test_types_that_scipy_lacks_are_widened(path, name, dtype):
    scipy.sparse.save_npz(path, A)
    csparse.save(path, csparse.load(path, dtype=name), no_fsync=True)
    expected = (A != 0 if name == "pattern" else A).astype(dtype)
    assert_same_bits(scipy.sparse.load_npz(path), expected)


def test_pipes_carry_it_both_ways(command, path):
    matrix = random_matrix((500, 400), 200_000)
    scipy.sparse.save_npz(path, matrix, compressed=False)
    written = command("convert", "-", "-", "--format", "npz", input=path.read_bytes()).stdout
    assert_same_bits(scipy.sparse.load_npz(io.BytesIO(written)), matrix)
    command("convert", path, path, "--no-fsync")
    assert path.read_bytes() == written


@pytest.mark.parametrize("fill", [9.0, np.nan, True, 1j, np.int8(-1), np.float32(1e-45)])
def test_absent_entries_that_are_not_zero_are_refused(path, fill):
    for members in CSR, {**COO, "coords": COORDS}, {**COO, "coords": COORDS, "format": None}:
        with pytest.raises(csparse.Error, match="fill_value") as caught:
            load_members(path, {**members, "fill_value": fill})
        assert caught.value.status == "UNSUPPORTED"
    assert_same_bits(load_members(path, {**CSR, "fill_value": type(fill)(0)}).to_scipy(), A)


def test_a_name_or_position_plays_no_part_in_verifying_and_listing(path):
    scipy.sparse.save_npz(path, A)
    for field, value in ("name", b"A"), ("position", 10):
        options, listing = read_options({}), _c.Owned("free")
        setattr(options, field, value)
        _c.call("verify", bytes(path), ctypes.byref(options))
        _c.call("list", listing.out, bytes(path), ctypes.byref(options))
    with pytest.raises(csparse.Error, match="no entry is named"):
        csparse.load(path, name="A")


def test_an_archive_that_is_cut_off_is_truncated(path):
    scipy.sparse.save_npz(path, A)
    whole = path.read_bytes()
    for size in range(4, len(whole), 7):
        path.write_bytes(whole[:size])
        with pytest.raises(csparse.Error) as caught:
            csparse.load(path)
        assert caught.value.status == "TRUNCATED", size


@pytest.mark.parametrize(("dtype", "term"), [("i1", 100), ("u1", 200), ("i4", 2**31 - 1)])
def test_duplicates_add_up_in_64_bits_for_diff_and_for_a_range(command, path, dtype, term):
    data = np.array([term, term], dtype)
    np.savez(path, format="coo", shape=(1, 1), row=[0, 0], col=[0, 0], data=data)
    twice = write(path.with_name("b.mtx"), f"integer general | 1 1 1 | 1 1 {2 * term}")
    command("diff", path, twice)
    command("diff", twice, "-", input=path.read_bytes())
    assert csparse.load(path, rows=(0, 1), dtype="int64").arrays()[2] == [2 * term]
