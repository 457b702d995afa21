"""Each limit admits what meets it and refuses what passes it, quickly and by name."""

import gzip
import io
import os
import resource
import struct
import zipfile

import msgpack
import numpy as np
import pytest
import scipy.sparse
import xxhash
from support import build_folder, load_matrix

import csparse

A = scipy.sparse.csr_array(np.array([[1.0, 0, 2], [0, 3, 0]]))
BANNER = b"%%MatrixMarket matrix coordinate real general\n"
MAGIC = b"\x92\xa7csparse\x01"
ENDINGS = ["csp", "mtx", "mtx.gz", "npz", "petsc"]
MIB = 1 << 20


def check_edge(path, limit, least):
    for read in load_matrix, csparse.load, csparse.verify:
        read(path, **{limit: least})
        with pytest.raises(csparse.Error, match=rf"limit of {least - 1}\b.*\({limit}\)") as caught:
            read(path, **{limit: least - 1})
        assert caught.value.status == "OVER_LIMIT"


def saved(tmp_path, ending):
    path = tmp_path / f"a.{ending}"
    csparse.save(path, A, no_fsync=True)
    return path


@pytest.mark.parametrize("ending", ENDINGS)
def test_dimensions_and_decoded_bytes(tmp_path, ending):
    path = saved(tmp_path, ending)
    check_edge(path, "max_dimension", 3)
    size = A.indptr.nbytes + A.indices.nbytes + A.data.nbytes
    csparse.load(path, max_bytes=size)
    with pytest.raises(csparse.Error, match="max_bytes"):
        csparse.load(path, max_bytes=size - 1)


def test_a_range_of_another_format_is_bounded_as_a_whole(command, tmp_path):
    options = ["--rows", "0:0", "--limits", "max_bytes=40"]
    command("convert", saved(tmp_path, "csp"), "-", *options)
    assert (
        b"max_bytes" in command("convert", saved(tmp_path, "mtx"), "-", *options, status=1).stderr
    )


def test_records(tmp_path):
    path = saved(tmp_path, "csp")
    objects = msgpack.Unpacker(io.BytesIO(path.read_bytes()))
    lengths = [each[0] for each in objects if isinstance(each, list) and len(each) == 4]
    check_edge(path, "max_record_bytes", max(lengths))
    check_edge(path, "max_nesting", 3)  # a segment's map, its chunks, and one chunk


def test_inflated_bytes(tmp_path):
    path = saved(tmp_path, "mtx.gz")
    check_edge(path, "max_inflated_bytes", len(gzip.decompress(path.read_bytes())))
    path = saved(tmp_path, "npz")
    sizes = [member.file_size for member in zipfile.ZipFile(path).infolist()]
    check_edge(path, "max_inflated_bytes", max(sizes))


@pytest.mark.parametrize("length", [100, 5000, MIB // 4, MIB])
@pytest.mark.parametrize("before", [0, 50_000])
def test_lines_wherever_they_fall(tmp_path, length, before):
    path = tmp_path / "a.mtx"
    line = b"1 1 6".ljust(length - 1) + b"\n"
    path.write_bytes(BANNER + b"1 1 %d\n" % (before + 2) + b"1 1 0\n" * before + line + b"1 1 1\n")
    check_edge(path, "max_line_bytes", length)
    assert csparse.load(path, max_line_bytes=length).to_scipy()[0, 0] == 7
    with pytest.raises(csparse.Error, match=f"line {before + 3}:"):
        csparse.load(path, max_line_bytes=length - 1)


def record(fields):
    packed = msgpack.packb(fields)
    prefix = struct.pack(">BBIBI", 0x94, 0xCE, len(packed), 0xCE, len(packed) ^ 0xFFFFFFFF)
    return prefix + b"\xc4\x08" + xxhash.xxh3_64_digest(packed) + packed


def empty_entry():
    head = record({"is": "dense", "layout": "row-major", "shape": [0, 0], "values": "f64"})
    digest = xxhash.xxh3_64_digest(head[13:21][::-1])
    return head + record({"is": "end", "nnz": 0, "digest": digest})


def huge_csp():
    """Small as it is stored, but not as CSR."""
    return csparse.dumps(scipy.sparse.csc_array((2**50, 1)))


def nested(levels):
    return [nested(levels - 1)] if levels else 0


def bomb(start, filler):
    """16 GiB of text in a few MB."""
    return gzip.compress(start) + gzip.compress(filler * (16 * MIB // len(filler))) * 1024


def huge_npz():
    file = io.BytesIO()
    scipy.sparse.save_npz(file, scipy.sparse.coo_array((2**50, 1)))
    return file.getvalue()


HOSTILE = {
    "csp shape": (huge_csp, "max_bytes", None),
    "mtx shape": (lambda: BANNER + b"%d 1 0\n" % 2**50, "max_bytes", None),
    "npz shape": (huge_npz, "max_bytes", None),
    "mtx entries": (lambda: bomb(BANNER + b"1 1 %d\n" % 2**50, b"1 1 1\n"), "max_bytes", 10**7),
    "record": (
        lambda: MAGIC + b"\x94\xce\xff\xff\xff\xff\xce\0\0\0\0\xc4\x08" + bytes(8),
        "max_record_bytes",
        None,
    ),
    "nesting": (lambda: MAGIC + record({"is": nested(500)}), "max_nesting", None),
    "entries": (lambda: MAGIC + empty_entry() * 2000, "max_entries", 1999),
    "line": (lambda: bomb(BANNER, b"%"), "max_line_bytes", None),
    "comments": (lambda: bomb(BANNER, b"%\n"), "max_inflated_bytes", 10**7),
}


@pytest.mark.parametrize("case", HOSTILE)
def test_a_refusal_needs_little_memory_and_time(command, tmp_path, case):
    make, limit, value = HOSTILE[case]
    path = tmp_path / "hostile"
    path.write_bytes(make())
    sanitized = b"__asan_init" in (build_folder() / "libcsparse.so.0").read_bytes()

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        if not sanitized:  # AddressSanitizer reserves terabytes
            resource.setrlimit(resource.RLIMIT_DATA, (256 * MIB, 256 * MIB))

    options = ["--layout", "csr", "--limits", f"max_dimension=0,{limit}={value or 0}"]
    done = command(
        "convert",
        path,
        "-",
        *options,
        status=1,
        preexec_fn=cap,
        env=os.environ | {"CSPARSE_THREADS": "2"},
    )
    assert f"({limit})".encode() in done.stderr


@pytest.mark.parametrize("text", ["", "bytes=1", "max_bytes", "max_bytes=-1", "max_bytes=1,"])
def test_malformed_limits_are_wrong_usage(command, text):
    assert b"such as max_bytes=" in command("verify", "a", f"--limits={text}", status=2).stderr


@pytest.mark.parametrize("ending", ["csp", "mtx"])
@pytest.mark.parametrize("name", ["info", "spy"])
def test_max_bytes_holds_for_a_pattern(command, tmp_path, name, ending):
    path = tmp_path / f"a.{ending}"
    csparse.save(path, scipy.sparse.eye_array(100, format="csr"), no_fsync=True)
    command(name, path, "--limits=max_bytes=2004")
    assert b"(max_bytes)" in command(name, path, "--limits=max_bytes=803", status=1).stderr


@pytest.mark.parametrize(
    ("start", "filler", "limit", "words"),
    [
        (BANNER, b"%\n", 1000, b"(4 times max_bytes"),
        (b"BZh91AY&SY", b"\n", 0, b"bzip2"),
        (b"", b"\0", 0, b"line 1"),
    ],
    ids=["comments", "bzip2", "zeros"],
)
def test_the_command_stops_copying_a_pipe(command, start, filler, limit, words):
    def cap():  # the copy is a file in memory
        resource.setrlimit(resource.RLIMIT_FSIZE, (2 * MIB, 2 * MIB))

    line, data = ("info", "-", f"--limits=max_bytes={limit}"), start + filler * 3 * MIB
    assert words in command(*line, input=data, preexec_fn=cap, status=1).stderr


@pytest.mark.parametrize("form", ["csp", "mtx.gz", "npz", "petsc"])
def test_the_command_copies_all_of_a_long_pipe(command, tmp_path, form):
    matrix = scipy.sparse.random_array((500, 500), density=0.7, format="csr", rng=1)
    csparse.save(tmp_path / f"a.{form}", matrix, no_fsync=True)
    data = (tmp_path / f"a.{form}").read_bytes()
    assert len(data) > 1.1 * MIB
    assert b"500 x 500, 175000 entries" in command("spy", "-", input=data).stdout
