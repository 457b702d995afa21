"""`csparse bundle`, the other commands on what it makes, and the index of names."""

import ctypes
import io
import os
import struct

import msgpack
import numpy as np
import pytest
import read_csp
import scipy.io
import scipy.sparse
import xxhash
from commands import EXAMPLE, read, text_of, write
from support import assert_same_bits, call, example_to_scipy, write_options, writing

import csparse
from csparse import _c
from csparse._c import Dense, Type

pytestmark = pytest.mark.usefixtures("empty_folder")

xxh = xxhash.xxh3_64_intdigest

MATRIX = scipy.sparse.random_array((6, 6), density=0.5, format="csr", rng=1)
RIGHT = np.array([[1.5, 0], [-0.0, 2], [3, 4], [5, 6], [0, 0], [np.pi, 1e-300]])


@pytest.fixture
def bundle(command):
    scipy.io.mmwrite("A.mtx", MATRIX)
    scipy.io.mmwrite("b.mtx", RIGHT)
    scipy.io.mmwrite("c.mtx", RIGHT + np.eye(6, 2, -3))

    def make(*words, **options):
        return command("bundle", *words, "--no-fsync", **options)

    make("p.csp", "A=A.mtx", "b=b.mtx")
    return make


def entries_of(name):
    return read_csp.read_entries(io.BytesIO(read(name)))


def test_matrices_stay_sparse_and_arrays_become_dense(bundle):
    scipy.sparse.save_npz("M=1.npz", MATRIX.tocsc())
    words = "K=A.mtx", "--meta=unit=a=b", "rhs=-", "M=M=1.npz", "--meta", "empty="
    bundle("all.csp", *words, input=read("b.mtx"))
    entries = entries_of("all.csp")
    labels = [("matrix", "K"), ("dense", "rhs"), ("matrix", "M")]
    assert [(entry.kind, entry.name) for entry in entries] == labels
    assert all(entry.metadata == {"unit": "a=b", "empty": ""} for entry in entries)
    assert_same_bits(example_to_scipy(entries[0].data), MATRIX)
    assert_same_bits(example_to_scipy(entries[2].data), MATRIX.tocsc())
    assert np.ascontiguousarray(entries[1].data).tobytes() == RIGHT.tobytes()


def test_an_entry_of_a_bundle_keeps_its_kind_and_metadata(bundle):
    bundle("one.csp", "x=b.mtx", "--meta=a=1", "--meta=b=2")
    bundle("p.csp", "y=one.csp", "b=p.csp", "--meta=b=3")
    found = [(entry.kind, entry.name, entry.metadata) for entry in entries_of("p.csp")]
    assert found == [("dense", "y", {"a": "1", "b": "3"}), ("dense", "b", {"b": "3"})]


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("p.csp", 2, "NAME=FILE"),
        ("p.csp A.mtx", 2, "'A.mtx' is not NAME=FILE"),
        ("p.csp =A.mtx", 2, "is not NAME=FILE"),
        ("p.csp A=A.mtx --meta=unit", 2, "is not KEY=VALUE"),
        ("p.csp A=A.mtx --meta=a=1 --meta=a=2", 2, "repeats"),
        ("p.csp A=A.mtx A=b.mtx", 2, 'named "A" already'),
        ("p.csp A=A.mtx b=absent", 2, "absent"),
        ("p.csp A=A.mtx b=bad.mtx", 1, "bad.mtx: line 5"),
        ("p.csp c=p.csp", 2, "no entry is named 'c'"),
        ("p.csp A=- b=-", 2, "standard input"),
        ("A.mtx b=b.mtx", 2, "only .csp"),
        ("A=p.csp b=b.mtx", 2, "OUT comes first"),
    ],
)
def test_a_refused_bundle_changes_nothing(bundle, line, status, words):
    write("bad.mtx", text_of(EXAMPLE)[:-2])
    before = {name: read(name) for name in os.listdir()}
    assert words in bundle(*line.split(), status=status).stderr.decode()
    assert {name: read(name) for name in os.listdir()} == before


def test_the_only_sparse_matrix_needs_no_name(bundle, command):
    bundle("q.csp", "b=b.mtx", "A=A.mtx", "c=c.mtx")
    left = b"'A', and left 2 other entries: 'b', 'c'"
    done = command("convert", "-", "-", "--format=mtx", input=read("q.csp"))
    assert_same_bits(scipy.io.mmread(io.BytesIO(done.stdout), spmatrix=False).tocsr(), MATRIX)
    drawn = command("spy", "q.csp")
    assert (left in done.stderr, left in drawn.stderr) == (True, True)
    assert drawn.stdout == command("spy", "A.mtx").stdout
    assert command("spy", "q.csp", "--name=A").stderr == b""
    for words in ("A=A.mtx", "B=A.mtx"), ("b=b.mtx", "c=c.mtx"):
        bundle("q.csp", *words)
        for line in ("spy", "q.csp"), ("convert", "q.csp", "out.npz"):
            assert b"--name" in command(*line, status=2).stderr


def test_diff_compares_every_entry_by_name(bundle, command):
    bundle("q.csp", "b=b.mtx", "A=A.mtx", "--compress=none")
    assert command("diff", "p.csp", "-", input=read("q.csp")).stdout == b""
    bundle("q.csp", "b=c.mtx", "A=A.mtx", "\x1b=b.mtx")
    assert command("diff", "p.csp", "q.csp", status=1).stdout.decode().splitlines() == [
        r"'\x1b': only in q.csp",
        "'b': (3, 0): 5 != 6",
        "'b': (4, 1): 0 != 1",
        "'b': 2 entries differ (rows and columns count from 0)",
    ]
    command("diff", "p.csp", "q.csp", "--name=A")
    bundle("q.csp", "A=A.mtx")
    assert command("diff", "p.csp", "q.csp", status=1).stdout == b"'b': only in p.csp\n"
    assert b"left 1 other entry: 'b'" in command("diff", "p.csp", "A.mtx").stderr
    command("diff", "b.mtx", "p.csp", status=1)


def find_all(path, names):
    """What each named vector of one i64 holds, through one reader."""
    reader, entry, number = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_int64()
    view = Dense(ctypes.addressof(number), 1, 1, 1, Type.I64)
    call("reader_open", ctypes.byref(reader), _c.invoke("path", path), None)
    try:
        for name in names:
            call("reader_find", ctypes.byref(entry), reader, name.encode())
            call("reader_load_dense_into", view, reader, None, None)
            yield number.value
    finally:
        _c.invoke("reader_destroy", reader)


def write_numbers(count):
    with writing("n.csp", no_fsync=True) as file:
        for number in map(ctypes.c_int64, range(count)):
            view = Dense(ctypes.addressof(number), 1, 1, 1, Type.I64)
            call("writer_add_dense", file, view, write_options(name=f"n{number.value}"))
    unpacker, records, position = msgpack.Unpacker(io.BytesIO(read("n.csp"))), [], 0
    for item in unpacker:
        if isinstance(item, list) and len(item) == 4:
            records.append((position, item[3]))
        position = unpacker.tell()
    return records


@pytest.mark.parametrize("count", [63, 64, 500])
def test_the_index_of_names_is_the_documented_one(count):
    records = write_numbers(count)
    rows = sorted((xxh(each["name"].encode()), at) for at, each in records if "name" in each)
    table = b"".join(struct.pack("<QQ", *row) for row in rows)
    index = {"is": "name-index", "optional": True, "table": table}
    assert (records[-2][1] == index) == (count >= 64)
    assert len(entries_of("n.csp")) == count
    order = np.random.default_rng(0).permutation(count).tolist()
    assert list(find_all(b"n.csp", [f"n{number}" for number in order])) == order
    with pytest.raises(csparse.Error, match="no entry is named"):
        list(find_all(b"n.csp", ["n"]))


def test_finding_a_name_reads_no_other_head():
    write_numbers(100)
    write("n.csp", read("n.csp").replace(b"\xa3n50", b"\xa3N50"))
    assert list(find_all(b"n.csp", ["n99", "n0"])) == [99, 0]
    with pytest.raises(csparse.Error, match="checksum"):
        list(find_all(b"n.csp", ["n50"]))


def record(fields):
    body = msgpack.packb(fields)
    size = len(body)
    prefix = struct.pack(
        ">BBIBIBBQ", 0x94, 0xCE, size, 0xCE, ~size & 0xFFFFFFFF, 0xC4, 8, xxh(body)
    )
    return prefix + body, xxh(body)


def test_an_index_that_lies_under_good_checksums_is_refused(command):
    *_, (start, index), (end, directory) = write_numbers(64)
    rows = np.frombuffer(index["table"], "<u8").reshape(-1, 2).copy()
    rows[:, 1] = np.roll(rows[:, 1], 1)
    forged, digest = record({**index, "table": rows.tobytes()})
    table = directory["table"][:-24] + struct.pack("<QQII", start, digest, 0, 5)
    closing, digest = record({**directory, "table": table})
    body = read("n.csp")[:start] + forged + closing
    trailer = struct.pack(">BBQBQBBQ", 0x93, 0xCF, len(body) + 29, 0xCF, end, 0xC4, 8, digest)
    write("n.csp", body + trailer)
    assert b"index of names" in command("verify", "n.csp", status=1).stderr
    with pytest.raises(csparse.Error, match="index of names"):
        list(find_all(b"n.csp", ["n7"]))
