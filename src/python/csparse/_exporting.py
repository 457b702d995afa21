"""The matrix that a descriptor means, in the form that SciPy, CuPy or PyTorch can hold."""

from __future__ import annotations

import ctypes as c
from typing import Any

from . import _c
from ._c import Type
from ._errors import Status, make_error
from ._handle import Handle
from ._places import parse_device, stream_for

_WIDER = {Type.PATTERN: Type.F64, Type.F16: Type.F32, Type.BF16: Type.F32}
_CUPY_TYPES = Type.BOOL, Type.F32, Type.F64, Type.C64, Type.C128


def general(matrix: Handle, device: int | None) -> Handle:
    """The matrix itself, if it is general and in that place."""
    if matrix.device != device:
        matrix = matrix.copy_to(device)
    return matrix if matrix.info.settings.kind == _c.Kind.GENERAL else matrix.derive("expand")


def _arrays(library: str, checked: Handle, result: Handle) -> list[Any]:
    """Those of `result`, counted from 0. They are all shared with `checked`, or none is: if only
    the values were, sorting the other matrix in place would scramble ours."""
    if result is checked:
        # SciPy sorts in place on the way to max, abs and spsolve.
        is_frozen = library == "numpy" and any(checked.is_read_only) and not checked.is_canonical()
        if result.info.settings.base == 0 and not is_frozen:
            checked.share()
            return checked.wrapped(library)
        result = result.copy_to(result.device)
    arrays = result.wrapped(library)
    if result.info.settings.base:
        arrays[0] -= 1
        arrays[1] -= 1
        if result.device is not None:  # so that the arrays are ready on every stream
            _finish(library, result.device)
    return arrays


def _finish(library: str, device: int) -> None:
    if library == "torch":
        import torch

        torch.cuda.current_stream(device).synchronize()
    else:
        import cupy

        cupy.cuda.get_current_stream().synchronize()


def to_scipy(owner: Handle) -> Any:
    import scipy.sparse

    checked = owner.checked()
    matrix = general(checked, None)
    info = matrix.info
    # SciPy has one index type, and would itself widen one that cannot count the rows or columns.
    index_type = Type.I64 if max(info.rows, info.cols) >= 2**31 else info.offset_type
    matrix = matrix.cast(_WIDER.get(info.value_type, Type.SAME_TYPE), index_type)
    offsets, indices, values = _arrays("numpy", checked, matrix)
    kind = scipy.sparse.csr_array if info.layout == _c.Layout.CSR else scipy.sparse.csc_array
    return kind((values, indices, offsets), shape=(info.rows, info.cols), copy=False)


def _exactly_in_f64(matrix: Handle) -> Handle:
    cast, equal = matrix.cast(Type.F64), c.c_int()
    again = cast.cast(matrix.info.value_type)
    _c.call("equal", c.byref(equal), matrix, again, stream_for(matrix.device))
    if not equal.value:
        message = "CuPy has no sparse matrices of integers, and float64 would round one of these"
        raise make_error(Status.OVER_LIMIT, message)
    return cast


def to_cupy(owner: Handle) -> Any:
    import cupy
    import cupyx.scipy.sparse as sparse

    checked = owner.checked()
    matrix = general(checked, parse_device("cuda") if owner.device is None else owner.device)
    info = matrix.info
    if max(info.rows, info.cols) >= 2**31:
        message = f"the matrix is {info.rows} x {info.cols}, and CuPy's indices have 32 bits"
        raise make_error(Status.OVER_LIMIT, message)
    if info.value_type not in (*_CUPY_TYPES, *_WIDER):
        matrix = _exactly_in_f64(matrix)
    matrix = matrix.cast(_WIDER.get(info.value_type, Type.SAME_TYPE), Type.I32)
    kind = sparse.csr_matrix if info.layout == _c.Layout.CSR else sparse.csc_matrix
    with cupy.cuda.Device(matrix.device):
        offsets, indices, values = _arrays("cupy", checked, matrix)
        return kind((values, indices, offsets), shape=(info.rows, info.cols), copy=False)


def to_torch(owner: Handle) -> Any:
    import torch

    checked = owner.checked()
    matrix = general(checked, owner.device)
    info = matrix.info
    if info.value_type == Type.PATTERN:
        matrix = matrix.cast(Type.F64)
    if not matrix.is_canonical():  # PyTorch computes wrong answers from such a matrix
        matrix = matrix.derive("canonicalize")
    wide = max(info.rows, info.cols) >= 2**31
    matrix = matrix.cast(indices=Type.I64 if wide else matrix.info.offset_type)
    layout = torch.sparse_csr if info.layout == _c.Layout.CSR else torch.sparse_csc
    arrays = _arrays("torch", checked, matrix)
    options = {"layout": layout, "device": arrays[2].device, "check_invariants": False}
    return torch.sparse_compressed_tensor(*arrays, (info.rows, info.cols), **options)
