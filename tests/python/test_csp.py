""".csp files against SciPy, Python's msgpack and the example reader."""

import io
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import msgpack
import numpy as np
import pytest
import read_csp
import scipy.io
import scipy.sparse
from support import (
    QUICK,
    as_stored,
    assert_same_bits,
    copy_of,
    data_files,
    example_to_scipy,
    host_arrays,
    random_matrix,
    set_descriptor,
)

import csparse

SCIPY_TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"]


def read_by_example(path):
    with open(path, "rb") as file:
        return read_csp.read(file)


@pytest.mark.parametrize("path", data_files("real"))
def test_a_real_matrix_saved_by_another_process_is_what_scipy_reads(path, place, command, tmp_path):
    saved = tmp_path / "a.csp"
    command("convert", path, saved)
    loaded = csparse.load(saved, device=place)
    left, right = socket.socketpair()
    with ThreadPoolExecutor() as pool, left, right:
        sending = pool.submit(csparse.send, left, loaded, timeout_ms=60000)
        received = as_stored(csparse.recv(right, device=place, timeout_ms=60000))
        sending.result()

    assert_same_bits(example_to_scipy(read_by_example(saved)), received)
    expected = scipy.sparse.csr_array(scipy.io.mmread(path))
    expected.sum_duplicates()
    received.sum_duplicates()
    # The sign of a mirrored zero is nobody's promise, so these compare as numbers.
    assert received.shape == expected.shape
    for array in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(received, array), getattr(expected, array))


@pytest.mark.parametrize("dtype", SCIPY_TYPES)
def test_the_example_reader_agrees_with_scipy(dtype, tmp_path):
    for layout, index_type, base in [("csr", "i4", 0), ("csc", "i8", 1)]:
        for shape, nnz in [((0, 3), 0), ((5, 7), 20), ((70000, 300), 60000 if QUICK else 600000)]:
            expected = random_matrix(shape, nnz, dtype, layout, index_type)
            csparse.save(
                tmp_path / "a.csp",
                copy_of(expected, base=base),
                no_fsync=True,
                compression="fast" if base else "none",
            )
            assert_same_bits(example_to_scipy(read_by_example(tmp_path / "a.csp")), expected)


def test_the_example_reader_gives_the_settings_and_stops_at_the_end_of_a_message():
    matrix = copy_of(random_matrix((4, 4), 6), base=1)
    first = csparse.dumps(matrix)
    set_descriptor(matrix, "hermitian", "upper", unit=True)
    stream = io.BytesIO(first + csparse.dumps(matrix) + b"rest")
    for expected in [("general", "lower", "non-unit", 1), ("hermitian", "upper", "unit", 1)]:
        found = read_csp.read(stream)
        assert (found.kind, found.fill, found.diagonal, found.base) == expected
    assert stream.read() == b"rest"


def test_the_example_reader_runs_as_a_program(tmp_path):
    csparse.save(tmp_path / "a.csp", random_matrix((5, 7), 20))
    line = [sys.executable, read_csp.__file__, tmp_path / "a.csp"]
    assert "5 x 7" in subprocess.run(line, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("nnz", [14_000_000, 2**29 + 1])
def test_an_array_too_long_for_one_bin_round_trips_and_msgpack_walks_it(nnz, tmp_path):
    """Python's msgpack refuses a bin over 100 MiB, and MessagePack has none of 4 GiB."""
    if nnz > 2**29 and os.environ.get("CSPARSE_TEST_LARGE") != "1":
        pytest.skip("needs CSPARSE_TEST_LARGE=1, and 7 GB of memory and of disk")
    arrays = (np.zeros(nnz), np.zeros(nnz, "i4"), np.array([0, nnz], "i4"))
    arrays[0][[0, nnz // 2, -1]] = 1, 2, 3
    path = tmp_path / "a.csp"
    csparse.save(
        path, scipy.sparse.csr_array(arrays, shape=(1, 1)), no_fsync=True, compression="none"
    )
    with open(path, "rb") as file:
        objects = msgpack.Unpacker(file)
        assert sum(len(item) for item in objects if isinstance(item, bytes)) >= 12 * nnz
        assert objects.tell() == path.stat().st_size
    loaded = csparse.load(path)
    path.unlink()
    assert np.array_equal(loaded.arrays()[2], arrays[0])


def test_the_example_reader_works_without_xxhash(monkeypatch):
    monkeypatch.setattr(read_csp, "HAS_XXHASH", False)
    monkeypatch.delattr(read_csp, "xxhash")
    expected = random_matrix((5, 7), 20)
    message = csparse.dumps(expected)
    assert_same_bits(example_to_scipy(read_csp.read(io.BytesIO(message))), expected)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_load_rounds_as_numpy_does(dtype, place):
    matrix = random_matrix((50, 50), 200000)
    random = np.random.default_rng(1)
    matrix.data = random.uniform(-1, 1, matrix.nnz) * 2.0 ** random.integers(-160, 16, matrix.nnz)
    message = csparse.dumps(matrix)
    values = host_arrays(csparse.loads(message, place, dtype=dtype))[2]
    assert values.tobytes() == matrix.data.astype(dtype).tobytes()


def test_the_example_reader_knows_the_types_that_scipy_lacks():
    matrix = scipy.sparse.csr_array([[1.5, 0, -2], [0, 3, 0]])
    message = csparse.dumps(matrix)
    for dtype, expected in [
        ("float16", [1.5, -2, 3]),
        ("bfloat16", [1.5, -2, 3]),
        ("pattern", None),
    ]:
        cast = csparse.dumps(csparse.loads(message, dtype=dtype))
        np.testing.assert_array_equal(read_csp.read(io.BytesIO(cast)).values, expected)


def test_the_example_reader_refuses_every_bit_flip_and_truncation():
    message = csparse.dumps(random_matrix((3, 3), 4))
    for bit in range(8 * len(message)):
        damaged = bytearray(message)
        damaged[bit // 8] ^= 1 << bit % 8
        for data in (damaged, message[: bit // 8]):
            with pytest.raises(ValueError, match=r"bad \.csp message"):
                read_csp.read(io.BytesIO(data))
