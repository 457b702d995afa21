"""Products of a narrow matrix with f32 or f64 vectors, judged against SciPy.

The numbers are small and whole, so a sum is exact in any order and answers must be equal.
"""

import ctypes as c
import itertools
from contextlib import contextmanager

import numpy as np
import pytest
import scipy.sparse
from placed import FORMS, SHAPES, ours, stored, vector
from support import (
    DESCRIPTORS,
    VALUE_TYPES,
    call,
    cast,
    dtype_of,
    host_arrays,
    made_by,
    set_descriptor,
)

import csparse
from csparse import _c
from csparse._c import Arrays, Op, Type
from csparse._places import place_of

NARROW = [name for name in VALUE_TYPES if name not in ("f64", "c64", "c128")]
PAIRS = list(itertools.product(NARROW, ["f32", "f64"]))
SOME_PAIRS = [("pattern", "f32"), ("pattern", "f64"), ("i8", "f32"), ("f16", "f64"), ("f32", "f64")]
N, T, H = Op

# The columns of x and y, and the order of each. One column goes to csparse_spmv.
BLOCKS = [(1, "FF"), (1, "CC"), (6, "FF"), (3, "CF"), (5, "FC"), (63, "CC")]
PLANS = [{}, {"reproducible": 1}, {"save_memory": 1}, {"reproducible": 1, "save_memory": 1}]
TRIANGLES = [descriptor for descriptor in DESCRIPTORS if descriptor[0] != "general"]


class PlanOptions(c.Structure):
    _fields_ = (
        ("size", c.c_uint64),
        ("stream", c.c_void_p),
        ("reproducible", c.c_int32),
        ("save_memory", c.c_int32),
        ("threads", c.c_int64),
    )


def numbers_for(random, count, name):
    """Values that the type holds exactly, with zeros among them."""
    low, high = {"pattern": (1, 1), "bool": (0, 1)}.get(name, (0 if name[0] == "u" else -4, 4))
    return random.integers(low, high + 1, count).astype(float)


def uneven(random, shape, layout, name, long_lines=(3001, 4096, 7003)):
    """Empty and short lines, and a few long ones. The indices are unsorted and repeat."""
    lines, across = shape if layout == "csr" else shape[::-1]
    lengths = random.integers(0, 10, lines) * (random.random(lines) < 0.8)
    lengths[np.linspace(0, lines - 1, len(long_lines)).astype(int)] = long_lines
    offsets = np.append(0, np.cumsum(lengths))
    arrays = numbers_for(random, offsets[-1], name), random.integers(0, across, offsets[-1])
    return getattr(scipy.sparse, f"{layout}_array")((*arrays, offsets), shape)


def narrowed(matrix, name, place, widths=("i4", "i4"), base=0):
    return cast(ours(matrix, None, widths, base), name).to(place)


def meant(matrix, kind, fill, unit):
    """What a square matrix stands for under a descriptor."""
    beside = scipy.sparse.tril(matrix, -1) if fill == "lower" else scipy.sparse.triu(matrix, 1)
    middle = np.ones(matrix.shape[0]) if unit else matrix.diagonal()
    triangle = beside + scipy.sparse.diags_array(middle)
    return triangle if kind == "triangular" else triangle + beside.T


def block(array, order, place):
    view = vector(array.ravel(order), place)
    view.rows, view.cols = array.shape
    view.order = order == "C"
    view.leading = array.shape[view.order]
    return view


class Product:
    """y = 2 op(A) x + beta y, with operands of one form."""

    def __init__(self, A, op, wide, place, columns=1, orders="FF"):
        self.A, self.op, self.place, self.orders = A, op, place, orders
        rows, cols = A.shape[:: 1 if op == N else -1]
        random = np.random.default_rng(columns)
        self.x = random.integers(-4, 5, (cols, columns)).astype(dtype_of(wide))
        self.y = random.integers(-4, 5, (rows, columns)).astype(dtype_of(wide))

    def views(self, y):
        return block(self.x, self.orders[0], self.place), block(y, self.orders[1], self.place)

    @contextmanager
    def planned(self, **fields):
        plan, options = c.c_void_p(), PlanOptions(c.sizeof(PlanOptions), **fields)
        call("plan_product", c.byref(plan), self.op, self.A, *self.views(self.y), c.byref(options))
        try:
            yield plan
        finally:
            _c.invoke("plan_destroy", plan)

    def run(self, beta, plan=None):
        x, y = self.views(self.y if beta else np.full_like(self.y, np.nan))
        alpha, beta = (np.array([number], self.x.dtype).ctypes for number in (2, beta))
        if plan:
            call("plan_run", plan, alpha, x, beta, y, None)
        else:
            call("spmv" if x.cols == 1 else "spmm", self.op, alpha, self.A, x, beta, y, None)
        return host_arrays(y.owner)[2].reshape(self.y.shape, order=self.orders[1])

    def check(self, matrix, plan=None):
        product = (matrix if self.op == N else matrix.T) @ self.x.astype(float)
        what = f"op {'NTH'[self.op]}, {self.x.shape[1]} columns, orders {self.orders}"
        for beta in 0, -3:
            np.testing.assert_array_equal(self.run(beta, plan), 2 * product + beta * self.y, what)


@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize(("name", "wide"), PAIRS)
def test_every_narrow_type_multiplies_vectors_and_blocks(name, wide, layout, place):
    matrix = uneven(np.random.default_rng(0), (301, 517), layout, name)
    A = narrowed(matrix, name, place)
    for op, form in itertools.product((N, T, H), BLOCKS):
        product = Product(A, op, wide, place, *form)
        product.check(matrix)
        with product.planned() as plan:
            product.check(matrix, plan)


@pytest.mark.parametrize(("name", "wide"), SOME_PAIRS)
def test_every_index_type_base_and_small_shape(name, wide, place):
    random = np.random.default_rng(1)
    for (layout, widths, base), shape in itertools.product(FORMS, SHAPES):
        matrix = stored(random, shape, layout)
        matrix.data = numbers_for(random, matrix.nnz, name)
        A = narrowed(matrix, name, place, widths, base)
        for op, form in itertools.product((N, T), [(1, "FF"), (5, "CC")]):
            product = Product(A, op, wide, place, *form)
            product.check(matrix)
            with product.planned() as plan:
                product.check(matrix, plan)


@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize(("name", "wide"), SOME_PAIRS)
def test_stored_triangles(name, wide, layout, place):
    matrix = uneven(np.random.default_rng(2), (203, 203), layout, name)
    A = narrowed(matrix, name, place)
    for settings in TRIANGLES:
        set_descriptor(A, *settings)
        expected = meant(matrix, *settings)
        for op, form in itertools.product((N, T), [(1, "FF"), (5, "CC")]):
            product = Product(A, op, wide, place, *form)
            product.check(expected)
            with product.planned() as plan:
                product.check(expected, plan)


@pytest.mark.parametrize("options", PLANS, ids=lambda options: "+".join(options) or "default")
@pytest.mark.parametrize(("name", "wide"), PAIRS)
def test_a_refreshed_plan_has_the_new_values(name, wide, options, place):
    random = np.random.default_rng(3)
    matrix = uneven(random, (203, 203), "csr", name)
    A = narrowed(matrix, name, place)
    triangles = [None, ("hermitian", "upper", True)]
    for settings, op, form in itertools.product(triangles, (N, T), [(1, "FF"), (5, "CC")]):
        set_descriptor(A, *settings or ["general"])
        product = Product(A, op, wide, place, *form)
        with product.planned(**options) as plan:
            for _ in range(2):
                product.check(meant(matrix, *settings) if settings else matrix, plan)
                matrix.data = numbers_for(random, matrix.nnz, name)
                if name != "pattern":
                    values = host_arrays(narrowed(matrix, name, None))[2]
                    call("set_values_async", A, values.ctypes, place_of(None))
                call("plan_refresh", plan, None)
            product.check(meant(matrix, *settings) if settings else matrix, plan)


@pytest.mark.parametrize(("name", "wide"), SOME_PAIRS)
def test_a_matrix_large_enough_for_threads(name, wide, place):
    matrix = uneven(np.random.default_rng(4), (60_001, 9001), "csr", name)
    A = narrowed(matrix, name, place)
    for op, options, form in itertools.product((N, T), PLANS, [(1, "FF"), (4, "CC")]):
        product = Product(A, op, wide, place, *form)
        with product.planned(threads=3, **options) as plan:
            product.check(matrix, plan)


def with_bits(values, name, place):
    """A diagonal matrix with these stored values."""
    places = np.arange(len(values) + 1, dtype="i4")
    addresses = places.ctypes.data, places.ctypes.data, values.ctypes.data
    arrays = Arrays(*[len(values)] * 3, *addresses, Type.I32, Type.I32, Type[name.upper()])
    return made_by("csr_create", c.byref(arrays), place_of(place))


@pytest.mark.parametrize(("name", "wide"), [pair for pair in PAIRS if pair[0] != "pattern"])
def test_values_are_widened_over_their_whole_range(name, wide, place):
    """Every value of up to 16 bits. Of wider ones, the ends and some that must round only once."""
    size = np.dtype(dtype_of(name)).itemsize
    top = 1 << (8 * size - 1)
    if size <= 2:
        bits = np.arange(2 if name == "bool" else 2 * top, dtype=f"u{size}")
    else:
        bits = np.random.default_rng(5).integers(0, 2 * top, 5000, f"u{size}")
        bits[:5] = 0, top - 1, top, 2 * top - 1, top // 2 + (top >> 25) + 1
    if name == wide == "f32" and place is not None:
        bits[bits & 0x7F800000 == 0] = 0  # cuSPARSE's atomic adds flush subnormal numbers
    values = (bits.astype("u4") << 16).view("f4") if name == "bf16" else bits.view(dtype_of(name))
    A = with_bits(bits, name, place)
    for op, form in itertools.product((N, T), [(1, "FF"), (4, "CC")]):
        product = Product(A, op, wide, place, *form)
        product.x[:] = 1
        with np.errstate(invalid="ignore", over="ignore"):
            expected = 2 * values.astype(dtype_of(wide))[:, None] * product.x
        np.testing.assert_array_equal(product.run(0), expected)
        with product.planned() as plan:
            np.testing.assert_array_equal(product.run(0, plan), expected)


@pytest.mark.parametrize(("name", "wide"), PAIRS)
def test_the_host_gives_the_bits_of_the_cast_matrix(name, wide):
    random = np.random.default_rng(6)
    A = narrowed(uneven(random, (301, 517), "csr", name), name, None)
    for op, form in itertools.product((N, T), BLOCKS):
        narrow, alike = (Product(matrix, op, wide, None, *form) for matrix in (A, cast(A, wide)))
        narrow.x[:] = alike.x[:] = random.uniform(-1, 1, narrow.x.shape)
        assert narrow.run(-3).tobytes() == alike.run(-3).tobytes()


@pytest.mark.parametrize(
    ("name", "x_type", "y_type", "status", "words"),
    [
        ("f64", "f32", "f32", "BAD_ARGUMENT", "x has the type f32, expected f64"),
        ("f64", "c128", "c128", "BAD_ARGUMENT", "x has the type c128, expected f64"),
        ("c64", "f64", "f64", "BAD_ARGUMENT", "x has the type f64, expected c64"),
        ("c64", "c128", "c128", "BAD_ARGUMENT", "x has the type c128, expected c64"),
        ("f32", "c64", "c64", "BAD_ARGUMENT", "c64, expected f32 or f64 since A has f32"),
        ("f32", "f32", "f64", "BAD_ARGUMENT", "y has the type f64, expected f32"),
        ("i32", "f64", "f32", "BAD_ARGUMENT", "y has the type f32, expected f64"),
        ("i32", "i32", "i32", "UNSUPPORTED", "i32, expected f32 or f64 since A has i32"),
        ("f16", "f16", "f16", "UNSUPPORTED", "f16, expected f32 or f64 since A has f16"),
        ("pattern", "c128", "c128", "UNSUPPORTED", "c128, expected f32 or f64 since A has pattern"),
    ],
)
def test_other_mixes_are_refused(name, x_type, y_type, status, words, place):
    A = narrowed(scipy.sparse.eye_array(3, format="csr"), name, place)
    x, y = (vector(np.ones(3, dtype_of(each)), place) for each in (x_type, y_type))
    zero = np.zeros(2).ctypes
    for arguments in (
        ("spmv", N, zero, A, x, zero, y),
        ("spmm", N, zero, A, x, zero, y),
        ("plan_product", c.byref(c.c_void_p()), N, A, x, y),
    ):
        with pytest.raises(csparse.Error, match=words) as caught:
            call(*arguments, None)
        assert caught.value.status == status
    np.testing.assert_array_equal(host_arrays(y.owner)[2], 1)


@pytest.mark.parametrize(("name", "status"), [("i32", "UNSUPPORTED"), ("f32", "BAD_ARGUMENT")])
def test_a_solve_takes_one_type(name, status, place):
    A = narrowed(scipy.sparse.eye_array(3, format="csr"), name, place)
    x, y = vector(np.ones(3), place), vector(np.ones(3), place)
    with pytest.raises(csparse.Error, match=name) as caught:
        call("solve", N, np.ones(1).ctypes, A, x, y, None)
    assert caught.value.status == status
