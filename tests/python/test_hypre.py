"""hypre's IJ text, judged against NumPy and the rules of hypre's own reader."""

import os
import subprocess
from collections import Counter

import numpy as np
import pytest
import scipy.sparse
from support import assert_same_bits, data_files, load_dense, random_matrix

import csparse

HYPRE = {"format": "hypre"}


@pytest.fixture
def parts(tmp_path):
    def write(*texts):
        paths = [tmp_path / f"A.{number:05}" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            if text is not None:
                path.write_text(text.replace("|", "\n") + "\n")
        return paths

    return write


def as_hypre_reads(paths):
    """An entry in a part's own rows is set, and any other is added."""
    own, added, ranges = {}, Counter(), []
    for path in paths:
        first, *lines = map(str.split, path.read_text().splitlines())
        ranges.append(list(map(int, first)))
        for *place, value in lines:
            key = tuple(map(int, place))
            if ranges[-1][0] <= key[0] <= ranges[-1][1]:
                own[key] = float(value)
            else:
                added[key] += float(value)
    added.update(own)
    base = np.array(ranges[0][::2])
    indices = (np.array(list(added)) - base).T
    shape = tuple(ranges[-1][1::2] - base + 1)
    return scipy.sparse.coo_array((list(added.values()), indices), shape).toarray()


@pytest.mark.parametrize("path", data_files("hypre"))
def test_any_public_part_gives_the_whole(path):
    expected = as_hypre_reads(sorted(path.parent.glob(path.stem + ".0*")))
    found = load_dense(path)
    np.testing.assert_array_equal(found, expected.reshape(len(expected), -1))


@pytest.mark.parametrize(
    "texts",
    [
        ("1 1 1 1|1 1 5|1 1 6|2 1 1|2 1 1", "2 1 2 1", "2 2 2 3|2 1 7|1 1 1|2 3 8|2 1 9"),
        ("0 0 0 99|" + "|".join(f"0 {j % 70} {j}" for j in range(99, 0, -1)), "1 1 0 99|1 1 2"),
        ("0 1|0 1.5|1 2.5|0 3.5|2 1.0", "2 1", "2 2|2 4.0"),
    ],
)
def test_own_rows_are_set_and_others_added(parts, texts):
    paths = parts(*texts)
    expected = as_hypre_reads(paths)
    for path in paths:
        np.testing.assert_array_equal(load_dense(path).reshape(expected.shape), expected)


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (("0 0|0 1.0", None, "2 2|2 1.0"), r"\.00001 is missing"),
        (("0 0|0 1.0", "2 2|2 1.0"), r"\.00001: line 1: .*a gap"),
        (("0 1 0 1|0 0 1", "1 2 2 2|2 2 1"), r"\.00001: line 1: .*overlaps"),
        (("0 0 0 0|0 0 1", "1 1|1 1.0"), r"\.00001: line 1: it is of a vector"),
        (("0 0 0 0|0 0 1", "1 1 1 1|1 2 1"), r"\.00001: line 2: the column index is 2.*missing"),
        (("1 1 1 1|1 1 1|0 1 1",), r"\.00000: line 3: the row index is 0"),
    ],
)
def test_a_fault_names_its_part(parts, texts, words):
    with pytest.raises(csparse.Error, match=words):
        csparse.load(parts(*texts)[0])


def test_a_part_that_is_a_fifo_is_not_waited_for(parts):
    first, second = parts("0 0|0 1.0", None)
    os.mkfifo(second)
    with pytest.raises(csparse.Error, match="not a regular file"):
        csparse.load(first)


@pytest.mark.parametrize("number", [0, 1])
def test_a_part_from_a_pipe_is_not_taken_for_the_whole(parts, number):
    path = parts("0 1 0 1|0 0 1|1 2 1", "2 2 2 2|2 2 1")[number]
    with (
        subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat,
        pytest.raises(csparse.Error, match="give the path"),
    ):
        csparse.load(f"/dev/fd/{cat.stdout.fileno()}")


@pytest.mark.parametrize(
    "lines",
    ["0 1|0 2|1 2", "1 0", "1 1 1|2 2 2", "1 2 1 5|1 3 1 6", "3 3 9 9|1 1 2.5", "2 3|1.5|2.5"],
)
def test_other_text_is_not_taken_for_a_part(tmp_path, lines):
    (tmp_path / "a").write_text(lines.replace("|", "\n"))
    with pytest.raises(csparse.Error, match="--from triplets"):
        csparse.load(tmp_path / "a")


def test_a_matrix_is_written_with_its_duplicates_added_up(tmp_path):
    matrix = random_matrix((40, 30), 900, layout="csc")
    matrix.data = np.arange(900.0)
    csparse.save(tmp_path / "A.00000", matrix, no_fsync=True, **HYPRE)
    np.testing.assert_array_equal(as_hypre_reads([tmp_path / "A.00000"]), matrix.toarray())


@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_what_is_written_is_known_by_its_content(tmp_path, dtype):
    vector = np.array([1, -0.0, 1e30, 2.5]).astype(dtype)
    csparse.save(tmp_path / "b", vector, no_fsync=True, **HYPRE)
    assert load_dense(tmp_path / "b").tobytes() == vector.tobytes()
    for matrix in map(scipy.sparse.csr_array, (np.diag(vector), np.zeros((2, 3)))):
        csparse.save(tmp_path / "A", matrix, no_fsync=True, **HYPRE)
        assert_same_bits(csparse.load(tmp_path / "A").to_scipy(), matrix)
    with pytest.raises(csparse.Error, match="must be a vector"):
        csparse.save(tmp_path / "b", np.ones((2, 2)), **HYPRE)
