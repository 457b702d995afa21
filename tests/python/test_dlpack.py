"""DLPack in both directions: with NumPy on the host, and with CuPy and PyTorch on the GPU."""

import ctypes as c
import gc
import weakref

import binding
import numpy as np
import pytest
from support import assert_same_bits, random_matrix

OFFSETS, INDICES, VALUES = range(3)
# A capsule keeps the address of its name, so these must live for good.
NAMES = {False: b"dltensor_versioned", True: b"dltensor"}
USED_NAMES = {False: b"used_dltensor_versioned", True: b"used_dltensor"}
DTYPES = [code for name, code in binding.DTYPES.items() if name not in ("pattern", "bf16")]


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
        place = binding.library().csparse_get_arrays(self.matrix).place
        return 1 + place.memory, place.device

    def __dlpack__(self, **_):
        out = c.c_void_p()
        name = "to_dlpack_legacy" if self.legacy else "to_dlpack"
        binding.call(name, c.byref(out), self.matrix, self.array, None)
        return new_capsule(out, NAMES[self.legacy], None)


def import_matrix(arrays, shape, layout="csr", *, base=0, legacy=False, stream=None):
    options = {} if legacy else {"max_version": (1, 0)}
    capsules = [array.__dlpack__(stream=stream, **options) for array in arrays]
    tensors = [c.c_void_p(capsule_pointer(capsule, NAMES[legacy])) for capsule in capsules]
    matrix = binding.Matrix(
        "from_dlpack_legacy" if legacy else "from_dlpack",
        binding.CSR if layout == "csr" else binding.CSC,
        *map(c.c_int64, shape),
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
    view = binding.library().csparse_get_arrays(matrix)
    return [view.offsets, view.indices, view.values]


class NumPy:
    place, stream = binding.HOST, None
    from_dlpack, upload = staticmethod(np.from_dlpack), staticmethod(np.array)
    download = staticmethod(np.array)

    def address(self, array):
        return array.ctypes.data


class CuPy:
    place = binding.GPU

    def __init__(self):
        cupy = pytest.importorskip("cupy")
        self.from_dlpack, self.upload, self.download = cupy.from_dlpack, cupy.array, cupy.asnumpy
        self.owned_stream = cupy.cuda.Stream(non_blocking=True)
        self.stream = self.owned_stream.ptr

    def address(self, array):
        return array.data.ptr


class PyTorch:
    place = binding.GPU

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
        matrix = binding.from_scipy(expected, peer.place)
        tensors = [peer.from_dlpack(Exported(matrix, array, legacy)) for array in range(3)]
        if expected.nnz:
            assert list(map(peer.address, tensors)) == addresses(matrix)
        alive = weakref.ref(matrix)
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
        assert binding.library().csparse_get_arrays(matrix).place.memory == peer.place.memory
        if expected.nnz:
            assert addresses(matrix) == list(map(peer.address, tensors))
        tensors.clear()
        # These would take the place of arrays that had been freed.
        tensors += [peer.upload(np.ones_like(array)) for array in arrays_of(expected)]
        offsets, indices, values = matrix.arrays()
        assert [offsets.tobytes(), indices.tobytes(), values.tobytes(), values.dtype] == [
            *(array.tobytes() for array in arrays_of(expected)),
            expected.dtype,
        ]


def test_a_write_to_exported_values_reaches_the_matrix(peer):
    matrix = binding.from_scipy(random_matrix((9, 7), 33), peer.place)
    peer.from_dlpack(Exported(matrix, VALUES))[:] = 5
    assert (matrix.arrays()[VALUES] == 5).all()


def test_slices_are_taken_only_if_contiguous(peer):
    expected = random_matrix((9, 7), 33)
    structure = [peer.upload(expected.indptr + 1), peer.upload(expected.indices + 1)]
    values = peer.upload(np.concatenate([np.zeros(33), expected.data]))
    matrix = import_matrix([*structure, values[33:]], (9, 7), base=1, stream=peer.stream)
    assert_same_bits(matrix.to_scipy(), expected)
    with pytest.raises(binding.Error, match="values: the stride is 2"):
        import_matrix([*structure, values[::2]], (9, 7), base=1, stream=peer.stream)


def test_numpy_sees_that_the_structure_is_read_only():
    matrix = binding.from_scipy(random_matrix((9, 7), 33))
    writable = [np.from_dlpack(Exported(matrix, array)).flags.writeable for array in range(3)]
    assert writable == [False, False, True]


def test_read_only_values_stay_so():
    expected = random_matrix((9, 7), 33)
    expected.data.flags.writeable = False
    matrix, zeros = import_matrix(arrays_of(expected), (9, 7)), np.zeros(33)
    mutable_values = c.CFUNCTYPE(c.c_void_p, c.c_void_p)(
        ("csparse_mutable_values", binding.library())
    )
    assert mutable_values(matrix) is None
    with pytest.raises(binding.Error, match="read-only"):
        binding.call("set_values_async", matrix, zeros.ctypes, binding.HOST)
    with pytest.raises(binding.Error, match="read-only"):
        np.from_dlpack(Exported(matrix, VALUES, legacy=True))
    assert not np.from_dlpack(Exported(matrix, VALUES)).flags.writeable
    assert mutable_values(binding.Matrix("copy", matrix, binding.HOST)) is not None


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
    structure = [torch.tensor(array, device=gpu.device) for array in ([0, 2], [0, 1])]
    values = torch.tensor([1.5, -3], dtype=torch.bfloat16, device=gpu.device)
    matrix = import_matrix([*structure, values], (1, 2), stream=1)
    assert matrix.info.value_type == binding.TYPE["bf16"]
    found = torch.from_dlpack(Exported(matrix, VALUES))
    assert (found.dtype, found.tolist()) == (torch.bfloat16, [1.5, -3])


def test_gpu_import_follows_the_producers_stream(gpu):
    torch = pytest.importorskip("torch")
    offsets = torch.tensor([0, 2], device=gpu.device)
    indices, right = torch.tensor([9, 9], device=gpu.device), torch.arange(2, device=gpu.device)
    values, stream = torch.ones(2, device=gpu.device), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(200_000_000)
        indices.copy_(right)
        matrix = import_matrix([offsets, indices, values], (1, 2), stream=stream.cuda_stream)
    assert matrix.arrays()[INDICES].tolist() == [0, 1]
