"""The command on files of other formats that hold several entries."""

import io
import json

import h5py
import numpy as np
import PetscBinaryIO
import pytest
import scipy.io
import scipy.sparse
from commands import EXAMPLE, read, write
from support import kinds_in, load_dense, load_matrix, names_in

import csparse

pytestmark = pytest.mark.usefixtures("empty_folder")

A = np.array([[1.0, 0, 2], [0, 3, 0]])
B = np.array([[1.5], [0.0]])


@pytest.fixture
def problem(empty_folder):
    """The vector comes first, so that the main matrix is not simply the first entry."""
    named = {"b": B, "K": scipy.sparse.csc_array(A), "title": "a beam"}
    scipy.io.savemat("p.mat", named)
    csparse.save("p.csp", {"b": B, "K": named["K"]}, no_fsync=True)


def petsc_objects(path):
    return PetscBinaryIO.PetscBinaryIO("double", "32bit", False).readBinaryFile(
        path, "scipy.sparse"
    )


@pytest.mark.parametrize("source", ["p.mat", "p.csp"])
def test_a_whole_system_goes_into_every_format_that_holds_one(problem, command, source):
    for name in "mat", "binsparse", "rb", "petsc":
        command("convert", source, f"o.{name}", "--format", name)
        kinds = kinds_in(f"o.{name}")
        vector, matrix = sorted(kinds, key=kinds.get)
        np.testing.assert_array_equal(csparse.load(f"o.{name}").to_scipy().toarray(), A)
        np.testing.assert_array_equal(load_dense(f"o.{name}", name=vector), B)
        assert (kinds[matrix], kinds[vector]) == ("matrix", "dense")
        command("diff", source, f"o.{name}")
    np.testing.assert_array_equal(scipy.io.loadmat("o.mat")["b"], B)
    with h5py.File("o.binsparse") as file:
        assert sorted(file) == ["K", "b"]
    matrix, vector = petsc_objects("o.petsc")
    assert (matrix.toarray().tolist(), list(vector)) == (A.tolist(), [1.5, 0])


@pytest.mark.parametrize("name", ["mtx", "npz", "hypre", "triplets", "npy"])
def test_a_format_of_one_entry_takes_the_main_one_and_names_the_rest(problem, command, name):
    said = command("convert", "p.mat", "o", "--format", name).stderr
    assert b"'title'" in said and b"left 1 other entry: 'b'" in said
    found = load_matrix("o", format=name).to_scipy()
    np.testing.assert_array_equal(found.toarray(), A)
    command("convert", "p.mat", "o", "--format", name, "--name=b")
    np.testing.assert_array_equal(load_dense("o", format=name), B)


def test_what_is_no_right_hand_side_is_left_out_of_rutherford_boeing(command):
    scipy.io.savemat("p.mat", {"K": scipy.sparse.csc_array(A), "id": np.ones((7, 1))})
    assert b"'id'" in command("convert", "p.mat", "o.rb", "--format=rb").stderr
    np.testing.assert_array_equal(scipy.io.hb_read("o.rb").toarray(), A)


def test_an_array_alone_stays_dense_on_request(problem, command):
    text = command("convert", "p.csp", "-", "--name=b", "--format=mtx", "--dense").stdout
    assert b" array " in text
    np.testing.assert_array_equal(scipy.io.mmread(io.BytesIO(text)), B)
    assert b" coordinate " in command("convert", "p.csp", "-", "--name=b", "--format=mtx").stdout
    for options, kind in ((), "matrix"), (["--dense"], "dense"):
        command("convert", write("b.mtx", text), "b.csp", *options)
        assert kinds_in("b.csp")[""] == kind

    assert b"--dense" in command("convert", "p.csp", "b.petsc", "--name=b").stderr
    assert petsc_objects("b.petsc")[0].shape == (2, 1)
    for line in ("p.csp", "--name=b", "--dense"), ("p.mat", "--name=b"):
        command("convert", line[0], "b.petsc", *line[1:])
        assert list(petsc_objects("b.petsc")[0]) == [1.5, 0]
    command("convert", "b.petsc", "wide.petsc", "--index-width=64")
    assert np.frombuffer(read("wide.petsc"), ">i8", 2).tolist() == [1211214, 2]


def test_the_other_commands_see_the_entries(problem, command):
    listed = json.loads(command("info", "p.mat", "--json").stdout)
    assert listed["format"] == "mat"
    assert [(e["name"], e["entry"]) for e in listed["entries"]] == [("b", "dense"), ("K", "matrix")]
    assert b"2 x 3, 3 entries" in command("spy", "p.mat").stdout
    assert b"2 x 1, 1 entry" in command("spy", "p.mat", "--name=b").stdout
    command("verify", "p.mat")
    assert b"'K'" in command("convert", "p.mat", "o.csp", "--name=x", status=2).stderr
    command("bundle", "o.csp", "A=p.mat", "b=p.mat")
    assert kinds_in("o.csp") == {"A": "matrix", "b": "dense"}
    scipy.io.savemat("q.mat", {"K": scipy.sparse.csc_array(A), "b": 2 * B})
    assert b"'b': (0, 0): 1.5 != 3" in command("diff", "p.mat", "q.mat", status=1).stdout
    command("diff", "p.mat", write("a.mtx", EXAMPLE))


def test_entries_that_are_held_together_count_against_max_bytes(command):
    csparse.save("p.csp", {name: np.ones(100) for name in "abc"}, no_fsync=True)
    line = "convert", "p.csp", "o.petsc", "--limits=max_bytes=1000"
    assert b"max_bytes" in command(*line, status=1).stderr
    write("a.mtx", "real general | 1000 1000 0")
    line = "convert", "a.mtx", "o.npy", "--format=npy", "--limits=max_bytes=100000"
    assert b"max_bytes" in command(*line, status=1).stderr


@pytest.mark.parametrize(
    ("name", "words"),
    [("o.mat", "--format mat"), ("o.h5", "--format binsparse"), ("o.h5ad", "--format")],
)
def test_another_tools_extension_gives_csp_and_a_warning(command, name, words):
    assert words.encode() in command("convert", write("a.mtx", EXAMPLE), name).stderr
    assert json.loads(command("info", name, "--json").stdout)["format"] == "csp"
    assert command("convert", "a.mtx", name, "--format=csp").stderr == b""
    assert command("convert", "a.mtx", "o.bin").stderr == b""


def test_abbreviations_keep_their_meaning(command):
    write("a.mtx", EXAMPLE)
    assert command("convert", "--f", "mtx", "a.mtx", "--in=64", "-", "--fr", "mtx").stdout
    command("diff", "a.mtx", "--sh", "1", "a.mtx")
    command("spy", "a.mtx", "--s=5")
    for wrong in "3", "3x", "0x2", "3x-1":
        assert b"ROWSxCOLS" in command("info", "a.mtx", "--shape", wrong, status=2).stderr


@pytest.mark.parametrize("target", ["o.csp", "o.petsc"])
def test_a_vector_that_does_not_convert_does_not_stop_a_petsc_matrix(problem, command, target):
    command("convert", "p.mat", "p.petsc")
    assert b"'Vec_0' is left out" in command("convert", "p.petsc", target, "--type=i32").stderr
    np.testing.assert_array_equal(csparse.load(target).to_scipy().toarray(), A)
    assert b"'b'" in command("convert", "p.mat", target, "--type=i32", status=1).stderr


def test_the_main_matrix_stays_the_main_one_in_binsparse(command):
    scipy.io.savemat("p.mat", {"K": scipy.sparse.csc_array(A), "B": scipy.sparse.csc_array(B)})
    command("convert", "p.mat", "o.h5", "--format=binsparse")
    assert names_in("o.h5") == ["K", "B"]
