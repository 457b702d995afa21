"""The files of every released format version still open, whole, with what golden.py put in them."""

import ctypes as c
import gzip
import hashlib
import io
import json
import os
import re
from pathlib import Path

import csp_codecs
import golden
import msgpack
import numpy as np
import pytest
import read_csp
from support import call, chunks_of, host_arrays, load_matrix, made_by, read_with

import csparse
from csparse import _c
from csparse._c import Dense, Type
from csparse._options import read_options
from csparse._places import place_of

TREE = Path(__file__).parents[2]
ROOT = TREE / "tests" / "golden"
PRESENT = ROOT / str(read_csp.MAGIC[-1])
FILES = [
    pytest.param(sums.parent / name, digest, id=f"{sums.parent.name}/{name}")
    for sums in sorted(ROOT.glob("*/SHA256SUMS"))
    for digest, name in map(str.split, sums.read_text().splitlines())
]


def bytes_of(path):
    if path.suffix == ".msgpack":
        return msgpack.unpackb(path.read_bytes())["A"]
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def records_of(message):
    objects = msgpack.Unpacker(io.BytesIO(message))
    return [item[3] for item in objects if isinstance(item, list) and len(item) == 4]


def present_messages():
    return [bytes_of(path) for path in PRESENT.iterdir() if path.name in golden.CONTENTS]


def found_in(pattern, *globs):
    paths = [path for glob in globs for path in TREE.glob(glob)]
    return {found for path in paths for found in re.findall(pattern, path.read_text(), re.M)}


def assert_arrays(found, expected):
    for one, other in zip(found, expected, strict=True):
        assert (one is None) == (other is None)
        assert one is None or (one.dtype, one.tobytes()) == (other.dtype, other.tobytes())


def check_dense(path, entry, place):
    memory = _c.Owned("dense_free", Dense)
    read_with("load_dense", memory.out, os.fsencode(path), name=entry.name, device=place)
    view = memory.held
    assert (view.rows, view.cols, view.type) == (*entry.values.shape, Type[entry.type.upper()])
    assert view.order == (entry.layout == "csr")
    # A matrix of one row carries the elements to the host, from either place.
    expected = entry.values.ravel("K")
    holder = golden.Entry("", "matrix", entry.type, np.zeros_like(expected), "csr", (1, 1))
    holder.offsets, holder.indices = np.array([0, expected.size]), np.zeros(expected.size, "i8")
    matrix = golden.make_matrix(holder).to(place)
    call("set_values_async", matrix, c.c_void_p(view.data), place_of(place))
    assert_arrays(host_arrays(matrix)[2:], [expected])


def check_matrix(path, entry, place):
    matrix = load_matrix(path, device=place, name=entry.name if entry.kind == "matrix" else None)
    if entry.kind == "values":
        csparse.load_values(matrix, path, entry.name)
    assert (matrix.shape, matrix.layout) == (entry.shape, entry.layout)
    assert matrix._handle.info.value_type == Type[entry.type.upper()]
    assert (matrix.kind, matrix.fill, matrix.unit_diagonal, matrix.base) == entry.settings
    assert_arrays(host_arrays(matrix), (entry.offsets, entry.indices, entry.values))


@pytest.mark.parametrize(("source", "digest"), FILES)
def test_it_is_unchanged_and_opens_whole(source, digest, place, command, tmp_path):
    assert hashlib.sha256(source.read_bytes()).hexdigest() == digest
    path = tmp_path / "a.csp"
    path.write_bytes(bytes_of(source))
    csparse.verify(path)
    expected = list(golden.CONTENTS[source.name]())
    listed = json.loads(command("info", path, "--json", "--brief").stdout)["entries"]
    labels = [(entry["name"], entry["entry"], entry["metadata"]) for entry in listed]
    assert labels == [(entry.name, entry.kind, entry.metadata) for entry in expected]
    for entry in expected:
        (check_dense if entry.kind == "dense" else check_matrix)(path, entry, place)


def test_a_packed_value_unpacks(place):
    class Object(c.Structure):  # msgpack-c's, as a bin
        _fields_ = (("type", c.c_uint64), ("size", c.c_uint32), ("bytes", c.c_char_p))

    name = "value-none.msgpack"
    data, entry = bytes_of(ROOT / "1" / name), next(golden.CONTENTS[name]())
    value, options = Object(8, len(data), data), read_options({})
    options.place = place_of(place)
    matrix = made_by("msgpack_unpack", c.byref(value), c.byref(options))
    assert_arrays(host_arrays(matrix), (entry.offsets, entry.indices, entry.values))


def assert_example_reads(message, expected):
    for found, entry in zip(read_csp.read_entries(io.BytesIO(message)), expected, strict=True):
        assert (found.name, found.kind, found.metadata) == (entry.name, entry.kind, entry.metadata)
        values = found.data
        if entry.kind == "matrix":
            assert_arrays((values.offsets, values.indices), (entry.offsets, entry.indices))
            values = values.values
        if entry.type == "bf16":
            values = (values.view("u4") >> 16).astype(entry.values.dtype)
        assert_arrays([values], [entry.values])


@pytest.mark.parametrize("name", golden.CONTENTS)
def test_a_file_of_the_present_version_follows_the_spec(name):
    if name == golden.NEEDS_GPU and not (PRESENT / name).exists():
        pytest.skip("golden.py has yet to write it, which needs a GPU")
    assert f"  {name}\n" in (PRESENT / "SHA256SUMS").read_text()
    message = bytes_of(PRESENT / name)
    assert_example_reads(message, golden.CONTENTS[name]())
    if name == golden.NEEDS_GPU:  # the host's encoder makes longer chunks of complex values
        counts = {chunk[1] for record in records_of(message) for chunk in record.get("chunks", [])}
        assert 32768 in counts


@pytest.mark.parametrize("how", ["grown", "merged", "empty", "names", *golden.CRASHES])
def test_it_can_be_appended_to(how, command, tmp_path):
    name, path = f"{how}-none.csp.gz", tmp_path / "a.csp"
    path.write_bytes(bytes_of(PRESENT / name))
    command("bundle", path, f"new={PRESENT / 'ranks-fast.csp'}", "--append")
    added = next(golden.CONTENTS["ranks-fast.csp"]())
    added.name = "new"
    assert_example_reads(path.read_bytes(), [*golden.CONTENTS[name](), added])


def test_the_files_use_every_codec_with_each_of_its_stages():
    used = {}
    for message in present_messages():
        for _, codec, stored in chunks_of(message):
            inflated = csp_codecs.inflate(stored) if codec.startswith("zstd") else stored
            used[codec] = used.get(codec, 0) | (0 if codec == "raw" else inflated[0])
    expected = {"raw": 0, **csp_codecs.KNOWN_FLAGS}
    for codec in "packed2", "zstd2":  # no encoder joins these two with a later stage
        expected[codec] &= ~(csp_codecs.DELTA | csp_codecs.VERBATIM)
    assert used == expected
    assert used.keys() == found_in(r'\[CODEC_\w+\] = "(.+?)"', "serialize/csp/records/*.c")
    for flag in found_in(r"^\| (\d+) \|", "docs/codecs.md"):
        assert any(flags & int(flag) for flags in used.values()), flag


def test_the_files_use_every_form_of_row(monkeypatch):
    used, decode_rows = set(), csp_codecs.rows

    def note_rows(data, flags, count, word):
        if flags & csp_codecs.ROWS:
            ahead = csp_codecs.Cursor(data.data[data.position + word.itemsize :])
            last, rows, _ = ahead.number(1), ahead.number(4), ahead.number(4)
            kinds = np.minimum(ahead.stream(rows, flags), 2).tolist()
            used.update((word.itemsize, last, kind) for kind in kinds)
        return decode_rows(data, flags, count, word)

    monkeypatch.setattr(csp_codecs, "rows", note_rows)
    for name in "second-fast.csp", "second-small.csp":
        used.clear()
        read_csp.read_entries(io.BytesIO(bytes_of(PRESENT / name)))
        assert used == {(size, end, kind) for size in (4, 8) for end in (0, 1) for kind in range(3)}


def test_the_files_have_every_kind_of_record_and_every_feature():
    records = [record for message in present_messages() for record in records_of(message)]
    kinds = {record["is"] for record in records}
    assert kinds == found_in(r'(?:`is` \| `|`is` is `|"is": )"(.+?)"', "docs/format.md")
    assert kinds >= found_in(r'\[RECORD_\w+\] = "(.+?)"', "serialize/csp/records/*.c")
    features = {feature for record in records for feature in record.get("requires", [])}
    features.add("hand-over")  # which is never stored
    assert features == found_in(r'_FEATURE "(.+?)"', "serialize/csp/records/*.h")
