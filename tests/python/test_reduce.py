"""Reductions of the real matrices, against SciPy."""

import binding
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from scipy.sparse.linalg import norm
from support import data_files

SUM, PRODUCT, MIN, MAX, ARGMIN, ARGMAX, STORED, NONZERO, ANY, ALL, ONE, INF, FROBENIUS = range(13)
BASE_ZERO, BASE_ONE = 1, 2
MOST_POSITIONS = 10_000  # SciPy finds them in a Python loop
AXES = {1: 0, 0: 1, None: 2}  # from SciPy's axis to csparse_axis


def reduce(matrix, reduction, axis, like):
    out = np.full_like(like, 77)
    name = next(name for name, code in binding.DTYPES.items() if code and out.dtype == code)
    view = binding.Dense(out.ctypes.data, out.size, 1, out.size, binding.TYPE[name])
    binding.call("reduce", view, matrix, reduction, AXES[axis], None)
    return out


def flat(result):
    return np.ravel(result.toarray() if scipy.sparse.issparse(result) else result)


def scipy_results(matrix, axis):
    length = matrix.shape[0] * matrix.shape[1] if axis is None else matrix.shape[axis]
    nonzeros = np.int64(matrix.count_nonzero(axis))
    results = {
        SUM: matrix.sum(axis),
        MIN: matrix.min(axis),
        MAX: matrix.max(axis),
        STORED: np.int64(scipy.sparse.csr_matrix(matrix).getnnz(axis)),
        NONZERO: nonzeros,
        ANY: nonzeros > 0,
        ALL: nonzeros == length,
        ONE: norm(matrix, 1, axis),
        INF: norm(matrix, np.inf, axis),
        FROBENIUS: norm(matrix, None, axis),
    }
    if axis is None or matrix.shape[1 - axis] <= MOST_POSITIONS:
        results[ARGMIN] = np.int64(matrix.argmin(axis))
        results[ARGMAX] = np.int64(matrix.argmax(axis))
    return results


@pytest.mark.parametrize("path", data_files("real", "*.mtx*"))
def test_reductions_agree_with_scipy(path):
    """SciPy mirrors a symmetric file, while we keep its triangle under a descriptor."""
    theirs = scipy.sparse.csr_array(scipy.io.mmread(path))
    name = "c128" if theirs.dtype.kind == "c" else "f64"
    theirs = theirs.astype(binding.DTYPES[name])
    ours = [
        binding.load(path, value_type=binding.TYPE[name], keep_triangle=1, layout=layout, base=base)
        for layout, base in ((binding.CSR, BASE_ZERO), (binding.CSC, BASE_ONE))
    ]
    for axis in AXES:
        rounding = 1e-11 * flat(abs(theirs).sum(axis))
        for reduction, result in scipy_results(theirs, axis).items():
            expected = flat(result)
            for matrix in ours:
                found = reduce(matrix, reduction, axis, expected)
                case = f"reduction {reduction}, axis {axis}"
                if reduction == SUM:
                    assert np.all(abs(found - expected) <= rounding), case
                elif reduction >= ONE:
                    np.testing.assert_allclose(found, expected, rtol=1e-11, err_msg=case)
                else:
                    np.testing.assert_array_equal(found, expected, err_msg=case)
