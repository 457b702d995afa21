"""Archives and compressed files, made by Python's own modules."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import zstandard
from commands import EXAMPLE, read, text_of, write
from support import load_dense, load_matrix, names_in

import csparse

pytestmark = pytest.mark.usefixtures("empty_folder")

A = np.array([[1.0, 0, 2], [0, 3, 0]])
VECTOR = b"%%MatrixMarket matrix array real general\n2 1\n1.5\n2.5\n"
OTHER = text_of("real general | 1 1 1 | 1 1 7")
COMPRESSIONS = {
    "none": bytes,
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": zstandard.ZstdCompressor(write_checksum=True).compress,
}
COLLECTION = {
    "p/p_b.mtx": VECTOR,
    "p/p_M.mtx": OTHER,
    "p/notes.txt": b"from a beam\n",
    "p/p.mtx": text_of(EXAMPLE),
}


def tar_of(members, **options):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", **options) as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, str):
                member.type, member.linkname = tarfile.SYMTYPE, data
            else:
                member.size = len(data)
            archive.addfile(member, None if isinstance(data, str) else io.BytesIO(data))
    return file.getvalue()


def zip_of(members, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


PACKERS = {
    **{name: lambda m, pack=pack: pack(tar_of(m)) for name, pack in COMPRESSIONS.items()},
    "zip": zip_of,
}


def dense(path, **options):
    return load_matrix(path, **options).to_scipy().toarray()


def refusal(path, **options):
    with pytest.raises(csparse.Error) as caught:
        load_matrix(path, **options)
    return caught.value.status, str(caught.value)


def long_text(count=20_000):
    values = np.random.default_rng(1).integers(10**8, 10**9, count)
    lines = " | ".join(f"{i + 1} 1 {value}" for i, value in enumerate(values))
    return text_of(f"real general | {count} 1 {count} | {lines}"), values.reshape(-1, 1)


@pytest.mark.parametrize("packer", PACKERS)
def test_every_member_is_an_entry_and_the_collections_own_is_the_main_one(packer, command):
    path = write("a", PACKERS[packer](COLLECTION))
    np.testing.assert_array_equal(dense(path), A)
    assert names_in(path) == ["p/p_b.mtx", "p/p_M.mtx", "p/p.mtx"]
    assert load_dense(path, name="p/p_b.mtx").tolist() == [[1.5], [2.5]]
    assert refusal(path, name="p/notes.txt")[0] == "UNSUPPORTED"
    csparse.verify(path)
    for operand, options in (path, {}), ("-", {"input": read(path)}):
        assert b"'p/notes.txt'" in command("convert", operand, "a.csp", **options).stderr
        assert names_in("a.csp") == ["p/p.mtx", "p/p_b.mtx", "p/p_M.mtx"]
        assert dense("a.csp", name="p/p_M.mtx").tolist() == [[7]]
        command("info", operand, **options)


@pytest.mark.parametrize("compression", list(COMPRESSIONS)[1:])
def test_a_compressed_file_is_like_the_plain_one(compression, command):
    pack = COMPRESSIONS[compression]
    text = text_of(EXAMPLE)
    for data in pack(text), pack(text[:50]) + pack(text[50:]):
        np.testing.assert_array_equal(dense(write("a", data)), A)
        assert names_in("a") == [""]
        command("diff", "-", write("a.mtx", EXAMPLE), input=data)
    write("a", pack(b"1,1,1\n1,3,2\n2,2,3\n"))
    np.testing.assert_array_equal(dense("a", format="triplets"), A)
    scipy.io.savemat("a.mat", {"M": scipy.sparse.csc_array(A), "v": np.ones(2)})
    assert names_in(write("a", pack(read("a.mat")))) == ["M", "v"]
    np.testing.assert_array_equal(dense("a"), A)


def test_members_of_other_shapes():
    scipy.io.hb_write("a.rb", scipy.sparse.csc_array(A))
    system = b"%%MatrixMarket matrix coordinate real general\n1 1 1 1 0\n1 1 4\n1 9\n"
    members = {
        "./._x.mtx": b"\0\5\26\7",
        "./x/matrix.mtx.gz": gzip.compress(text_of(EXAMPLE)),
        "ü/" + "n" * 200: read("a.rb"),
        "lis.mtx": system,
    }
    for data in tar_of(members), tar_of(members, format=tarfile.GNU_FORMAT), zip_of(members):
        names = names_in(write("a", data))
        assert names == ["x/matrix.mtx.gz", "ü/" + "n" * 200, "lis.mtx", "lis.mtx:b"]
        for name in names[:2]:
            np.testing.assert_array_equal(dense("a", name=name), A)
        assert load_dense("a", name="lis.mtx:b").tolist() == [[9]]


def test_nothing_is_unpacked_and_no_link_is_followed(command):
    outside = os.path.abspath(write("outside.mtx", EXAMPLE))
    write("a", tar_of({"p/p.mtx": outside, "../escaped.mtx": OTHER}))
    assert "it is a link" in refusal("a")[1]
    command("convert", "a", "b.csp", status=1)
    assert dense("a", name="../escaped.mtx").tolist() == [[7]]
    assert sorted(os.listdir()) == ["a", "outside.mtx"]
    assert not os.path.exists("../escaped.mtx")


def test_a_damaged_matrix_does_not_make_way_for_the_next():
    write("a", tar_of({"first.mtx": b"%%MatrixMarket matrix nonsense\n", "second.mtx": OTHER}))
    status, message = refusal("a")
    assert (status, "first.mtx: line 1" in message) == ("CORRUPT", True)
    with pytest.raises(csparse.Error, match=r"first\.mtx"):
        csparse.verify("a")


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"a.txt": b"words\n"}, "no matrix and no array: a.txt"),
        ({"a.tar": tar_of(COLLECTION)}, "packed twice"),
        ({"A.00000": b"0 0 0 0\n0 0 1\n", "A.00001": b"1 1 1 1\n1 1 1\n"}, "several parts"),
        ({"A.00001": b"1 1 1 1\n1 1 1\n", "A.00000": b"0 0 0 0\n0 0 1\n"}, "several parts"),
    ],
)
def test_an_archive_with_no_entry_says_what_it_has(members, words, command):
    assert words in refusal(write("a", tar_of(members)))[1]
    assert words.encode() in command("info", "a", status=1).stderr


@pytest.mark.parametrize("packer", [*list(PACKERS)[1:], "stored zip"])
def test_no_cut_and_no_changed_byte_gives_another_matrix(packer):
    text, expected = long_text(2000)
    members = {"p/p.mtx": text, "p/rest.txt": bytes(range(256)) * 1000}
    data = PACKERS.get(packer, lambda m: zip_of(m, zipfile.ZIP_STORED))(members)
    refused = 0
    for place in np.linspace(20, min(len(data), len(text)) - 1, 40).astype(int):
        assert refusal(write("a", data[:place]))[0] in ("TRUNCATED", "CORRUPT")
        write("a", data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])
        try:
            np.testing.assert_array_equal(dense("a"), expected)
        except csparse.Error:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize("packer", list(PACKERS)[1:])
def test_the_limits_hold(packer):
    text, expected = long_text()
    write("a", PACKERS[packer]({"x.txt": b"x\n", "y.txt": b"y\n", "a.mtx": text}))
    np.testing.assert_array_equal(dense("a"), expected)
    for name in "max_inflated_bytes", "max_bytes", "max_dimension", "max_entries":
        status, message = refusal("a", **{name: 2 if name == "max_entries" else 10_000})
        assert (status, name in message) == ("OVER_LIMIT", True)


@pytest.mark.parametrize("path", ["p/p.mtx", "top/p/p.mtx", "a.mtx"])
def test_a_member_that_comes_again_replaces_the_earlier_one(path):
    end = -(-len(OTHER) // 512) * 512 + 512
    write("a", gzip.compress(tar_of({path: OTHER})[:end] + tar_of({path: text_of(EXAMPLE)})))
    assert names_in("a") == [path]
    for options in {}, {"name": path}:
        np.testing.assert_array_equal(dense("a", **options), A)


def test_names_alone_make_no_part_and_no_entry():
    np.testing.assert_array_equal(dense(write("a", tar_of({"K.00100": text_of(EXAMPLE)}))), A)
    write("a", tar_of({"t/p/p_M.mtx": OTHER, "t/p/p.mtx.gz": gzip.compress(text_of(EXAMPLE))}))
    np.testing.assert_array_equal(dense("a"), A)
    write("a", tar_of({"README": b"Some notes\n", "e.txt": b"1 1 1\n1 3 2\n2 2 3\n"}))
    np.testing.assert_array_equal(dense("a", format="triplets"), A)


def test_the_first_of_hypres_parts_does_not_pass_for_the_whole():
    parts = b"0 1\n0 1.0\n1 2.0\n", b"2 3\n2 3.0\n3 4.0\n"
    assert dense(write("b.00000.xz", lzma.compress(parts[0]))).tolist() == [[1], [2]]
    write("b.00001.xz", lzma.compress(parts[1]))
    write("a", tar_of({f"b.0000{i}.gz": gzip.compress(part) for i, part in enumerate(parts)}))
    for path in "a", "b.00000.xz", "b.00001.xz":
        assert "several parts" in refusal(path)[1]
