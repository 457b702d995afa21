"""The Python package agrees with the headers, heeds signals, and survives any argument."""

import ctypes as c
import enum
import inspect
import os
import re
import signal
import socket
import subprocess
import threading
import warnings
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from support import random_matrix

import csparse
from csparse import _c, _options

pytestmark = pytest.mark.usefixtures("empty_folder")

ROOT = Path(__file__).parents[2]
PREFIXES = {"Op": "OP_", "Base": "BASE_", "Compression": "COMPRESS_", "EntryKind": "ENTRY_"}


def facts_of_the_binding():
    yield f"CSPARSE_TRAIT_NAMES == {_c.TRAIT_NAMES}"
    for _, kind in inspect.getmembers(_c, inspect.isclass):
        name = kind.__name__
        if issubclass(kind, enum.IntEnum):
            for member in kind:
                yield f"CSPARSE_{PREFIXES.get(name, '')}{member.name} == {member.value}"
        elif issubclass(kind, c.Structure):
            struct = "csparse" + re.sub("[A-Z]", lambda found: f"_{found[0].lower()}", name)
            yield f"sizeof({struct}) == {c.sizeof(kind)}"
            for field, _ in kind._fields_:
                yield f"offsetof({struct}, {field}) == {getattr(kind, field).offset}"
                yield f"sizeof((({struct} *)0)->{field}) == {getattr(kind, field).size}"


def test_structs_and_numbers_are_those_of_the_headers():
    lines = [f'_Static_assert({fact}, "");\n' for fact in facts_of_the_binding()]
    assert len(lines) > 300
    Path("a.c").write_text("#include <csparse/csparse.h>\n" + "".join(lines))
    subprocess.run(["cc", "-fsyntax-only", f"-I{ROOT / 'include'}", "a.c"], check=True)
    assert _c.invoke("type_size", max(_c.Type) + 1) == 0


def test_every_option_is_in_the_manual():
    page = (ROOT / "docs" / "python.md").read_text()
    for name in *csparse.__all__, *_options.ReadOptions.__annotations__:
        assert re.search(rf"`(csparse\.)?{name}\b", page), name
    assert all(f"`{name}`" in page for name in _options.WriteOptions.__annotations__)


def test_the_snippets_of_the_manual_run():
    names = {"A": scipy.sparse.eye_array(3, format="csr"), "b": np.ones(3)}
    for page in "README.md", "docs/python.md":
        for code in re.findall(r"(?s)```python\n(.*?)```", (ROOT / page).read_text()):
            exec(code, names)
    assert [entry.name for entry in csparse.entries("run.csp")] == ["b/0", "b/1", "b/2"]


def test_only_numpy_is_imported(child_python):
    script = "import csparse, sys; print(*{'scipy', 'torch', 'cupy'} & sys.modules.keys())"
    assert subprocess.check_output([child_python, "-c", script]).strip() == b""


def interrupt_when(condition):
    """From another thread, which can run only if the call has released the GIL."""

    def watch():
        while not condition():
            pass
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=watch, daemon=True).start()


def bytes_written():
    return int(re.search(r"wchar: (\d+)", Path("/proc/self/io").read_text())[1])


@pytest.mark.parametrize("append", [False, True])
def test_ctrl_c_stops_a_save_and_leaves_the_old_file(append):
    csparse.save("a.csp", {"old": [1]}, append)
    old, matrix = Path("a.csp").read_bytes(), random_matrix((9000, 90_000), 8_000_000)
    start = bytes_written()
    with pytest.raises(KeyboardInterrupt):
        interrupt_when(lambda: bytes_written() > start + 100_000)
        csparse.save("a.csp", dict.fromkeys("ABCD", matrix), append, compression="small")
    assert (os.listdir(), Path("a.csp").read_bytes()) == (["a.csp"], old)


def test_ctrl_c_stops_a_send_that_nobody_reads():
    left, right = socket.socketpair()
    with left, right, pytest.raises(KeyboardInterrupt):
        interrupt_when(lambda: right.recv(1))
        csparse.send(left, np.ones(4_000_000))


def test_a_signal_handler_may_save_and_raise_during_a_call():
    def handler(*_):
        csparse.save("last.csp", random_matrix((2000, 900), 500_000))
        raise SystemExit(3)

    left, right = socket.socketpair()
    before = signal.signal(signal.SIGINT, handler)
    try:
        with left, right, pytest.raises(SystemExit, match="3"):
            half = csparse.dumps(np.ones(4_000_000))[:16_000_000]
            interrupt_when(lambda: left.sendall(half) is None)
            csparse.recv(right)
    finally:
        signal.signal(signal.SIGINT, before)
    csparse.verify("last.csp")


def test_exit_waits_for_a_background_save(child_python):
    script = "import csparse; csparse.save('a.csp', [1.5] * 1000000, background=True)"
    subprocess.run([child_python, "-c", script], check=True)
    assert csparse.load("a.csp").sum() == 1_500_000


def spoiled(**changes):
    matrix = scipy.sparse.csr_array(np.eye(3))
    vars(matrix).update(changes)
    return matrix


def odd_arguments():
    return [
        *(None, True, -1, 2**31 + 5, 2**64 + 1, 1.5, "", "a\0b", "\ud800", b"\xff", object()),
        *([], {}, [[1], [1, 2]], np.zeros(3, "M8[s]")),
        *((2**40, 2**62), (3, 1), (0, "1"), {1: [1]}, {"": [1]}, {"a": {"b": [1]}}),
        *(np.zeros(()), np.zeros((2, 2, 2)), np.zeros(3, "g"), np.zeros(3, "O")),
        *(np.ma.zeros(3), np.array([0, 2**40, 1, 3]), np.zeros(3), memoryview(bytes(64))[::2]),
        spoiled(indptr=np.array([0, 1], "i4")),
        spoiled(indptr=np.array([0, 1, 2, 2**30], "i4")),
        spoiled(indices=np.array([0, -5, 2**30], "i4")),
        spoiled(indices=np.array([0.5, 1, 2])),
        spoiled(indices=None),
        spoiled(data=np.ones(1)),
        spoiled(_shape=(2**40, 3)),
        csparse.Matrix.__new__(csparse.Matrix),
    ]  # fmt: skip


def test_no_argument_crashes_the_interpreter():
    """Each argument of each call takes each odd value in turn."""
    matrix, message = csparse.Matrix(np.eye(3)), csparse.dumps(np.ones(3))
    csparse.save("in.csp", {"A": matrix, "b": np.ones(3)})
    csparse.save("values.csp", matrix, values_only=True)
    reading = dict.fromkeys(_options.ReadOptions.__annotations__)
    writing = dict.fromkeys(_options.WriteOptions.__annotations__)
    loading = {"path": "in.csp", "device": None, "rows": None, "cols": None, "mmap": False}
    arrays = dict(zip(["offsets", "indices", "values"], matrix.arrays(), strict=True))
    settings = {"layout": "csr", "base": 0, "kind": "general", "unit_diagonal": False}
    saving = {"path": "out.csp", "data": matrix, "append": False, "no_fsync": True}
    calls = [
        (csparse.load, {**loading, **reading, "name": "A"}),
        (csparse.load, {**loading, **reading, "name": "b"}),
        (csparse.load_all, {"path": "in.csp", "device": None}),
        (csparse.load_values, {"matrix": matrix, "path": "values.csp", "name": None}),
        (csparse.loads, {"data": message, "device": None}),
        (csparse.entries, {"path": "in.csp"}),
        (csparse.verify, {"path": "in.csp"}),
        (csparse.save, saving),
        (lambda **given: csparse.save(**given, background=True).result(), saving),
        (csparse.dumps, {"data": matrix, **writing}),
        (csparse.Matrix, {"other": matrix}),
        (csparse.Matrix.from_arrays, {**arrays, "shape": (3, 3), **settings}),
        (matrix.to, {"device": None}),
        (matrix.__matmul__, {"other": np.ones(3)}),
        (matrix.__rmatmul__, {"other": np.ones(3)}),
        (csparse.Matrix(matrix).__setstate__, {"state": (csparse.dumps(matrix), None)}),
    ]
    refused = 0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for function, usual in calls:
            function(**usual)
            for name in usual:
                for value in odd_arguments():
                    try:
                        function(**{**usual, name: value})
                    except (csparse.Error, AttributeError, LookupError, TypeError, ValueError):
                        refused += 1
    assert refused > 3000
    np.testing.assert_array_equal(matrix.to_scipy().toarray(), np.eye(3))


@pytest.mark.parametrize("channel", [None, -1, 2**32 + 1, 2**20, "1", 1.0])
def test_a_wrong_file_descriptor_is_refused(channel):
    for attempt in lambda: csparse.recv(channel), lambda: csparse.send(channel, [1]):
        with pytest.raises(csparse.Error, match="descriptor"):
            attempt()
