"""Dense arrays of NumPy, CuPy and PyTorch: views of theirs, and theirs over our memory."""

from __future__ import annotations

import importlib
import importlib.util
import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _c
from ._arguments import DTYPES, TYPE_NAMES, element_type
from ._errors import Status, bad_type, bad_value, make_error
from ._places import place_of


def library_of(array: Any) -> str:
    for name, class_name in ("cupy", "ndarray"), ("torch", "Tensor"):
        if (module := sys.modules.get(name)) and isinstance(array, getattr(module, class_name)):
            return name
    return "numpy"


def library_for(device: int | None) -> str:
    """Whose arrays a caller gets who has not given one: on a GPU, those already in use."""
    if device is None:
        return "numpy"
    for is_there in sys.modules.get, importlib.util.find_spec:
        for name in "cupy", "torch":
            if is_there(name):
                return name
    raise make_error(Status.UNSUPPORTED, "a dense array on a GPU needs CuPy or PyTorch")


@dataclass(eq=False)
class View:
    """The elements of `array`, which lie side by side."""

    array: Any
    address: int
    type: _c.Type
    device: int | None
    order: _c.Order
    is_copy: bool
    is_read_only: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.array.shape)

    def present_address(self) -> int:
        """PyTorch may move or shrink the memory under a tensor, as share_memory_ does."""
        if library_of(self.array) != "torch":
            return self.address
        _check_storage(self.array)
        return int(self.array.data_ptr())

    def dense(self) -> _c.Dense:
        """A vector is a column-major column, and an array of one column is row-major."""
        rows, cols = (*self.shape, 1)[:2]
        leading = max(cols if self.order == _c.Order.ROW_MAJOR else rows, 1)
        place = place_of(self.device)
        return _c.Dense(self.address, rows, cols, leading, self.type, self.order, place)

    def converted(self, to: _c.Type) -> View:
        """Always a copy."""
        name = TYPE_NAMES[to]
        if library_of(self.array) == "torch":
            return view_of("", self.array.to(getattr(sys.modules["torch"], name), copy=True))
        if self.device is None:
            return view_of("", self.array.astype(name))
        with self.array.device:
            return view_of("", self.array.astype(name))


def _check_storage(tensor: Any) -> None:
    last = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    needed = (tensor.storage_offset() + last + 1) * tensor.element_size()
    if tensor.numel() and tensor.untyped_storage().nbytes() < needed:
        raise bad_value("a tensor's storage has been made too small for it")


def _order(dimensions: int, is_row_major: bool) -> _c.Order:
    return _c.Order.ROW_MAJOR if dimensions == 2 and is_row_major else _c.Order.COLUMN_MAJOR


def _view_of_numpy(what: str, given: Any) -> View:
    if (masked := sys.modules.get("numpy.ma")) and isinstance(given, masked.MaskedArray):
        raise bad_type(f"{what} is a masked array, whose mask would be lost; pass its filled()")
    array = found = np.asarray(given)
    if array.dtype.kind in "OSU" and not isinstance(given, np.ndarray):
        raise bad_type(f"{what} is of type {type(given).__name__}, expected a matrix or an array")
    kind = element_type(f"the dtype of {what}", array.dtype)
    flags = array.flags
    if not (flags.forc and flags.aligned and array.dtype.isnative):
        array = array.astype(array.dtype.newbyteorder("="), order="C")
    order = _order(array.ndim, array.flags.c_contiguous)
    is_copy = array is not found or isinstance(given, list | tuple)
    return View(array, array.ctypes.data, kind, None, order, is_copy, not array.flags.writeable)


def _view_of_cupy(what: str, given: Any) -> View:
    kind, array = element_type(f"the dtype of {what}", given.dtype), given
    if not (given.flags.c_contiguous or given.flags.f_contiguous):
        with given.device:
            array = given.copy()
    order = _order(array.ndim, array.flags.c_contiguous)
    return View(array, array.data.ptr, kind, array.device.id, order, array is not given)


def _view_of_torch(what: str, given: Any) -> View:
    if given.device.type not in ("cpu", "cuda") or given.is_nested or is_sparse(given):
        raise bad_type(f"{what} is not a plain dense tensor on the CPU or a CUDA device")
    kind = element_type(f"the dtype of {what}", given.dtype)
    _check_storage(given)
    tensor = given.detach().resolve_conj().resolve_neg()
    if not (tensor.ndim == 2 and tensor.T.is_contiguous()):
        tensor = tensor.contiguous()
    device = tensor.device.index if tensor.is_cuda else None
    order, address = _order(tensor.ndim, tensor.is_contiguous()), tensor.data_ptr()
    return View(tensor, address, kind, device, order, address != given.data_ptr())


_VIEWS = {"numpy": _view_of_numpy, "cupy": _view_of_cupy, "torch": _view_of_torch}


def view_of(what: str, array: Any, dimensions: tuple[int, ...] = (1, 2)) -> View:
    """Copies only an array that has gaps, or is not aligned, or has the other byte order."""
    view = _VIEWS[library_of(array)](what, array)
    if len(view.shape) not in dimensions:
        expected = " or ".join(map(str, dimensions))
        hint = "; put a number in a list" * (not view.shape)
        raise bad_value(f"{what} has {len(view.shape)} dimensions, expected {expected}{hint}")
    return view


def is_sparse(data: Any) -> bool:
    if library_of(data) == "torch":
        return bool(data.layout != sys.modules["torch"].strided)
    return hasattr(data, "tocsr")


def empty(
    library: str, device: int | None, kind: _c.Type, shape: tuple[int, ...], order: int
) -> Any:
    module, by_rows = importlib.import_module(library), order == _c.Order.ROW_MAJOR
    if library == "torch":
        where = "cpu" if device is None else f"cuda:{device}"
        flat = module.empty(math.prod(shape), dtype=getattr(module, TYPE_NAMES[kind]), device=where)
        return shaped(flat, shape, order)
    if device is None:
        return module.empty(shape, DTYPES[kind], "C" if by_rows else "F")
    with module.cuda.Device(device):
        return module.empty(shape, DTYPES[kind], "C" if by_rows else "F")


def shaped(flat: Any, shape: tuple[int, ...], order: int) -> Any:
    if len(shape) == 1:
        return flat
    return flat.reshape(shape) if order == _c.Order.ROW_MAJOR else flat.reshape(shape[::-1]).T


class _Lent:
    """Memory that an array library wraps. Its array keeps this object, and so the owner, alive."""

    def __init__(self, owner: Any, protocol: str, **interface: Any) -> None:
        self.owner = owner
        setattr(self, protocol, {"version": 3, **interface})


def wrap(
    library: str,
    owner: Any,
    device: int | None,
    address: int | None,
    kind: _c.Type,
    count: int,
    is_read_only: bool = False,
) -> Any:
    """A vector over memory on which all work is finished."""
    if not address or not count:
        return empty(library, device, kind, (0,), _c.Order.COLUMN_MAJOR)
    protocol = "__array_interface__" if device is None else "__cuda_array_interface__"
    data = address, is_read_only
    if library == "torch":  # as bytes, since neither protocol has all of its types
        torch = importlib.import_module("torch")
        size = count * _c.invoke("type_size", kind)
        lent = _Lent(owner, protocol, data=data, shape=(size,), typestr="|u1")
        if device is None:  # a tensor cannot be read-only
            raw = torch.from_numpy(np.array(lent) if is_read_only else np.asarray(lent))
        else:
            raw = torch.as_tensor(lent, device=f"cuda:{device}")
        return raw.view(getattr(torch, TYPE_NAMES[kind]))
    lent = _Lent(owner, protocol, data=data, shape=(count,), typestr=DTYPES[kind].str)
    if device is None:
        return np.asarray(lent)
    cupy = importlib.import_module("cupy")
    with cupy.cuda.Device(device):
        return cupy.asarray(lent)
