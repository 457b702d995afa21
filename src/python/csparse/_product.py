"""The @ operator: choosing the type and making the result, around the library's products."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from . import _c
from ._arguments import DTYPES, element_type
from ._arrays import empty, library_of, view_of
from ._c import Type
from ._errors import bad_value
from ._handle import Handle
from ._places import device_name, stream_for

_STAND_INS = {Type.PATTERN: np.dtype(bool), Type.BF16: np.dtype("float32")}


def _common_type(*types: int) -> Type:
    """NumPy's promotion, to a type that the library computes in."""
    promoted = np.result_type(*({**DTYPES, **_STAND_INS}[Type(each)] for each in types))
    floating = np.result_type(promoted, "float32") if promoted.kind in "fc" else "float64"
    return element_type("the product", floating)


def _check_places(matrix: Handle, other: int | None) -> None:
    if matrix.device != other:
        places = f"{device_name(matrix.device)} and the other operand on {device_name(other)}"
        raise bad_value(f"the matrix is on {places}; Matrix.to moves a matrix")


def times_sparse(left: Handle, right: Handle) -> Handle:
    _check_places(left, right.device)
    kind = _common_type(left.info.value_type, right.info.value_type)
    return left.cast(kind).derive("spgemm", right.cast(kind))


def times_dense(matrix: Handle, operand: Any, is_on_left: bool = False) -> Any:
    """A x, or else x A, which is the transpose of A^T x^T."""
    if getattr(operand, "requires_grad", False) and sys.modules["torch"].is_grad_enabled():
        raise bad_value(
            "this product has no gradient; multiply by to_torch(), or detach the tensor"
        )
    x, info = view_of("the dense operand", operand), matrix.info
    _check_places(matrix, x.device)
    is_block = len(x.shape) == 2
    inner, outer = (info.rows, info.cols) if is_on_left else (info.cols, info.rows)
    if x.shape[-1 if is_on_left else 0] != inner:
        shapes = ((info.rows, info.cols), x.shape)[:: -1 if is_on_left else 1]
        raise bad_value(f"cannot multiply the shapes {shapes[0]} and {shapes[1]}")
    if is_on_left and is_block:
        x = view_of("the dense operand", x.array.T)
    kind = _common_type(info.value_type, x.type)
    if x.type != kind:
        x = x.converted(kind)
    if DTYPES[kind].kind == "c":  # the library widens real values as it goes
        matrix = matrix.cast(kind)
    result = empty(library_of(x.array), x.device, kind, (outer, *x.shape[1:]), x.order)
    y, scalars = view_of("the result", result), np.array([1, 0], DTYPES[kind])
    one, zero = scalars.ctypes.data, scalars.ctypes.data + scalars.itemsize
    op, name = _c.Op.T if is_on_left else _c.Op.N, "spmm" if is_block else "spmv"
    _c.call(name, op, one, matrix, x.dense(), zero, y.dense(), stream_for(x.device))
    return result.T if is_on_left and is_block else result
