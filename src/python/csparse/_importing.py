"""Matrices from the arrays of SciPy, CuPy and PyTorch."""

from __future__ import annotations

import ctypes as c
from typing import Any

from . import _c
from ._arguments import TYPE_NAMES, pair
from ._arrays import View, is_sparse, library_of, view_of
from ._errors import bad_type, bad_value
from ._handle import Handle
from ._places import device_name, place_of, stream_for

_INDEX_TYPES = _c.Type.I32, _c.Type.I64


def _vectors(**arrays: Any) -> list[View]:
    """Two of integers, and then any values, which are as many as the second."""
    views = {name: view_of(name, each, (1,)) for name, each in arrays.items() if each is not None}
    names = list(arrays)
    for name in names[:2]:
        view = views.get(name)
        if not view or ("int" not in TYPE_NAMES[view.type] and view.shape != (0,)):
            raise bad_type(f"{name} must be an array of integers")
    if len({view.device for view in views.values()}) > 1:
        found = ", ".join(f"{name} on {device_name(view.device)}" for name, view in views.items())
        raise bad_value(f"the arrays are in different places: {found}")
    if names[2] in views and views[names[2]].shape != views[names[1]].shape:
        counts = views[names[2]].shape[0], views[names[1]].shape[0]
        raise bad_value(f"there are {counts[0]} {names[2]} for {counts[1]} {names[1]}")
    return list(views.values())


def _values(views: list[View]) -> tuple[int | None, _c.Type]:
    return (views[2].address, views[2].type) if len(views) == 3 else (None, _c.Type.PATTERN)


def from_compressed(
    offsets: Any, indices: Any, values: Any, shape: Any, layout: int, base: int = 0
) -> Handle:
    """Shares all of the arrays or none, since a sort in place would otherwise tear them apart."""
    rows, cols = pair("shape", shape)
    views = _vectors(offsets=offsets, indices=indices, values=values)
    lines = rows if layout == _c.Layout.CSR else cols
    if views[0].shape != (lines + 1,):
        raise bad_value(f"there are {views[0].shape[0]} offsets, expected {lines + 1}")
    types = [view.type for view in views]
    if not (types[0] in _INDEX_TYPES and types[1] in _INDEX_TYPES and types[0] >= types[1]):
        types[:2] = _c.Type.I64, _c.Type.I64
    must_copy = any(v.is_copy or v.type != kind for v, kind in zip(views, types, strict=True))
    if must_copy:
        views = [view.converted(kind) for view, kind in zip(views, types, strict=True)]
    address, value_type = _values(views)
    arrays = _c.Arrays(rows, cols, views[1].shape[0], views[0].address, views[1].address, address)
    arrays.offset_type, arrays.index_type, arrays.value_type = types[0], types[1], value_type
    arrays.base, arrays.place = base, place_of(views[0].device)
    made = Handle.borrow(layout, arrays, views)
    made.is_read_only = views[0].is_read_only, views[1].is_read_only, views[-1].is_read_only
    return made


def _from_triplets(row: Any, col: Any, values: Any, shape: Any) -> Handle:
    rows, cols = pair("shape", shape)
    views = _vectors(rows=row, columns=col, values=values)
    if views[0].shape != views[1].shape:
        raise bad_value(f"there are {views[0].shape[0]} rows for {views[1].shape[0]} columns")
    if views[0].type != views[1].type or views[0].type not in _INDEX_TYPES:
        views[:2] = [view.converted(_c.Type.I64) for view in views[:2]]
    place = place_of(views[0].device, stream_for(views[0].device))
    address, value_type = _values(views)
    given = _c.Triplets(rows, cols, views[0].shape[0], views[0].address, views[1].address, address)
    given.index_type, given.value_type, given.place = views[0].type, value_type, place
    return Handle.made_by("from_triplets", c.byref(given), _c.Layout.CSR, place)


def _from_torch(tensor: Any) -> Handle:
    if tensor.dense_dim():
        raise bad_value("the sparse tensor has dense dimensions, expected none")
    tensor, layout = tensor.detach(), str(tensor.layout)
    if layout == "torch.sparse_csr":
        arrays = tensor.crow_indices(), tensor.col_indices(), tensor.values()
        return from_compressed(*arrays, tuple(tensor.shape), _c.Layout.CSR)
    if layout == "torch.sparse_csc":
        arrays = tensor.ccol_indices(), tensor.row_indices(), tensor.values()
        return from_compressed(*arrays, tuple(tensor.shape), _c.Layout.CSC)
    # The public accessors refuse a tensor with repeated entries.
    tensor = tensor.to_sparse_coo()
    row, col = tensor._indices()
    return _from_triplets(row, col, tensor._values(), tuple(tensor.shape))


def _from_scipy_like(matrix: Any) -> Handle:
    layout = getattr(matrix, "format", None)
    if layout == "coo" and hasattr(matrix, "row"):
        return _from_triplets(matrix.row, matrix.col, matrix.data, matrix.shape)
    if layout not in ("csr", "csc"):
        if hasattr(matrix, "check_format"):  # SciPy's conversion trusts the indices of BSR
            matrix.check_format()
        matrix = matrix.tocsr()
    arrays = matrix.indptr, matrix.indices, matrix.data
    return from_compressed(*arrays, matrix.shape, _c.Layout[matrix.format.upper()])


def from_other(other: Any) -> Handle:
    """A sparse matrix of another library, or the elements of a dense array that are not zero."""
    if not is_sparse(other):
        view = view_of("the matrix", other, (2,))
        index_type = _c.Type.I32 if max(view.shape) < 2**31 else _c.Type.I64
        stream = stream_for(view.device)
        return Handle.made_by("from_dense", view.dense(), _c.Layout.CSR, index_type, 0, stream)
    if len(other.shape) != 2:
        raise bad_value(f"the sparse array has {len(other.shape)} dimensions, expected 2")
    return _from_torch(other) if library_of(other) == "torch" else _from_scipy_like(other)
