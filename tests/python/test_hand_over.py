"""The hand-over example, and a receiver that follows docs/format.md with Python's own libraries."""

import fcntl
import io
import mmap
import os
import socket
import subprocess

import msgpack
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support import build_folder, call, copy_of

MATRIX = scipy.sparse.csr_array(np.triu(np.arange(1.0, 60001).reshape(300, 200)))


def test_the_example_reaches_three_workers(tmp_path, place):
    program = build_folder() / "csparse_hand_over"
    if not program.exists():
        pytest.skip("the examples are not built; configure with -DCSPARSE_EXAMPLES=ON")
    scipy.io.mmwrite(tmp_path / "a.mtx", MATRIX)
    line = [program, tmp_path / "a.mtx", "host" if place is None else "gpu"]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [f"took over 300 x 200 with {MATRIX.nnz} entries"] * 3


def test_the_message_and_memory_are_as_specified():
    matrix = copy_of(MATRIX)
    ours, theirs = socket.socketpair()
    with ours, theirs:
        call("hand_over", matrix, ours.fileno(), None)
        message, (fd,), _, _ = socket.recv_fds(theirs, 4096, 2)
    _, head, end, _, trailer = msgpack.Unpacker(io.BytesIO(message))
    assert (head[3]["requires"], end[3]["is"], trailer[0]) == (["hand-over"], "end", len(message))
    assert head[3]["memory"] == {"place": "host", "bytes": os.fstat(fd).st_size}
    assert fcntl.fcntl(fd, fcntl.F_GET_SEALS) & fcntl.F_SEAL_WRITE
    expected = b""
    for array in (MATRIX.indptr, MATRIX.indices, MATRIX.data):
        expected += bytes(-len(expected) % 65536) + array.tobytes()
    with mmap.mmap(fd, 0, access=mmap.ACCESS_COPY) as memory:
        assert memory[:] == expected
    os.close(fd)
