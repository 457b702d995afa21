"""Reductions of the real matrices, against SciPy."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from scipy.sparse.linalg import norm
from support import call, data_files

import csparse
from csparse._arrays import view_of

SUM, PRODUCT, MIN, MAX, ARGMIN, ARGMAX, STORED, NONZERO, ANY, ALL, ONE, INF, FROBENIUS = range(13)
MOST_POSITIONS = 10_000  # SciPy finds them in a Python loop
AXES = {1: 0, 0: 1, None: 2}  # from SciPy's axis to csparse_axis


def reduce(matrix, reduction, axis, like):
    out = np.full_like(like, 77)
    call("reduce", view_of("out", out).dense(), matrix, reduction, AXES[axis], None)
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
    theirs = theirs.astype(complex if theirs.dtype.kind == "c" else float)
    ours = [
        csparse.load(path, dtype=theirs.dtype, keep_triangle=True, layout=layout, base=base)
        for layout, base in (("csr", 0), ("csc", 1))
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
