"""The Python package's calls on files, bytes and sockets."""

import io
import os
import socket
import ssl
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import read_csp
import scipy.io
import scipy.sparse
from support import assert_same_bits, example_to_scipy, random_matrix

import csparse

pytestmark = pytest.mark.usefixtures("empty_folder")

A = random_matrix((40, 30), 200)
CLEAN = scipy.sparse.csr_array(np.arange(12.0).reshape(3, 4))
ARRAYS = {
    "vector": np.arange(5.0),
    "column": np.arange(3, dtype="i2").reshape(3, 1),
    "row": np.arange(3, dtype="u8").reshape(1, 3),
    "by rows": np.arange(6, dtype="c8").reshape(2, 3),
    "by columns": np.asfortranarray(np.arange(6, dtype="f2").reshape(2, 3)),
    "gaps": np.arange(48.0).reshape(6, 8)[::-2, 1::3],
    "repeated": np.broadcast_to(np.arange(3) > 0, (4, 3)),
    "unaligned": np.frombuffer(b"\0" + np.arange(4.0).tobytes(), offset=1),
    "empty": np.zeros(0),
    "no rows": np.zeros((0, 3)),
    "naïve": np.array([-0.0, np.nan]),
}


def assert_problem(found):
    assert list(found) == ["A", *ARRAYS]
    assert_same_bits(found["A"].to_scipy(), A)
    for name, array in ARRAYS.items():
        assert (found[name].shape, found[name].dtype) == (array.shape, array.dtype), name
        assert found[name].tobytes() == array.tobytes(), name
        assert found[name].flags.writeable


@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize("dtype", ["?", "i1", "u4", "i8", "f4", "f8", "c16"])
def test_a_matrix_is_saved_bit_for_bit(layout, dtype):
    matrix = random_matrix((40, 30), 200, dtype, layout)
    csparse.save("a.csp", matrix)
    with open("a.csp", "rb") as file:
        assert_same_bits(example_to_scipy(read_csp.read(file)), matrix)
    assert_same_bits(csparse.load("a.csp").to_scipy(), matrix)


def test_a_dict_comes_back_as_a_dict():
    csparse.save("a.csp", {"A": A, **ARRAYS})
    assert_problem(csparse.load_all("a.csp"))
    assert_problem({name: csparse.load("a.csp", name) for name in ("A", *ARRAYS)})
    assert_problem(csparse.loads(csparse.dumps({"A": A, **ARRAYS})))
    assert list(csparse.loads(csparse.dumps({"A": A}))) == ["A"]
    assert csparse.loads(csparse.dumps({})) == {}
    assert_same_bits(csparse.loads(bytearray(csparse.dumps(A))).to_scipy(), A)


def test_the_other_byte_order_keeps_its_numbers():
    assert csparse.loads(csparse.dumps(np.arange(3, dtype=">f8"))).tolist() == [0, 1, 2]


def test_without_a_name_a_matrix_comes_before_an_array():
    csparse.save("a.csp", {"b": [1, 2], "A": A})
    assert csparse.load("a.csp").shape == A.shape
    csparse.save("a.csp", {"b": [1, 2], "c": [3]})
    assert csparse.load("a.csp").tolist() == [1, 2]


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("a.mtx", scipy.io.mmread),
        ("a.mtx.gz", scipy.io.mmread),
        ("a.npz", scipy.sparse.load_npz),
        ("a.mat", lambda path: scipy.io.loadmat(path)["A"]),
        ("a.npy", np.load),
        ("a.csv", None),
        ("a.h5", None),
        ("a.rb", None),
    ],
)
def test_the_extension_picks_the_format(name, read):
    csparse.save(name, {"A": CLEAN})
    with open(name, "rb") as file:
        assert b"csp" not in file.read(16)
    found = csparse.load(name)
    for each in [found if name == "a.npy" else found.to_scipy()] + ([read(name)] if read else []):
        np.testing.assert_array_equal(scipy.sparse.csr_array(each).toarray(), CLEAN.toarray())


def test_a_dense_file_of_another_tool_is_an_array():
    np.save("a.npy", np.arange(3))
    scipy.io.mmwrite("a.mtx", np.eye(2, 3))
    assert csparse.load("a.npy").tolist() == [0, 1, 2]
    np.testing.assert_array_equal(csparse.load("a.mtx"), np.eye(2, 3))


def test_entries_describes_a_file():
    csparse.save("a.csp", {"A": A, "b": np.ones(3, "f4")}, metadata={"step": "7", "empty": ""})
    labels = {"step": "7", "empty": ""}
    assert csparse.entries("a.csp") == [
        csparse.Entry("A", "matrix", (40, 30), 200, np.dtype("f8"), labels),
        csparse.Entry("b", "dense", (3,), 3, np.dtype("f4"), labels),
    ]


def test_ranges_and_conversions():
    dense = CLEAN.toarray()
    csparse.save("a.csp", {"A": CLEAN, "D": dense, "b": dense[0]})
    for ranges, part in [
        ({"rows": (1, 3)}, dense[1:3]),
        ({"rows": slice(-2, None)}, dense[1:]),
        ({"cols": range(2, 3)}, dense[:, 2:3]),
        ({"rows": (0, 2), "cols": (1, 4)}, dense[:2, 1:]),
    ]:
        np.testing.assert_array_equal(csparse.load("a.csp", **ranges).to_scipy().toarray(), part)
        np.testing.assert_array_equal(csparse.load("a.csp", "D", **ranges), part, strict=True)
    assert csparse.load("a.csp", "b", rows=(1, 3), dtype="f4").tolist() == [1, 2]
    found = csparse.load("a.csp", dtype=np.int8, index_dtype="i8", layout="csc", base=1)
    assert repr(found) == (
        "<csparse.Matrix 3x4 csc, 11 entries, int8, int64 indices, base 1, on cpu>"
    )


def test_a_mapped_matrix_has_the_pages_of_its_file():
    matrix = random_matrix((9000, 9000), 3_000_000, "u1").astype("f8")
    csparse.save("a.csp", matrix, compression="none", no_fsync=True)
    csparse.save("unsorted.csp", matrix[:9, ::-1], compression="none")
    assert csparse.load("unsorted.csp", mmap=True).to_scipy().max() == matrix[:9].max()
    found = csparse.load("a.csp", mmap=True).to_scipy()
    with open("/proc/self/maps") as maps:
        assert os.path.abspath("a.csp") in maps.read()
    assert_same_bits(found, matrix)
    found.data[:] = 0
    with pytest.raises(ValueError, match="read-only"):
        found.indices[0] = 1
    csparse.verify("a.csp")


@pytest.mark.parametrize("background", [False, True])
def test_steps_are_appended(background):
    matrix, x, pending = A.copy(), np.zeros(4), []
    for step in range(6):
        matrix.data[:] = x[:] = step
        data = {f"A{step}": matrix, f"x{step}": x} if step % 3 else {f"A{step}": matrix}
        pending.append(csparse.save("a.csp", data, append=True, background=background))
    assert [each.result() if background else each for each in pending] == [None] * 6
    found = csparse.load_all("a.csp")
    assert len(found) == 10
    for name, each in found.items():
        assert set(each.to_scipy().data if name[0] == "A" else each) == {int(name[1])}


def test_a_background_save_has_the_pattern_of_its_moment():
    matrix = random_matrix((2000, 900), 2_000_000)
    ours, original = csparse.loads(csparse.dumps(matrix)), matrix.copy()
    first = csparse.save("a.csp", ours, background=True)
    ours.to_scipy().sort_indices()
    second = csparse.save("b.csp", ours, background=True)
    first.result(), second.result()
    matrix.sort_indices()
    assert_same_bits(csparse.load("a.csp").to_scipy(), original)
    assert_same_bits(csparse.load("b.csp").to_scipy(), matrix)


def test_a_background_failure_is_raised_and_logged(caplog):
    with pytest.raises(csparse.Error, match="No space left"):
        csparse.save("/dev/full", A, background=True).result()
    assert "a background save failed: /dev/full" in caplog.text


def test_another_format_takes_one_matrix_in_the_background():
    csparse.save("a.mtx", {"A": CLEAN}, background=True).result()
    np.testing.assert_array_equal(csparse.load("a.mtx").to_scipy().toarray(), CLEAN.toarray())
    with pytest.raises(csparse.Error, match="only one sparse matrix"):
        csparse.save("a.npy", [1], background=True)


@pytest.mark.parametrize("background", [False, True])
def test_threads_take_turns_at_a_file(background):
    def append(step):
        return csparse.save("a.csp", {f"{step}": [step]}, True, background=background)

    with ThreadPoolExecutor(4) as pool:
        assert not any(each and each.result() for each in list(pool.map(append, range(24))))
    assert sorted(each[0] for each in csparse.load_all("a.csp").values()) == list(range(24))


def test_ctrl_c_as_a_background_save_starts_leaves_the_file_free(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(threading.Thread, "start", interrupt)
        csparse.save("a.csp", {"a": [1]}, True, background=True)
    csparse.save("a.csp", {"b": [2]}, True)
    assert list(csparse.load_all("a.csp")) == ["a", "b"]


def test_values_alone_update_a_matrix():
    csparse.save("a.csp", A)
    csparse.save("a.csp", {"step": A.copy()._with_data(np.arange(200.0))}, True, values_only=True)
    matrix = csparse.load("a.csp")
    csparse.load_values(matrix, "a.csp")
    assert matrix.arrays()[2].tolist() == list(range(200))
    with pytest.raises(csparse.Error, match="use load_values"):
        csparse.load("a.csp", "step")
    with pytest.warns(csparse.InputWarning, match="left out"):
        assert list(csparse.load_all("a.csp")) == ["matrix"]


def test_messages_follow_one_another_on_a_socket():
    big = random_matrix((2000, 900), 500_000)
    left, right = socket.socketpair()
    with left, right, ThreadPoolExecutor() as pool:
        sent = pool.submit(lambda: [csparse.send(left, x) for x in (big, {"A": A, **ARRAYS})])
        assert_same_bits(csparse.recv(right).to_scipy(), big)
        assert_problem(csparse.recv(right.fileno()))
        sent.result()
        right.settimeout(0.01)
        with pytest.raises(TimeoutError):
            csparse.recv(right)
        left.close()
        with pytest.raises(EOFError):
            csparse.recv(right)


def test_a_socket_whose_bytes_are_not_its_own_is_refused():
    context = ssl.create_default_context()
    with context.wrap_socket(socket.socket(), server_hostname="localhost") as encrypted:
        for channel in encrypted, io.BytesIO():
            with pytest.raises(TypeError, match="buffers or transforms"):
                csparse.send(channel, A)


def load_from_pipe(name):
    read_end, write_end = os.pipe()
    with open(name, "rb") as file, open(write_end, "wb") as pipe:
        pipe.write(file.read())
    with open(read_end, "rb"):
        return csparse.load(f"/dev/fd/{read_end}")


@pytest.mark.parametrize("name", ["a.csp", "a.mtx", "a.mat"])
def test_a_pipe_is_loaded_by_its_path(name):
    csparse.save(name, CLEAN if name == "a.mtx" else {"b": [1.0, 2], "A": CLEAN})
    np.testing.assert_array_equal(load_from_pipe(name).to_scipy().toarray(), CLEAN.toarray())
    csparse.save(name, [1.0, 2])
    assert load_from_pipe(name).tolist() == [1, 2]


def test_the_error_of_an_unreadable_main_entry_is_kept():
    np.savez("a.npz", indices=[0], values=[1], shape=[1, 1])
    with pytest.raises(csparse.Error, match="pieces of a sparse matrix"):
        csparse.load("a.npz")


def test_errors_have_the_message_of_the_library_and_a_built_in_class():
    csparse.save("a.csp", A)
    with open("a.csp", "rb") as whole, open("cut.csp", "wb") as cut:
        cut.write(whole.read()[:-9])
    for attempt, built_in, status, words in [
        (lambda: csparse.load("no.csp"), FileNotFoundError, "IO_ERROR", "^no.csp: cannot open"),
        (lambda: csparse.save("no/a.csp", A), FileNotFoundError, "IO_ERROR", "^no/a.csp: "),
        (lambda: csparse.load("a.csp", "B"), KeyError, "NOT_FOUND", '^a.csp: .*"B"'),
        (lambda: csparse.load("a.csp", rows=(1, 99)), ValueError, "BAD_ARGUMENT", "99"),
        (lambda: csparse.load("a.csp", rows=[0, 2]), TypeError, "BAD_ARGUMENT", "first, end"),
        (lambda: csparse.load("a.csp", max_bytes=9), Exception, "OVER_LIMIT", "max_bytes"),
        (lambda: csparse.verify("cut.csp"), Exception, "TRUNCATED", "^cut.csp: "),
        (lambda: csparse.load("cut.csp"), Exception, "TRUNCATED", "^cut.csp: "),
        (lambda: csparse.load("a.csp", device=99), Exception, "NO_GPU", "."),
        (lambda: csparse.load("a.csp", colour=1), TypeError, "BAD_ARGUMENT", "no option 'colour'"),
    ]:
        with pytest.raises(csparse.Error, match=words) as caught:
            attempt()
        assert isinstance(caught.value, built_in)
        assert caught.value.status == status


def test_a_doubt_of_the_library_is_a_warning_at_the_line_of_the_caller():
    with open("a.txt", "w") as file:
        file.write("1 2 5\n")
    with pytest.warns(csparse.InputWarning, match="input_base") as caught:
        assert csparse.load("a.txt", format="triplets").nnz == 1
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert csparse.load("a.txt", format="triplets", input_base=1).shape == (1, 2)
