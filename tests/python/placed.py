"""Matrices and vectors in either place, for the tests of operations.

A place is None for the host, or the number of a GPU.
"""

import ctypes as c
import itertools

import numpy as np
import scipy.sparse
from support import as_stored, copy_of

from csparse import _c
from csparse._c import Dense, Order
from csparse._places import place_of

# The layout, the types of the offsets and of the indices, and the base.
FORMS = list(itertools.product(["csr", "csc"], [("i4", "i4"), ("i8", "i4"), ("i8", "i8")], [0, 1]))

# Rows, columns and entries, around the sizes of a warp and a block of threads.
SHAPES = [(1, 1, 1), (5, 7, 0), (31, 33, 200), (32, 32, 256), (257, 255, 1025), (3, 900, 1500)]


def whole_numbers(random, count, dtype):
    """Never zero; their sums and products are exact."""
    numbers = random.integers(1, 5, count) + 1j * random.integers(-4, 5, count)
    return (numbers if np.dtype(dtype).kind == "c" else numbers.real).astype(dtype)


def stored(random, shape, layout, dtype="f8", canonical=False):
    """Unless canonical, the indices are unsorted and repeat. Some lines are empty."""
    rows, cols, count = shape
    lines, across = (rows, cols) if layout == "csr" else (cols, rows)
    line_of = np.sort((lines * random.random(count) ** 2).astype(int))
    offsets = np.searchsorted(line_of, np.arange(lines + 1))
    arrays = (whole_numbers(random, count, dtype), random.integers(0, across, count), offsets)
    matrix = getattr(scipy.sparse, f"{layout}_array")(arrays, (rows, cols))
    if canonical:
        matrix.sum_duplicates()
    return matrix


def ours(matrix, place, widths=("i4", "i4"), base=0):
    matrix = matrix.copy()
    matrix.indptr, matrix.indices = (
        matrix.indptr.astype(widths[0]),
        matrix.indices.astype(widths[1]),
    )
    return copy_of(matrix, place, base)


def vector(array, place):
    """A view of a copy in `place`. A sparse row, which the view keeps alive, owns the memory."""
    count = len(array)
    row = scipy.sparse.csr_array((array, np.zeros(count, int), [0, count]), shape=(1, 1))
    owner = copy_of(row, place)
    arrays = _c.invoke("get_arrays", owner._handle)
    view = Dense(
        arrays.values, count, 1, count, arrays.value_type, Order.COLUMN_MAJOR, place_of(place)
    )
    view.owner = owner
    return view


def optional(array, place):
    return None if array is None else c.byref(vector(np.asarray(array), place))


def is_canonical(matrix):
    return as_stored(matrix).has_canonical_format
