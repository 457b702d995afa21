"""The hand-overs to PETSc, CHOLMOD and Eigen in docs/examples, judged against SciPy.

A test skips if its example is not built, or fails if CSPARSE_REQUIRE_SOLVERS=1.
"""

import os
import subprocess

import numpy as np
import pytest
import read_csp
import scipy.io
import scipy.linalg
import scipy.sparse
from ranks import mpirun
from support import QUICK, build_folder, set_descriptor

import csparse

pytestmark = pytest.mark.skipif(QUICK, reason="the hand-overs are the same for every build")

SERIAL = ["cholmod", "eigen"]


def dominant(n=40):
    """Whole numbers, so that each value type holds them, and no symmetry."""
    random = np.random.default_rng(n)
    matrix = random.integers(1, 4, (n, n)) * (random.random((n, n)) < 0.1)
    return matrix + np.diag(matrix.sum(axis=0) + matrix.sum(axis=1) + 1.0)


GENERAL = dominant()
DEFINITE = GENERAL + GENERAL.T


def launch(solver, source, *options):
    """A solver such as "petsc-3" has three ranks. Returns the exit status and the errors."""
    name, _, ranks = solver.partition("-")
    program = build_folder() / f"csparse_with_{name}"
    if not program.exists():
        missing = pytest.fail if os.environ.get("CSPARSE_REQUIRE_SOLVERS") == "1" else pytest.skip
        missing(f"{program.name} is not built: see docs/solvers.md")
    arguments = [source, source.with_name("out.csp"), *options]
    pipes = {"stderr": subprocess.PIPE, "text": True}
    if ranks:
        job = mpirun(ranks, f"with_{name}", *arguments, **pipes)
    else:
        job = subprocess.Popen([program, *arguments], **pipes)
    try:
        errors = job.communicate(timeout=60)[1]
    finally:
        job.terminate()
    return job.returncode, errors


def to_dense(matrix):
    assert (matrix.kind, matrix.base) == ("general", 0)
    make = scipy.sparse.csr_array if matrix.layout == "csr" else scipy.sparse.csc_array
    return make((matrix.values, matrix.indices, matrix.offsets), matrix.shape).toarray()


def assert_solves(solver, source, matrix, *options):
    status, errors = launch(solver, source, *options)
    assert status == 0, errors
    with source.with_name("out.csp").open("rb") as file:
        found = {entry.name: entry.data for entry in read_csp.read_entries(file)}
    expected = scipy.linalg.solve(matrix, np.ones((len(matrix), 1)))
    np.testing.assert_allclose(found["x"], expected, rtol=1e-8, atol=1e-12)
    if solver == "cholmod":
        order = found["p"].ravel()
        factor = scipy.linalg.cholesky(matrix[np.ix_(order, order)], lower=True)
        np.testing.assert_allclose(to_dense(found["L"]), factor, atol=1e-12)
    else:
        np.testing.assert_array_equal(to_dense(found["S"]), (matrix + matrix.T) / 2)


def assert_refuses(solver, source, words):
    status, errors = launch(solver, source)
    assert status == 1 and words in errors, errors
    assert not source.with_name("out.csp").exists()


def describe(path, kind, fill, diagonal):
    """Changes a file's descriptor, which the command cannot do."""
    matrix = csparse.load(path)
    set_descriptor(matrix, kind, fill, diagonal == "unit")
    csparse.save(path, matrix)


@pytest.fixture
def store(command, tmp_path):
    """Writes a dense or sparse matrix as `csparse convert` does with the options."""

    def write(matrix, *options):
        sparse = matrix if scipy.sparse.issparse(matrix) else scipy.sparse.csr_array(matrix)
        scipy.sparse.save_npz(tmp_path / "in.npz", sparse)
        command("convert", tmp_path / "in.npz", tmp_path / "in", "--no-fsync", *options)
        return tmp_path / "in"

    return write


def each(cases):
    """Every case for every library. MPI is slow to start, so the rank counts take turns."""
    return [
        pytest.param(solver, *case, id="-".join([solver, name]))
        for number, (name, case) in enumerate(cases.items())
        for solver in (*SERIAL, f"petsc-{3 - number % 3}")
    ]


def system_for(solver):
    """Where it may, it has no symmetry, which would hide a transposition."""
    return DEFINITE if solver == "cholmod" else GENERAL


STORAGE = {
    "csr": ["--base 1 --type i16"],
    "csc": ["--layout csc --base 1 --index-width 64 --type f32"],
    "csc-as-it-is": ["--layout csc"],
    # Debian's PETSc brings a parallel HDF5 into the process, beside the one that reads these.
    "matlab": ["--format mat"],
    "binsparse": ["--format binsparse"],
    "complex-type": ["--type c128"],
}


@pytest.mark.parametrize(("solver", "options"), each(STORAGE))
def test_any_storage_is_solved(solver, options, store):
    matrix = system_for(solver)
    assert_solves(solver, store(matrix, *options.split()), matrix)


@pytest.mark.parametrize("solver", [*SERIAL, "petsc-2"])
def test_a_symmetric_matrix_market_file_is_solved(solver, tmp_path):
    scipy.io.mmwrite(tmp_path / "in.mtx", scipy.sparse.coo_array(DEFINITE), symmetry="symmetric")
    assert_solves(solver, tmp_path / "in.mtx", DEFINITE)


DESCRIPTORS = {
    "lower": ["symmetric", "lower", "non-unit", "csc"],
    "upper": ["symmetric", "upper", "non-unit", "csr"],
    "unit": ["hermitian", "upper", "unit", "csc"],
    "triangular": ["triangular", "lower", "unit", "csr"],
}


@pytest.mark.parametrize(("solver", "kind", "fill", "diagonal", "layout"), each(DESCRIPTORS))
def test_the_descriptor_decides_what_is_solved(solver, kind, fill, diagonal, layout, store):
    stored = GENERAL / 128  # the other triangle differs, and must be ignored
    source = store(stored, "--layout", layout, "--base", 1)
    describe(source, kind, fill, diagonal)
    strict = np.tril(stored, -1) if fill == "lower" else np.triu(stored, 1)
    meant = strict + np.diag(np.ones(len(stored)) if diagonal == "unit" else stored.diagonal())
    if kind != "triangular":
        assert_solves(solver, source, meant + strict.T)
    elif solver == "cholmod":
        assert_refuses(solver, source, "not symmetric")
    else:
        assert_solves(solver, source, meant)


@pytest.mark.parametrize(("solver", "layout"), each({"csr": ["csr"], "csc": ["csc"]}))
def test_unsorted_and_repeated_indices_add_up(solver, layout, store):
    matrix = system_for(solver)
    make = scipy.sparse.csr_array if layout == "csr" else scipy.sparse.csc_array
    tidy = make(matrix)
    lines = np.tile(np.repeat(np.arange(len(matrix)), np.diff(tidy.indptr)), 2)
    order = np.lexsort((np.random.default_rng(0).random(len(lines)), lines))
    values = np.concatenate([tidy.data + 1, -np.ones(tidy.nnz)])
    source = store(make((values[order], np.tile(tidy.indices, 2)[order], 2 * tidy.indptr)))
    with source.open("rb") as file:
        assert len(read_csp.read(file).indices) == 2 * tidy.nnz
    assert_solves(solver, source, matrix)


@pytest.mark.parametrize("solver", [*SERIAL, "petsc-2"])
def test_a_pattern_is_ones(solver, store):
    assert_solves(solver, store(5 * np.eye(4), "--type", "pattern"), np.eye(4))


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_petsc_takes_a_rank_with_no_rows(layout, store):
    matrix = np.array([[4.0, 1], [2, 5]])
    assert_solves("petsc-3", store(matrix, "--layout", layout), matrix)


def test_petsc_takes_its_own_options(store):
    matrix = GENERAL[::-1]  # its zeros on the diagonal defeat the default preconditioner
    assert_solves("petsc-2", store(matrix), matrix, "-pc_type", "none", "-ksp_gmres_restart", 50)


def test_petsc_can_factor_what_its_default_refuses(store):
    matrix = np.roll(np.diag([1.0, 2, 3, 4]), 1, axis=1)
    assert "missing diagonal" in launch("petsc-2", store(matrix))[1]
    assert_solves("petsc-2", store(matrix), matrix, "-pc_type", "lu")


def test_eigen_pivots(store):
    assert_solves("eigen", store(GENERAL[::-1]), GENERAL[::-1])


def full(n):
    """Dense enough, from a hundred rows on, for CHOLMOD to make its factor of supernodes."""
    half = np.random.default_rng(0).random((n, n))
    return half + half.T + n * np.eye(n)


def test_cholmod_gives_a_supernodal_factor(store):
    assert_solves("cholmod", store(full(200)), full(200))


@pytest.mark.parametrize("n", [4, 200])
def test_cholmod_refuses_an_indefinite_matrix(n, store):
    matrix = full(n)
    matrix[2, 2] *= -1
    assert_refuses("cholmod", store(matrix), "not positive definite")


def test_cholmod_refuses_a_matrix_that_is_not_symmetric(store):
    assert_refuses("cholmod", store(GENERAL), "not symmetric")


REFUSED = {
    "tall": [DEFINITE[:, :30], "not square"],
    "wide": [scipy.sparse.csc_array(DEFINITE[:30]), "not square"],
    "empty": [np.zeros((0, 0)), "no rows"],
    "complex": [DEFINITE * (1 + 1j), "does not fit f64"],
}


@pytest.mark.parametrize(("solver", "matrix", "words"), each(REFUSED))
def test_what_cannot_be_handed_over_is_refused(solver, matrix, words, store):
    assert_refuses(solver, store(matrix), words)


def ring(n=30):
    """A Laplacian, whose last pivot is zero but for rounding."""
    edges = np.roll(np.diag(np.random.default_rng(1).random(n) + 1), 1, axis=1)
    return np.diag((edges + edges.T).sum(axis=1)) - edges - edges.T


UNSOLVABLE = {
    "singular": [ring()],
    "nan": [DEFINITE + np.diag([np.nan] + [0] * 39)],
    "zero": [np.zeros((100, 100))],
}


@pytest.mark.parametrize(("solver", "matrix"), each(UNSOLVABLE))
def test_a_system_without_a_solution_is_refused(solver, matrix, store):
    source = store(matrix)
    status, errors = launch(solver, source)
    reasons = ("singular", "not positive definite", "missing diagonal")
    assert status > 0 and any(reason in errors for reason in reasons), errors
    assert not source.with_name("out.csp").exists()


@pytest.mark.parametrize("solver", [*SERIAL, "petsc-2"])
def test_a_missing_file_is_named(solver, tmp_path):
    assert_refuses(solver, tmp_path / "absent.mtx", "absent.mtx")
