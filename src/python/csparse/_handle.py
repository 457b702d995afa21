"""A csparse_matrix, and what Python must know of who else can reach its arrays."""

from __future__ import annotations

import ctypes as c
from typing import Any

from . import _c
from ._arrays import View, library_of, wrap
from ._background import await_users_of
from ._errors import Error, bad_value
from ._places import device_of, place_of, stream_for


def _lines(info: Any) -> int:
    return int(info.rows if info.layout == _c.Layout.CSR else info.cols)


class Handle(_c.Owned):
    """The library trusts offsets and indices once it has validated them. Python code that shares
    them may change them at any time, as SciPy's sort_indices and eliminate_zeros do. So every call
    on such a matrix goes through checked()."""

    def __init__(self) -> None:
        super().__init__("destroy")
        self.views: list[View] = []  # of borrowed offsets, indices and any values
        self.origin: Handle | None = None  # whose arrays a checked matrix has
        self.is_shared = False
        self.is_read_only = (False, False, False)  # the offsets, the indices and the values

    @classmethod
    def made_by(cls, name: str, *arguments: Any) -> Handle:
        made = cls()
        _c.call(name, made.out, *arguments)
        return made

    @classmethod
    def borrow(cls, layout: int, arrays: _c.Arrays, views: list[View]) -> Handle:
        made = cls()
        made.views = views
        arrays.place.stream = stream_for(device_of(arrays.place))
        _c.call(f"{_c.Layout(layout).name.lower()}_borrow", made.out, c.byref(arrays), None, None)
        return made

    @property
    def info(self) -> Any:
        return _c.invoke("get_info", self)

    @property
    def device(self) -> int | None:
        return device_of(_c.invoke("get_arrays", self).place)

    def present_arrays(self) -> Any:
        """Where the arrays are now, and how many entries they still have: SciPy drops zeros and
        repeated entries in place."""
        arrays, info = _c.invoke("get_arrays", self), self.info
        if not self.is_shared:
            return arrays
        for name, view in zip(("offsets", "indices", "values"), self.views, strict=False):
            setattr(arrays, name, view.present_address())
        if device_of(arrays.place) is None:
            offset = c.c_int32 if arrays.offset_type == _c.Type.I32 else c.c_int64
            end = offset.from_address(arrays.offsets + _lines(info) * c.sizeof(offset)).value
            arrays.nnz = min(max(end - arrays.base, 0), arrays.nnz)
        return arrays

    def checked(self) -> Handle:
        """A matrix over the same arrays, validated as they are now."""
        if not self.is_shared:
            return self
        info = self.info
        try:
            fresh = Handle.borrow(info.layout, self.present_arrays(), self.views)
        except Error as error:
            if error.status != "BAD_ARGUMENT":
                raise
            raise bad_value(f"the matrix's shared arrays were changed in place: {error}") from None
        _c.call("set_settings", fresh, info.settings)
        fresh.origin, fresh.is_read_only = self, self.is_read_only
        return fresh

    def share(self) -> None:
        """Comes before the arrays are given out. A background save may still read the pattern."""
        owner = self.origin or self
        await_users_of(owner)
        owner.is_shared = True

    def is_canonical(self) -> bool:
        canonical = c.c_int()
        _c.call("validate", c.byref(canonical), self, stream_for(self.device))
        return bool(canonical.value)

    def derive(self, name: str, *arguments: Any) -> Handle:
        """What csparse_<name>(&out, matrix, arguments..., stream) makes."""
        return Handle.made_by(name, self, *arguments, stream_for(self.device))

    def copy_to(self, device: int | None) -> Handle:
        return Handle.made_by("copy", self, place_of(device, stream_for(self.device, device)))

    def cast(self, values: int = _c.Type.SAME_TYPE, indices: int = _c.Type.SAME_TYPE) -> Handle:
        """The matrix itself, if it has those types."""
        info, same = self.info, _c.Type.SAME_TYPE
        if values in (same, info.value_type) and (
            indices == same or indices == info.offset_type == info.index_type
        ):
            return self
        return self.derive("cast", indices, indices, values)

    def wrapped(self, library: str) -> list[Any]:
        """The offsets, the indices and the values, which are None for a pattern."""
        info, arrays = self.info, _c.invoke("get_arrays", self)
        if library == "torch" and {library_of(view.array) for view in self.views} == {library}:
            # The lender's own tensors follow their storage if it moves.
            offsets, *rest = (view.array for view in self.views)
            return [offsets, *(each[: info.nnz] for each in rest), None][:3]
        parts = (
            (arrays.offsets, _c.Type(info.offset_type), _lines(info) + 1),
            (arrays.indices, _c.Type(info.index_type), info.nnz),
            (arrays.values, _c.Type(info.value_type), info.nnz),
        )
        device = device_of(arrays.place)
        return [
            None if part[1] == _c.Type.PATTERN else wrap(library, self, device, *part, is_read_only)
            for part, is_read_only in zip(parts, self.is_read_only, strict=True)
        ]
