"""The GPU programs of docs/examples, judged against SciPy."""

import subprocess

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from support import build_folder, set_descriptor

import csparse

pytestmark = pytest.mark.usefixtures("gpu")


def run_example(name, path, status=0):
    program = build_folder() / f"csparse_{name}"
    if not program.exists():
        pytest.skip("the examples are not built; configure with -DCSPARSE_EXAMPLES=ON")
    done = subprocess.run([program, path], capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == status, done.stderr
    return done.stderr if status else np.array(done.stdout.split(), float)


def laplacian():
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(60, 60))
    return scipy.sparse.csr_array(scipy.sparse.kronsum(line, line))


def save_triangle(path, matrix):
    stored = csparse.Matrix(scipy.sparse.tril(matrix, format="csr"))
    set_descriptor(stored, "symmetric")
    csparse.save(path, stored)


@pytest.mark.parametrize(("name", "save"), [("a.mtx", scipy.io.mmwrite), ("a.csp", save_triangle)])
def test_gpu_conjugate_gradient_solves(tmp_path, name, save):
    matrix = laplacian()
    save(tmp_path / name, matrix)
    expected = scipy.sparse.linalg.spsolve(matrix, np.ones(matrix.shape[0]))
    np.testing.assert_allclose(run_example("conjugate_gradient", tmp_path / name), expected, 1e-8)


def test_gpu_conjugate_gradient_refuses_a_negative_matrix(tmp_path):
    save_triangle(tmp_path / "a.csp", -laplacian())
    assert "not positive definite" in run_example("conjugate_gradient", tmp_path / "a.csp", 1)


def test_gpu_own_cusparse_multiplies(tmp_path):
    random = np.random.default_rng(0)
    matrix = scipy.sparse.csr_array(random.random((300, 200)) * (random.random((300, 200)) < 0.1))
    scipy.io.mmwrite(tmp_path / "a.mtx", matrix)
    found = run_example("own_cusparse", tmp_path / "a.mtx")
    np.testing.assert_allclose(found, matrix @ np.arange(1, 201), 1e-13)


def test_gpu_own_cusparse_refuses_a_triangle(tmp_path):
    save_triangle(tmp_path / "a.csp", laplacian())
    assert "csparse_expand" in run_example("own_cusparse", tmp_path / "a.csp", 1)
