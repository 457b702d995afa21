"""csparse.Matrix beside SciPy, CuPy and PyTorch. Tests of the last two skip without them."""

import copy
import gc
import itertools
import os
import pickle
import re
import weakref
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import scipy.sparse
from support import DESCRIPTORS, assert_same_bits, meant_by, random_matrix

import csparse

pytestmark = pytest.mark.filterwarnings("ignore:Sparse .* tensor support is in beta")

DENSE = np.array([[1.0, 0, 2, 0], [0, 0, 3, 4], [5, 6, 0, 0]])


def need(module):
    if os.environ.get("CSPARSE_REQUIRE_GPU") == "1":
        return __import__(module)
    return pytest.importorskip(module)


class SciPy:
    device = None

    def of(self, matrix):
        return matrix.to_scipy()

    def array(self, array):
        return np.array(array)

    def host(self, array):
        return array.toarray() if hasattr(array, "toarray") else array

    def parts(self, matrix):
        return matrix.indptr, matrix.indices, matrix.data

    def address(self, array):
        return array.ctypes.data


class CuPy(SciPy):
    device = 0

    def __init__(self):
        self.cupy = need("cupy")

    def of(self, matrix):
        return matrix.to_cupy()

    def array(self, array):
        return self.cupy.asarray(array)

    def host(self, array):
        return super().host(array.get())

    def address(self, array):
        return array.data.ptr

    def keep_busy(self, array, value):
        """Sets the array on a stream of its own, but only after a long time."""
        source = "for (long long end = clock64() + 200000000; clock64() < end;); x = value"
        self.cupy.ElementwiseKernel("T value", "T x", source)(value, array)

    def stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)


class Torch:
    def __init__(self, device):
        self.torch, self.device = need("torch"), device

    def of(self, matrix):
        return matrix.to_torch()

    def array(self, array):
        return self.torch.tensor(np.array(array), device="cpu" if self.device is None else "cuda")

    def host(self, array):
        return array.cpu().to_dense().numpy()

    def parts(self, matrix):
        if matrix.layout == self.torch.sparse_csc:
            return matrix.ccol_indices(), matrix.row_indices(), matrix.values()
        return matrix.crow_indices(), matrix.col_indices(), matrix.values()

    def address(self, array):
        return array.data_ptr()

    def keep_busy(self, array, value):
        self.torch.cuda._sleep(200_000_000)
        array.fill_(value)

    def stream(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())


@pytest.fixture(params=["scipy", "torch", "gpu-cupy", "gpu-torch"])
def other(request):
    device = request.getfixturevalue("gpu") if "gpu" in request.param else None
    if "torch" in request.param:
        return Torch(device)
    return SciPy() if device is None else CuPy()


on_gpu = pytest.mark.parametrize("other", ["gpu-cupy", "gpu-torch"], indirect=True)


def loaded(matrix, device):
    return csparse.loads(csparse.dumps(matrix), device)


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_arrays_go_out_and_in_without_a_copy_and_outlive_their_owner(other, layout):
    ours = loaded(scipy.sparse.csr_array(DENSE).asformat(layout), other.device)
    theirs = other.of(ours)
    again = other.of(csparse.Matrix(theirs))
    addresses = [list(map(other.address, other.parts(each))) for each in (theirs, again)]
    assert addresses[0] == addresses[1] == list(map(other.address, other.parts(other.of(ours))))
    other.parts(again)[2][:] = other.parts(again)[2] * 2
    np.testing.assert_array_equal(ours.to_scipy().toarray(), 2 * DENSE)
    memory = weakref.ref(ours._handle)
    del ours, theirs
    gc.collect()
    assert memory() is not None
    np.testing.assert_array_equal(other.host(again), 2 * DENSE)
    del again
    gc.collect()
    assert memory() is None


def test_what_comes_out_is_the_matrix_that_is_meant(other):
    stored = np.arange(1, 17).reshape(4, 4) * (1 + 2j)
    descriptors = [DESCRIPTORS[0], *(each for each in DESCRIPTORS if each[0] != "general")]
    for (kind, fill, unit), base, layout in itertools.product(descriptors, [0, 1], ["csr", "csc"]):
        given = scipy.sparse.csr_array(stored).asformat(layout)
        arrays = map(other.array, (given.indptr + base, given.indices + base, given.data))
        settings = {"base": base, "kind": kind, "fill": fill, "unit_diagonal": unit}
        ours = csparse.Matrix.from_arrays(*arrays, (4, 4), layout=layout, **settings)
        ours = loaded(ours, other.device)
        assert {name: getattr(ours, name) for name in settings} == settings
        for _ in range(2):
            found = other.host(other.of(ours))
            np.testing.assert_array_equal(found, meant_by(stored, kind, fill, unit))


@pytest.mark.parametrize("dtype", ["pattern", "?", "i2", "i8", "f2", "bfloat16", "f4", "c8"])
@pytest.mark.parametrize("widths", [("i4", "i4"), ("i8", "i4"), ("i8", "i8")])
def test_every_type_comes_out(other, dtype, widths):
    types = {"dtype": dtype, "offset_dtype": widths[0], "index_dtype": widths[1]}
    ours = csparse.loads(csparse.dumps(scipy.sparse.csr_array(DENSE)), other.device, **types)
    back = csparse.loads(csparse.dumps(other.of(ours)), dtype="f8").to_scipy()
    np.testing.assert_array_equal(
        back.toarray(), DENSE != 0 if dtype in ("pattern", "?") else DENSE
    )


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 4)])
def test_a_matrix_with_no_entries_comes_out(other, shape):
    theirs = other.of(loaded(scipy.sparse.csr_array(shape), other.device))
    assert (tuple(theirs.shape), csparse.Matrix(theirs).nnz) == (shape, 0)


def test_unsorted_and_repeated_entries_add_up_in_the_other_library(other):
    arrays = np.array([0, 3, 3], "i4"), np.array([2, 0, 2], "i4"), np.array([1.0, 2, 4])
    theirs = other.of(loaded(csparse.Matrix.from_arrays(*arrays, (2, 3)), other.device))
    assert other.host(theirs @ other.array([1.0, 10, 100])).tolist() == [502, 0]
    if isinstance(other, Torch):
        assert other.parts(theirs)[1].tolist() == [0, 2]


@pytest.mark.parametrize("name", ["coo", "bsr", "dia", "dok", "lil"])
def test_other_formats_of_scipy_are_converted(name):
    for kind in "array", "matrix":
        given = getattr(scipy.sparse, f"{name}_{kind}")(DENSE)
        np.testing.assert_array_equal(loaded(given, None).to_scipy().toarray(), DENSE)


def test_triplets_and_dense_arrays_are_converted(other):
    theirs = other.of(loaded(csparse.Matrix(DENSE), other.device))
    triplets = theirs.to_sparse_coo() if isinstance(other, Torch) else theirs.tocoo()
    for given in triplets, other.array(DENSE), other.array(DENSE.T.copy()).T:
        ours = csparse.Matrix(given)
        assert ours.device == ("cpu" if other.device is None else "cuda:0")
        assert_same_bits(ours.to_scipy().astype("f8"), scipy.sparse.csr_array(DENSE))


def test_arrays_with_gaps_are_saved(other):
    array = other.array(np.arange(24.0).reshape(4, 6))
    found = csparse.loads(csparse.dumps({"gaps": array[::2, 1::2], "T": array.T, "x": array[:, 0]}))
    assert found["gaps"].tolist() == [[1, 3, 5], [13, 15, 17]]
    assert (found["T"][5].tolist(), found["x"].tolist()) == ([5, 11, 17, 23], [0, 6, 12, 18])


def test_a_tensor_is_saved_as_it_reads():
    torch = need("torch")
    z = torch.tensor([1 + 2j, 3 + 4j], requires_grad=True)
    data = {"conj": z.conj(), "neg": z.conj().imag, "bf16": torch.tensor([1.5]).bfloat16()}
    found = {name: each.tolist() for name, each in csparse.loads(csparse.dumps(data)).items()}
    assert found == {"conj": [1 - 2j, 3 - 4j], "neg": [-2, -4], "bf16": [1.5]}


def test_scipy_may_rearrange_shared_arrays():
    theirs = random_matrix((30, 20), 200, "i1").astype("f8")
    theirs = scipy.sparse.csr_array((theirs.data, 19 - theirs.indices, theirs.indptr), (30, 20))
    expected, x = theirs.toarray(), np.arange(20.0)
    arrays = theirs.indptr, theirs.indices, theirs.data
    for ours in (
        loaded(theirs, None),
        csparse.loads(csparse.dumps(theirs), base=1),
        csparse.Matrix.from_arrays(theirs.indptr.astype("u2"), *arrays[1:], (30, 20)),
        csparse.Matrix(theirs),
    ):
        ours.to_scipy().sort_indices()
        np.testing.assert_array_equal(ours @ x, expected @ x)
    theirs.sort_indices()
    theirs.indices[5] = 2**31 - 1
    for use in lambda: ours @ x, lambda: csparse.dumps(ours), ours._repr_html_:
        with pytest.raises(ValueError, match=r"shared arrays were changed in place.*2147483647"):
            use()


def test_scipy_may_drop_entries_in_place():
    arrays = np.array([0, 3, 4], "i4"), np.array([2, 0, 2, 1], "i4"), np.array([1.0, 0, 4, 7])
    ours = loaded(csparse.Matrix.from_arrays(*arrays, (2, 3)), None)
    assert ours.to_scipy().max() == 7
    ours.to_scipy().eliminate_zeros()
    assert (ours.nnz, ours.to_scipy().toarray().tolist()) == (2, [[0, 0, 5], [0, 7, 0]])


def test_pytorch_may_move_or_shrink_its_storage():
    torch = need("torch")
    theirs = torch.ones(600, 600).to_sparse_csr()
    ours = csparse.Matrix(theirs)
    again = ours.to_torch()
    theirs.values().share_memory_().mul_(2)
    assert set(ours @ np.ones(600)) == {1200}
    assert again.values().sum() == 720_000
    theirs.col_indices().untyped_storage().resize_(8)
    for use in lambda: ours @ np.ones(600), lambda: csparse.dumps(theirs):
        with pytest.raises(ValueError, match="too small"):
            use()


def test_a_product_does_not_drop_a_gradient_silently():
    torch = need("torch")
    x = torch.ones(4, requires_grad=True)
    with pytest.raises(ValueError, match="no gradient"):
        csparse.Matrix(DENSE) @ x
    with torch.no_grad():
        assert (csparse.Matrix(DENSE) @ x).tolist() == [3, 7, 11]


def test_scipy_may_be_on_the_left():
    found = scipy.sparse.csr_array(DENSE.T) @ csparse.Matrix(DENSE)
    np.testing.assert_array_equal(found.to_scipy().toarray(), DENSE.T @ DENSE)


@pytest.mark.parametrize(
    ("ours", "theirs", "result"),
    [
        ("f8", "f8", "f8"),
        ("f4", "f4", "f4"),
        ("f4", "f8", "f8"),
        ("f8", "f4", "f8"),
        ("f8", "c8", "c16"),
        ("c8", "f4", "c8"),
        ("i1", "i1", "f8"),
        ("i4", "f4", "f8"),
    ],
)
def test_products(other, ours, theirs, result):
    matrix = loaded(scipy.sparse.csr_array(DENSE.astype(ours)), other.device)
    block = np.arange(12).reshape(4, 3).astype(theirs)
    for x in block[:, 0], block, np.asfortranarray(block):
        found = other.host(matrix @ other.array(x))
        np.testing.assert_array_equal(found, (DENSE @ x).astype(result), strict=True)
    for x in block[0], block:
        np.testing.assert_array_equal(other.host(other.array(x) @ matrix), x @ DENSE)
    right = loaded(scipy.sparse.csr_array(block), other.device)
    np.testing.assert_array_equal((matrix @ right).to_scipy().toarray(), DENSE @ block)
    with pytest.raises(ValueError, match=r"shapes \(3, 4\) and \(3,\)"):
        matrix @ other.array(block[0])


@on_gpu
def test_calls_follow_the_current_stream(other, tmp_path):
    ours = loaded(scipy.sparse.csr_array(DENSE), 0)
    theirs, ones = other.of(ours), other.array(np.ones(4))
    values, path = other.parts(theirs)[2], tmp_path / "a.csp"

    def in_the_background():
        saving = csparse.save(path, theirs, background=True)
        values[:] = -1
        saving.result()
        return csparse.load(path).to_scipy().data[0]

    uses = [
        lambda: csparse.loads(csparse.dumps(theirs)).to_scipy().data[0],
        lambda: csparse.loads(csparse.dumps(values))[0],
        lambda: ours.to_scipy().data[0],
        lambda: pickle.loads(pickle.dumps(ours)).to_scipy().data[0],
        lambda: float((ours @ ones)[0]) / 2,
        in_the_background,
    ]
    with other.stream():
        for value, use in enumerate(uses * 2, 10):
            other.keep_busy(values, float(value))
            assert use() == value


def test_gpu_arrays_are_loaded_as_those_of_cupy(gpu, tmp_path):
    cupy, path = need("cupy"), tmp_path / "a.csp"
    csparse.save(path, {"A": csparse.Matrix(DENSE), "D": DENSE, "F": DENSE.T, "b": DENSE[0]})
    for device in gpu, "cuda", "cuda:0", cupy.cuda.Device(0), need("torch").device("cuda", 0):
        found = csparse.load_all(path, device)
        assert found["A"].device == "cuda:0"
        for name, expected in ("D", DENSE), ("F", DENSE.T), ("b", DENSE[0]):
            np.testing.assert_array_equal(found[name].get(), expected)
    np.testing.assert_array_equal(csparse.load(path, "D", gpu, rows=(1, 3)).get(), DENSE[1:])
    np.testing.assert_array_equal(csparse.load(path).to_cupy().get().toarray(), DENSE)
    with pytest.raises(ValueError, match="on cuda:0 and the other operand on cpu"):
        found["A"] @ DENSE[0]
    with pytest.raises(csparse.Error, match="float64 would round"):
        csparse.Matrix([[2**53 + 1]]).to_cupy()


def triangle():
    lower = scipy.sparse.csr_array(np.tril(DENSE[:, :3]))
    arrays = lower.indptr + 1, lower.indices + 1, lower.data
    return csparse.Matrix.from_arrays(*arrays, (3, 3), base=1, kind="symmetric")


def twice(matrix):
    return repr(matrix), matrix @ matrix


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_keeps_the_settings(protocol):
    found = pickle.loads(pickle.dumps(triangle(), protocol))
    assert repr(found) == (
        "<csparse.Matrix 3x3 csr, 3 entries, float64, int32 indices, symmetric (lower), base 1, "
        "on cpu>"
    )
    assert found.to_scipy().toarray().tolist() == [[1, 0, 5], [0, 0, 6], [5, 6, 0]]


def test_a_pickle_goes_out_of_band_and_is_checked():
    matrix, buffers = random_matrix((400, 300), 20_000), []
    small = pickle.dumps(csparse.Matrix(matrix), 5, buffer_callback=buffers.append)
    assert len(small) < 100
    assert_same_bits(pickle.loads(small, buffers=buffers).to_scipy(), matrix)
    damaged = bytearray(buffers[0])
    damaged[100_000] ^= 1
    with pytest.raises(csparse.Error, match="checksum"):
        pickle.loads(small, buffers=[damaged])


def test_a_copy_shares_nothing():
    ours = csparse.Matrix(DENSE)
    for make in copy.copy, copy.deepcopy:
        make(ours).arrays()[2][:] = 0
    np.testing.assert_array_equal(ours.to_scipy().toarray(), DENSE)


@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.parametrize("how", ["fork", "spawn", "gpu-spawn"])
def test_matrices_and_errors_cross_processes(how, request, child_python):
    ours = triangle().to(request.getfixturevalue("gpu") if "gpu" in how else None)
    with ProcessPoolExecutor(1, get_context(how.removeprefix("gpu-"))) as pool:
        seen, square = pool.submit(twice, ours).result()
        with pytest.raises(FileNotFoundError, match=r"missing\.csp: cannot open"):
            pool.submit(csparse.load, "missing.csp").result()
    assert (seen, square.device) == (repr(ours), ours.device)
    dense = ours.to_scipy().toarray()
    np.testing.assert_array_equal(square.to_scipy().toarray(), dense @ dense)


def test_a_pickle_from_a_missing_gpu_arrives_on_the_host():
    found = csparse.Matrix.__new__(csparse.Matrix)
    with pytest.warns(RuntimeWarning, match="from cuda:99 arrives on the host"):
        found.__setstate__((csparse.dumps(triangle()), 99))
    assert repr(found) == repr(triangle())


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_a_notebook_shows_the_pattern(layout):
    def cells(matrix):
        found = re.findall(r"M(\d+) (\d+)", matrix._repr_html_())
        return sorted((int(row), int(col)) for col, row in found)

    assert cells(triangle()) == [(0, 0), (0, 2), (1, 2), (2, 0), (2, 1)]
    wide = scipy.sparse.coo_array(([1, 1], ([0, 959], [9599, 100])), (960, 9600)).asformat(layout)
    assert cells(csparse.Matrix(wide)) == [(0, 95), (95, 1)]
    assert cells(csparse.Matrix(np.zeros((0, 0)))) == []
    assert "&lt;csparse.Matrix 3x3" in triangle()._repr_html_()
