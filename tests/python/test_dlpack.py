"""DLPack in both directions: with NumPy on the host, and with CuPy and PyTorch on the GPU."""

import ctypes as c
import gc
import weakref

import numpy as np
import pytest
from support import (
    VALUE_TYPES,
    assert_same_bits,
    call,
    copy_of,
    dtype_of,
    host_arrays,
    made_by,
    random_matrix,
)

import csparse
from csparse import _c
from csparse._c import Layout
from csparse._places import place_of

OFFSETS, INDICES, VALUES = range(3)
# A capsule keeps the address of its name, so these must live for good.
NAMES = {False: b"dltensor_versioned", True: b"dltensor"}
USED_NAMES = {False: b"used_dltensor_versioned", True: b"used_dltensor"}
DTYPES = [dtype_of(name) for name in VALUE_TYPES if name not in ("pattern", "bf16")]


def python_api(name, *signature):
    return c.PYFUNCTYPE(*signature)((name, c.pythonapi))


new_capsule = python_api("PyCapsule_New", c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
capsule_pointer = python_api("PyCapsule_GetPointer", c.c_void_p, c.py_object, c.c_char_p)
rename_capsule = python_api("PyCapsule_SetName", c.c_int, c.py_object, c.c_char_p)


class Exported:
    """One array of a matrix, as any library's from_dlpack takes it."""

    def __init__(self, matrix, array, legacy=False):
        self.matrix, self.array, self.legacy = matrix, array, legacy

    def __dlpack_device__(self):
        place = _c.invoke("get_arrays", self.matrix._handle).place
        return 1 + place.memory, place.device

    def __dlpack__(self, **_):
        out = c.c_void_p()
        name = "to_dlpack_legacy" if self.legacy else "to_dlpack"
        call(name, c.byref(out), self.matrix, self.array, None)
        return new_capsule(out, NAMES[self.legacy], None)


def import_matrix(arrays, shape, layout="csr", *, base=0, legacy=False, stream=None):
    options = {} if legacy else {"max_version": (1, 0)}
    capsules = [array.__dlpack__(stream=stream, **options) for array in arrays]
    tensors = [c.c_void_p(capsule_pointer(capsule, NAMES[legacy])) for capsule in capsules]
    matrix = made_by(
        "from_dlpack_legacy" if legacy else "from_dlpack",
        Layout[layout.upper()],
        *shape,
        base,
        *tensors,
        c.c_void_p(stream),
    )
    for capsule in capsules:
        rename_capsule(capsule, USED_NAMES[legacy])
    return matrix


def arrays_of(matrix):
    return [matrix.indptr, matrix.indices, matrix.data]


def addresses(matrix):
    view = _c.invoke("get_arrays", matrix._handle)
    return [view.offsets, view.indices, view.values]


class NumPy:
    place, stream = None, None
    from_dlpack, upload = staticmethod(np.from_dlpack), staticmethod(np.array)
    download = staticmethod(np.array)

    def address(self, array):
        return array.ctypes.data


class CuPy:
    place = 0

    def __init__(self):
        cupy = pytest.importorskip("cupy")
        self.from_dlpack, self.upload, self.download = cupy.from_dlpack, cupy.array, cupy.asnumpy
        self.owned_stream = cupy.cuda.Stream(non_blocking=True)
        self.stream = self.owned_stream.ptr

    def address(self, array):
        return array.data.ptr


class PyTorch:
    place = 0

    def __init__(self):
        self.torch = pytest.importorskip("torch")
        self.from_dlpack = self.torch.from_dlpack
        self.owned_stream = self.torch.cuda.Stream()
        self.stream = self.owned_stream.cuda_stream

    def upload(self, array):
        return self.torch.from_numpy(array).cuda()

    def download(self, array):
        return array.cpu().numpy()

    def address(self, array):
        return array.data_ptr()


@pytest.fixture(params=[NumPy, CuPy, PyTorch], ids=["numpy", "gpu-cupy", "gpu-torch"])
def peer(request):
    if request.param is not NumPy:
        request.getfixturevalue("gpu")
    return request.param()


@pytest.fixture(params=[False, True], ids=["versioned", "legacy"])
def legacy(request):
    return request.param


def samples():
    for dtype in DTYPES:
        matrix = random_matrix((9, 7), 33, "u2" if dtype == "f2" else dtype)
        matrix.data = matrix.data.view(dtype)  # SciPy makes no f16 matrix
        yield matrix
    yield random_matrix((9, 7), 33, layout="csc", index_type="i8")
    yield random_matrix((9, 7), 1)
    yield random_matrix((9, 7), 0)
    yield random_matrix((0, 0), 0)


def test_exports_share_memory_and_outlive_the_matrix(peer, legacy):
    for expected in samples():
        matrix = copy_of(expected, peer.place)
        tensors = [peer.from_dlpack(Exported(matrix, array, legacy)) for array in range(3)]
        if expected.nnz:
            assert list(map(peer.address, tensors)) == addresses(matrix)
        alive = weakref.ref(matrix._handle)
        del matrix
        assert alive() is None
        for tensor, array in zip(tensors, arrays_of(expected), strict=True):
            found = peer.download(tensor)
            assert (found.dtype, found.shape) == (array.dtype, array.shape)
            assert found.tobytes() == array.tobytes()


def test_imports_share_memory_and_outlive_the_arrays(peer, legacy):
    for expected in samples():
        tensors = [peer.upload(array) for array in arrays_of(expected)]
        matrix = import_matrix(
            tensors, expected.shape, expected.format, legacy=legacy, stream=peer.stream
        )
        assert matrix._handle.device == peer.place
        if expected.nnz:
            assert addresses(matrix) == list(map(peer.address, tensors))
        tensors.clear()
        # These would take the place of arrays that had been freed.
        tensors += [peer.upload(np.ones_like(array)) for array in arrays_of(expected)]
        offsets, indices, values = host_arrays(matrix)
        assert [offsets.tobytes(), indices.tobytes(), values.tobytes(), values.dtype] == [
            *(array.tobytes() for array in arrays_of(expected)),
            expected.dtype,
        ]


def test_a_write_to_exported_values_reaches_the_matrix(peer):
    matrix = copy_of(random_matrix((9, 7), 33), peer.place)
    peer.from_dlpack(Exported(matrix, VALUES))[:] = 5
    assert (host_arrays(matrix)[VALUES] == 5).all()


def test_slices_are_taken_only_if_contiguous(peer):
    expected = random_matrix((9, 7), 33)
    structure = [peer.upload(expected.indptr + 1), peer.upload(expected.indices + 1)]
    values = peer.upload(np.concatenate([np.zeros(33), expected.data]))
    matrix = import_matrix([*structure, values[33:]], (9, 7), base=1, stream=peer.stream)
    assert_same_bits(matrix.to_scipy(), expected)
    with pytest.raises(csparse.Error, match="values: the stride is 2"):
        import_matrix([*structure, values[::2]], (9, 7), base=1, stream=peer.stream)


def test_numpy_sees_that_the_structure_is_read_only():
    matrix = copy_of(random_matrix((9, 7), 33))
    writable = [np.from_dlpack(Exported(matrix, array)).flags.writeable for array in range(3)]
    assert writable == [False, False, True]


def test_read_only_values_stay_so():
    expected = random_matrix((9, 7), 33)
    expected.data.flags.writeable = False
    matrix, zeros = import_matrix(arrays_of(expected), (9, 7)), np.zeros(33)
    mutable_values = c.CFUNCTYPE(c.c_void_p, c.c_void_p)(("csparse_mutable_values", _c.library))
    assert mutable_values(matrix._handle) is None
    with pytest.raises(csparse.Error, match="read-only"):
        call("set_values_async", matrix, zeros.ctypes, place_of(None))
    with pytest.raises(csparse.Error, match="read-only"):
        np.from_dlpack(Exported(matrix, VALUES, legacy=True))
    assert not np.from_dlpack(Exported(matrix, VALUES)).flags.writeable
    assert mutable_values(matrix.to("cpu")._handle) is not None


def test_numpy_gets_its_arrays_back_from_the_last_owner(legacy):
    arrays = [array.copy() for array in arrays_of(random_matrix((9, 7), 33))]
    alive = [weakref.ref(array) for array in arrays]
    matrix = import_matrix(arrays, (9, 7), legacy=legacy)
    view = np.from_dlpack(Exported(matrix, INDICES, legacy))
    del arrays, matrix
    gc.collect()
    assert all(array() is not None for array in alive)
    del view
    assert all(array() is None for array in alive)


def test_gpu_pytorch_shares_bf16(gpu):
    torch = pytest.importorskip("torch")
    structure = [torch.tensor(array, device=gpu) for array in ([0, 2], [0, 1])]
    values = torch.tensor([1.5, -3], dtype=torch.bfloat16, device=gpu)
    matrix = import_matrix([*structure, values], (1, 2), stream=1)
    assert matrix.dtype == "bfloat16"
    found = torch.from_dlpack(Exported(matrix, VALUES))
    assert (found.dtype, found.tolist()) == (torch.bfloat16, [1.5, -3])


def test_gpu_import_follows_the_producers_stream(gpu):
    torch = pytest.importorskip("torch")
    offsets = torch.tensor([0, 2], device=gpu)
    indices, right = torch.tensor([9, 9], device=gpu), torch.arange(2, device=gpu)
    values, stream = torch.ones(2, device=gpu), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(200_000_000)
        indices.copy_(right)
        matrix = import_matrix([offsets, indices, values], (1, 2), stream=stream.cuda_stream)
    assert host_arrays(matrix)[INDICES].tolist() == [0, 1]
