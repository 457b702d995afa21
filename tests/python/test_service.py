"""The solver service of docs/examples, judged against SciPy, and a matrix inside MessagePack."""

import ctypes
import io
import socket
import subprocess

import msgpack
import numpy as np
import pytest
import read_csp
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from commands import read
from support import assert_same_bits, build_folder, call, example_to_scipy, write_options, writing

import csparse
from csparse._c import Dense, Type

pytestmark = pytest.mark.usefixtures("empty_folder")


def banded(size, diagonal):
    return scipy.sparse.diags_array(
        [-1.0, diagonal, -1.0], offsets=[-1, 0, 1], shape=(size, size), format="csr"
    )


@pytest.fixture
def connect(empty_folder):
    program = build_folder() / "csparse_solver_service"
    if not program.exists():
        pytest.skip("the examples are not built; configure with -DCSPARSE_EXAMPLES=ON")
    clients = []

    def new_client():
        clients.append(socket.socket(socket.AF_UNIX))
        clients[-1].settimeout(60)
        clients[-1].connect("socket")
        return clients[-1]

    with subprocess.Popen([program, "socket"], stdout=subprocess.PIPE) as service:
        try:
            assert service.stdout.readline() == b"listening\n"
            yield new_client
            assert service.poll() is None
        finally:
            service.kill()
            for client in clients:
                client.close()


def request(matrix, b, values_only=0):
    with writing("request.csp", no_fsync=True) as file:
        label = write_options(name="A", values_only=values_only)
        call("writer_add", file, csparse.Matrix(matrix), label)
        view = Dense(b.ctypes.data, len(b), 1, len(b), Type.F64)
        label = write_options(name="b", metadata={"tolerance": "1e-12"})
        call("writer_add_dense", file, view, label)
    return read("request.csp")


def reply_to(client, message=b""):
    client.sendall(message)
    with client.makefile("rb") as stream:
        (entry,) = read_csp.read_entries(stream)
    return entry.data.ravel() if entry.name == "x" else entry.metadata["message"]


def assert_solves(x, matrix, b):
    np.testing.assert_allclose(x, scipy.sparse.linalg.spsolve(matrix, b), atol=1e-9)


def test_each_client_keeps_its_own_pattern(connect):
    clients = {size: connect() for size in (30, 47)}
    for step in range(3):
        for size, client in clients.items():
            matrix, b = banded(size, 3.0 + step), np.arange(size) - float(step)
            assert_solves(reply_to(client, request(matrix, b, step > 0)), matrix, b)
    assert "another pattern" in reply_to(clients[30], request(matrix, b, 1))
    assert "positive definite" in reply_to(clients[47], request(-matrix, b, 1))
    assert_solves(reply_to(clients[47], request(matrix, b, 1)), matrix, b)


def test_the_service_refuses_what_it_cannot_solve_and_makes_room(connect):
    idle, client, matrix = [connect() for _ in range(256)], connect(), banded(3, 4.0)
    assert idle[0].recv(1) == b""
    assert "needs a matrix" in reply_to(client, request(matrix, np.ones(3), 1))
    assert "of its size" in reply_to(client, request(matrix, np.zeros(4)))
    assert "finite" in reply_to(client, request(matrix, np.array([1, np.inf, 1])))
    for scale in 1e-200, 1e200:
        x = reply_to(client, request(matrix, np.full(3, scale)))
        assert_solves(x / scale, matrix, np.ones(3))


def test_clients_that_stall_or_send_rubbish_hold_up_no_other(connect):
    matrix, b = banded(200_000, 9.0), np.ones(200_000)
    message = request(matrix, b)
    sending, receiving, rude, damaged = (connect() for _ in range(4))
    sending.sendall(message[: len(message) // 2])
    receiving.sendall(message)  # the reply is far larger than the socket holds
    assert "magic" in reply_to(rude, b"GET / HTTP")
    assert rude.recv(1) == b""
    small = banded(5, 4.0), np.ones(5)
    assert "checksum" in reply_to(damaged, request(*small).replace(b"\x10\x40", b"\x11\x40"))
    assert_solves(reply_to(damaged, request(*small)), *small)
    assert_solves(reply_to(sending, message[len(message) // 2 :]), matrix, b)
    assert_solves(reply_to(receiving), matrix, b)


@pytest.mark.usefixtures("connect")
def test_the_example_client_sends_a_matrix_and_then_its_values():
    matrix = banded(20, 2.5)
    scipy.io.mmwrite("a.mtx", matrix)
    line = [build_folder() / "csparse_solver_client", "socket", "a.mtx"]
    first, second = np.loadtxt(io.BytesIO(subprocess.check_output(line, timeout=60)))
    assert_solves(first, matrix, np.ones(20))
    assert_solves(second, 2 * matrix, np.ones(20))


def test_python_reads_a_packed_matrix_as_one_value():
    matrix, data = banded(9, 2.0), bytearray(b"\x82" + msgpack.packb("A"))

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
    def append(_, address, size):
        data.extend(ctypes.string_at(address, size))
        return 0

    packer = (ctypes.c_void_p * 2)(None, ctypes.cast(append, ctypes.c_void_p))
    call("msgpack_pack", csparse.Matrix(matrix), packer, None)
    found = msgpack.unpackb(data + msgpack.packb("step") + msgpack.packb(7))
    assert found["step"] == 7
    assert_same_bits(example_to_scipy(read_csp.read(io.BytesIO(found["A"]))), matrix)
