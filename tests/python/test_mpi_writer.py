"""The collective writer and the loads that go with it, judged by the example reader and NumPy."""

import fcntl
import shutil
import subprocess
from itertools import pairwise

import numpy as np
import pytest
import read_csp
import scipy.io
import scipy.sparse
from ranks import PATIENCE_SECONDS, JobEnded, Ranks, mpirun
from support import as_stored, assert_same_bits, copy_of, example_to_scipy, random_matrix, writing

import csparse
from csparse._c import Kind

SMALL = random_matrix((400, 300), 5000)
LARGER = random_matrix((140_000, 9000), 700_000)
MODES = pytest.mark.parametrize("background", [0, 1], ids=["at once", "background"])


@pytest.fixture(scope="module")
def ranks(tmp_path_factory):
    started = Ranks(4, tmp_path_factory.mktemp("ranks"), "multiple")
    yield started
    assert started.close() == 0


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.csp"


def blocks(matrix, cuts, base=0):
    return [copy_of(matrix[first:end], base=base) for first, end in pairwise(cuts)]


def as_block(array):
    """The ranks take a dense array as the values of a full matrix."""
    rows, cols = array.shape
    arrays = (array.ravel(), np.tile(np.arange(cols), rows), np.arange(rows + 1) * cols)
    return csparse.Matrix(scipy.sparse.csr_array(arrays, shape=array.shape))


def entries_of(path):
    csparse.verify(path)
    with path.open("rb") as file:
        return {entry.name: entry for entry in read_csp.read_entries(file)}


def add_step(ranks, count, name, **fields):
    cuts = np.linspace(0, 400, count + 1, dtype=int)
    ranks.succeed(count, "add", input=blocks(SMALL, cuts), name=name, **fields)


@MODES
@pytest.mark.parametrize(
    ("cuts", "compression"),
    [([0, 140_000], 0), ([0, 0, 70_001, 70_002, 140_000], 0), ([0, 65_535, 140_000, 140_000], 1)],
)
def test_a_checkpoint_comes_back_on_any_number_of_ranks(
    ranks, path, place, background, cuts, compression
):
    count, gpu = len(cuts) - 1, place is not None
    later = LARGER.copy()
    later.data = later.data[::-1].copy()
    dense = np.random.default_rng(1).random((140_000, 3))
    arrays = {"x": dense[:, :1], "by rows": dense, "by columns": dense}
    how = {"compression": compression, "gpu": gpu}
    ranks.succeed(count, "open", path=path, append=1, background=background, fsync=1)
    ranks.succeed(count, "add", input=blocks(LARGER, cuts, 1), name="A", **how)
    ranks.succeed(1, "add_own", input=csparse.Matrix(SMALL), name="own")
    ranks.succeed(count, "commit")
    ranks.succeed(count, "add", input=blocks(later, cuts), name="A 1", values_only=1, **how)
    for name, array in arrays.items():
        parts = [as_block(array[first:end]) for first, end in pairwise(cuts)]
        ranks.succeed(count, "add_dense", input=parts, name=name, turn=name == "by columns", **how)
    ranks.succeed(count, "commit_async" if background else "commit")
    ranks.succeed(count, "wait")
    ranks.succeed(count, "destroy")

    found = entries_of(path)
    assert list(found) == ["A", "own", "A 1", *arrays]
    assert_same_bits(example_to_scipy(found["A"].data), LARGER)
    assert_same_bits(example_to_scipy(found["own"].data), SMALL)
    assert found["A 1"].pattern == read_csp.pattern_digest(found["A"].data)
    assert found["A 1"].data.tobytes() == later.data.tobytes()
    for name, array in arrays.items():
        np.testing.assert_array_equal(found[name].data, array)

    loaded = ranks.succeed(3, "load", path=path, name="A")
    firsts, parts = [each.first for each in loaded], [each.matrix for each in loaded]
    bounds = list(pairwise([*firsts, 140_000]))
    updated = ranks.succeed(3, "load_values", path=path, name="A 1", input=parts, gpu=gpu)
    for answer, (first, end) in zip(updated, bounds, strict=True):
        assert_same_bits(as_stored(answer.matrix), later[first:end])
    for name, array in arrays.items():
        views = [as_block(0 * array[first:end]) for first, end in bounds]
        filled = ranks.succeed(
            3, "load_dense", path=path, name=name, input=views, first=firsts, gpu=gpu
        )
        whole = np.vstack([as_stored(answer.matrix).toarray() for answer in filled])
        np.testing.assert_array_equal(whole, array)


def test_the_defaults_replace_a_file_and_an_ordinary_one_can_be_appended_to(ranks, path):
    path.write_bytes(b"old")
    ranks.succeed(3, "open", path=path, defaults=1)
    add_step(ranks, 3, None, defaults=1)
    ranks.succeed(3, "add_dense", input=[as_block(np.ones((1, 1)))] * 3, defaults=1)
    assert path.read_bytes() == b"old"
    ranks.succeed(3, "commit")
    ranks.fail("BAD_ARGUMENT", ["committed"], 3, "commit")
    ranks.succeed(3, "destroy")
    view = as_block(np.zeros((1, 1)))
    answers = ranks.succeed(2, "load_dense", path=path, input=[view] * 2, first=[0, 2], defaults=1)
    assert [as_stored(answer.matrix)[0, 0] for answer in answers] == [1, 1]
    for count, name in (2, "second"), (4, "third"):
        cuts = np.linspace(0, 400, count + 1, dtype=int)
        ranks.succeed(count, "save", input=blocks(SMALL, cuts), path=path, name=name, append=1)
        assert_same_bits(example_to_scipy(entries_of(path)[name].data), SMALL)
    assert [each.name for each in path.parent.iterdir()] == [path.name]


@MODES
def test_a_refusal_on_one_rank_leaves_the_writer_usable(ranks, path, background):
    ranks.succeed(2, "open", path=path, append=1, background=background)
    add_step(ranks, 2, "A")
    halves = blocks(SMALL, [0, 200, 400])
    ranks.fail("BAD_ARGUMENT", ["rank 0", "already"], 2, "add", input=halves, name="A")
    ranks.fail("BAD_ARGUMENT", ["rank 1", "NULL"], 2, "add", input=[halves[0], None], name="B")
    wide = [as_block(np.ones((2, 1))), as_block(np.ones((2, 3)))]
    ranks.fail("BAD_ARGUMENT", ["rank 1", "3 columns"], 2, "add_dense", input=wide, name="B")
    if background:
        ranks.fail("BAD_ARGUMENT", ["rank 1", "NULL"], 2, "commit_async", no_handle={1: 1})
    answers = ranks.ask(2, "add_own", input=halves, name="B")
    assert [answer.status for answer in answers] == ["OK", "BAD_ARGUMENT"]
    ranks.succeed(2, "commit")
    add_step(ranks, 2, "not committed")
    ranks.succeed(2, "destroy")
    assert list(entries_of(path)) == ["A", "B"]


@MODES
@pytest.mark.parametrize("fault", ["block", "disk", "own"])
def test_when_one_rank_fails_all_do_and_the_earlier_commits_stay(ranks, path, background, fault):
    ranks.succeed(3, "open", path=path, append=1, background=background)
    add_step(ranks, 3, "kept")
    ranks.succeed(3, "commit")
    before = path.read_bytes()
    thirds = blocks(SMALL, [0, 100, 200, 400])
    limit = {"file_limit": {2: len(before) + 1}} if fault == "disk" else {}
    if fault == "own":
        ranks.ask(1, "add_own", input=thirds[0], name="lost", spoil=1)
    else:
        ranks.ask(3, "add", input=thirds, name="lost", spoil={2: fault == "block"}, **limit)
    status, words = (
        ("IO_ERROR", "too large") if fault == "disk" else ("BAD_ARGUMENT", "out of range")
    )
    culprit = f"rank {0 if fault == 'own' else 2}: "
    for _ in range(2):
        ranks.fail(status, [f"{path}: ", culprit, words], 3, "commit", **limit)
    assert path.read_bytes() == before
    ranks.succeed(3, "destroy")
    ranks.succeed(2, "save", input=blocks(SMALL, [0, 9, 400]), path=path, name="next", append=1)
    assert list(entries_of(path)) == ["kept", "next"]


def test_ranks_refuse_a_file_in_use_and_a_copy_of_it(ranks, path, tmp_path):
    with writing(path, append=1):
        ranks.fail("IO_ERROR", ["another writer"], 2, "open", path=path, append=1)
    copy, before = shutil.copy(path, tmp_path / "copy.csp"), path.read_bytes()
    ranks.fail("BAD_ARGUMENT", ["rank 1", "another file"], 2, "open", path=[path, copy], append=1)
    assert path.read_bytes() == copy.read_bytes() == before


def test_an_update_must_fit_all_the_blocks(ranks, path):
    ranks.succeed(2, "open", path=path)
    add_step(ranks, 2, "update", values_only=1)
    ranks.succeed(2, "commit")
    ranks.succeed(2, "destroy")
    other = SMALL.copy()
    other.indices[-1] = (other.indices[-1] + 1) % 300
    halves = blocks(other, [0, 200, 400])
    ranks.fail("BAD_ARGUMENT", ["another pattern"], 2, "load_values", path=path, input=halves)
    ranks.fail("NOT_FOUND", ['"x"'], 2, "load_values", path=path, input=halves, name="x")
    ranks.succeed(2, "load_values", path=path, input=blocks(SMALL, [0, 0, 400]), defaults=1)


def test_a_triangle_and_its_update_come_back_as_they_were_stored(ranks, path):
    lower = scipy.sparse.tril(SMALL[:300], format="csr")
    later, whole = lower.copy(), {"kind": Kind.SYMMETRIC}
    later.data = later.data[::-1].copy()
    ranks.succeed(2, "open", path=path)
    ranks.succeed(2, "add", input=blocks(lower, [0, 99, 300]), **whole)
    ranks.succeed(2, "add", input=blocks(later, [0, 99, 300]), values_only=1, **whole)
    ranks.succeed(2, "commit")
    ranks.succeed(2, "destroy")
    parts = [each.matrix for each in ranks.succeed(3, "load", path=path, stored_only=1)]
    updated = ranks.succeed(3, "load_values", path=path, input=parts)
    joined = scipy.sparse.vstack([as_stored(each.matrix) for each in updated], format="csr")
    assert_same_bits(joined, later)


@pytest.mark.parametrize("name", ["a.mtx", "a.mtx.gz", "a.npz", "a.petsc"])
def test_a_collective_load_takes_the_other_formats(ranks, tmp_path, name):
    matrix = scipy.sparse.random_array((50, 40), density=0.2, format="csr", rng=1)
    csparse.save(tmp_path / name, matrix)
    for fields in {}, {"first": [0, 7, 7], "end": [7, 7, 50]}:
        answers = ranks.succeed(3, "load", path=tmp_path / name, **fields)
        assert 0 < answers[1].first <= answers[2].first < 50
        joined = scipy.sparse.vstack([as_stored(answer.matrix) for answer in answers])
        np.testing.assert_array_equal(joined.toarray(), matrix.toarray())


def test_a_vector_of_another_format_is_split_too_and_faults_reach_all(ranks, tmp_path):
    path, views = tmp_path / "b.mtx", [as_block(np.zeros((2, 1)))] * 2
    scipy.io.mmwrite(path, np.arange(4.0).reshape(-1, 1))
    answers = ranks.succeed(2, "load_dense", path=path, input=views, first=[0, 2])
    assert [list(answer.matrix.arrays()[2]) for answer in answers] == [[0, 1], [2, 3]]
    past_the_end = {"path": path, "input": views, "first": [0, 3]}
    ranks.fail("BAD_ARGUMENT", ["rank 1", "rows"], 2, "load_dense", **past_the_end)
    ranks.fail("UNSUPPORTED", ["regular"], 2, "load_dense", path="/dev/stdin", input=views)
    path.write_text(path.read_text()[:-4])
    ranks.fail("TRUNCATED", [str(path)], 2, "load", path=path)


def await_lock(path):
    """mpirun can end before a rank that it killed has let go of the file."""
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)


def test_the_background_needs_threads_and_a_rank_that_dies_costs_no_commit(path, tmp_path):
    doomed = Ranks(2, tmp_path)
    doomed.fail("UNSUPPORTED", ["MPI_THREAD_MULTIPLE"], 2, "open", path=path, background=1)
    doomed.succeed(2, "open", path=path, append=1)
    add_step(doomed, 2, "kept")
    doomed.succeed(2, "commit")
    with pytest.raises(JobEnded):
        add_step(doomed, 2, "lost", die={1: 1})
    assert doomed.close() != 0
    await_lock(path)
    csparse.save(path, SMALL, name="next", append=True)
    assert list(entries_of(path)) == ["kept", "next"]


def test_the_example_is_killed_and_restarts_on_other_ranks_with_the_same_result(path):
    def run(count, *arguments):
        job = mpirun(count, "mpi_checkpoint", path, *arguments, stdout=subprocess.PIPE, text=True)
        return job.communicate(timeout=PATIENCE_SECONDS)[0], job.returncode

    assert run(4, 250)[1] != 0
    await_lock(path)
    said, status = run(3)
    assert status == 0
    assert "start from step 200" in said or "start from step 250" in said

    u, side = (np.arange(1000) % 100 < 10) * 1.0, np.full(1000, 0.25)
    for _ in range(500):
        u = (1 - 2 * side) * u + side * np.roll(u, 1) + side * np.roll(u, -1)
        side *= 1 - u / 1000
    restarted = entries_of(path)["u 500"].data
    np.testing.assert_allclose(restarted.ravel(), u, 1e-10)
    path.unlink()
    assert run(1)[1] == 0
    assert entries_of(path)["u 500"].data.tobytes() == restarted.tobytes()
