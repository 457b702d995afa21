"""Appendable files, through the command and the example reader."""

import fcntl
import io
import json
import struct
from pathlib import Path

import msgpack
import numpy as np
import pytest
import read_csp
import scipy.io
import scipy.sparse
import xxhash
from support import assert_same_bits, example_to_scipy, load_matrix

import csparse

pytestmark = pytest.mark.usefixtures("empty_folder")

MATRIX = scipy.sparse.random_array((30, 30), density=0.2, format="csr", rng=1)
FILE = Path("all.csp")


@pytest.fixture
def grown(command):
    scipy.io.mmwrite("A.mtx", MATRIX)
    scipy.io.mmwrite("b.mtx", np.arange(30.0).reshape(-1, 1))
    command("bundle", FILE, "A=A.mtx")
    command("bundle", FILE, "b=b.mtx", "--append", "--meta", "step=1")
    command("bundle", FILE, "x=b.mtx", "y=b.mtx", "--append")
    return FILE.read_bytes()


def read(data):
    return read_csp.read_entries(io.BytesIO(data))


def test_bundle_adds_to_a_file_that_msgpack_can_walk(grown):
    entries = read(grown)
    assert [entry.name for entry in entries] == ["A", "b", "x", "y"]
    assert entries[1].metadata == {"step": "1"}
    assert_same_bits(example_to_scipy(entries[0].data), MATRIX)
    items = msgpack.Unpacker(io.BytesIO(grown))
    records = [item[3] for item in items if isinstance(item, list) and len(item) == 4]
    assert records[0] == {"is": "appendable", "requires": ["append"]}
    assert [record["number"] for record in records if record["is"] == "commit"] == [1, 2, 3]


@pytest.mark.parametrize("source", [FILE, "-"])
def test_every_command_reads_it_and_convert_makes_an_ordinary_file(grown, command, source):
    FILE.write_bytes(grown + b"an append that did not finish")
    piped = {"input": FILE.read_bytes()}
    command("verify", source, **piped)
    assert len(json.loads(command("info", source, "--json", **piped).stdout)["entries"]) == 4
    command("spy", source, "--name", "A", **piped)
    command("convert", source, "rows.mtx", "--name", "A", "--rows", "3:9", **piped)
    np.testing.assert_array_equal(scipy.io.mmread("rows.mtx").toarray(), MATRIX[3:9].toarray())
    command("convert", source, "plain.csp", **piped)
    command("diff", source, "plain.csp", **piped)
    plain = Path("plain.csp").read_bytes()
    assert b"appendable" not in plain
    assert [entry.name for entry in read(plain)] == ["A", "b", "x", "y"]


def test_a_bundle_that_fails_adds_nothing(grown, command):
    for last, words in ("x=b.mtx", b"already"), ("z=missing.mtx", b"missing.mtx"):
        assert words in command("bundle", FILE, "new=A.mtx", last, "--append", status=2).stderr
    with FILE.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        done = command("bundle", FILE, "new=A.mtx", "--append", status=2)
        assert b"another writer is appending" in done.stderr
    assert FILE.read_bytes() == grown
    command("bundle", "new.csp", "z=missing.mtx", "--append", status=2)
    assert not Path("new.csp").exists()
    assert b"regular file" in command("bundle", "-", "A=A.mtx", "--append", status=2).stderr


def with_last_commit(data, **changes):
    """Edits the last commit's record, under valid hashes."""
    start, length, position, _ = struct.unpack_from("<4Q", data, 4096)
    record = msgpack.unpackb(data[position + 21 : length])
    body = msgpack.packb({**record, **{key: edit(record[key]) for key, edit in changes.items()}})
    prefix = struct.pack(">2BIBI2B", 0x94, 0xCE, len(body), 0xCE, len(body) ^ 0xFFFFFFFF, 0xC4, 8)
    data = data[:position] + prefix + xxhash.xxh3_64_digest(body) + body
    pointer = struct.pack("<4Q", start, len(data), position, xxhash.xxh3_64_intdigest(body))
    block = (pointer + xxhash.xxh3_64_digest(pointer)[::-1]).ljust(4096, b"\0")
    return data[:4096] + 2 * block + data[3 * 4096 :]


@pytest.mark.parametrize(
    "changes",
    [
        {"number": lambda number: number - 1},
        {"after": lambda position: position + 1},
        {"after": lambda _: 1 << 40},
        {"hash": lambda digest: digest[::-1]},
        {"table": lambda table: table[:-1]},
        {"table": lambda table: table[32:] + table[:32]},
        {"table": lambda table: table[:-1] + bytes([table[-1] ^ 1])},
    ],
)
def test_a_commit_that_breaks_a_rule_is_refused_by_both_readers(grown, changes):
    assert with_last_commit(grown) == grown
    FILE.write_bytes(with_last_commit(grown, **changes))
    with pytest.raises(ValueError, match="commit"):
        read(FILE.read_bytes())
    for call in csparse.verify, lambda path: load_matrix(path, name="y"):
        with pytest.raises(csparse.Error) as caught:
            call(FILE)
        assert caught.value.status == "CORRUPT"


def test_the_example_reader_takes_either_pointer_and_refuses_a_cut(grown):
    for at in 4096, 8192:
        assert len(read(grown[:at] + b"torn" + grown[at + 4 :])) == 4
    with pytest.raises(ValueError, match="ends early"):
        read(grown[:-1])
