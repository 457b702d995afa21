"""The C API as ctypes sees it. The tests compare each struct and number with the headers."""

from __future__ import annotations

import ctypes as c
from enum import IntEnum
from typing import Any

from . import _native
from ._errors import Error, Status, make_error

Type = IntEnum(
    "Type",
    "SAME_TYPE PATTERN BOOL I8 I16 I32 I64 U8 U16 U32 U64 F16 BF16 F32 F64 C64 C128",
    start=0,
)
Memory = IntEnum("Memory", "HOST CUDA", start=0)
Layout = IntEnum("Layout", "CSR CSC")
Kind = IntEnum("Kind", "GENERAL SYMMETRIC HERMITIAN TRIANGULAR", start=0)
Fill = IntEnum("Fill", "LOWER UPPER", start=0)
Diagonal = IntEnum("Diagonal", "NON_UNIT UNIT", start=0)
Order = IntEnum("Order", "COLUMN_MAJOR ROW_MAJOR", start=0)
Op = IntEnum("Op", "N T H", start=0)
Base = IntEnum("Base", "ZERO ONE")
Compression = IntEnum("Compression", "NONE FAST SMALL")
EntryKind = IntEnum("EntryKind", "MATRIX DENSE VALUES", start=0)


def _fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


class Place(c.Structure):
    _fields_ = _fields((c.c_int, "memory device"), (c.c_void_p, "stream"))


class Settings(c.Structure):
    _fields_ = _fields((c.c_int, "kind fill diagonal base"))


class Info(c.Structure):
    _fields_ = _fields(
        (c.c_int64, "rows cols nnz"),
        (c.c_int, "layout offset_type index_type value_type"),
        (Settings, "settings"),
    )


class Arrays(c.Structure):
    _fields_ = _fields(
        (c.c_int64, "rows cols nnz"),
        (c.c_void_p, "offsets indices values"),
        (c.c_int, "offset_type index_type value_type base"),
        (Place, "place"),
    )


class Dense(c.Structure):
    _fields_ = _fields(
        (c.c_void_p, "data"),
        (c.c_int64, "rows cols leading"),
        (c.c_int, "type order"),
        (Place, "place"),
    )


class Triplets(c.Structure):
    _fields_ = _fields(
        (c.c_int64, "rows cols count"),
        (c.c_void_p, "row_indices col_indices values"),
        (c.c_int, "index_type value_type base"),
        (Place, "place"),
    )


class ReadOptions(c.Structure):
    _fields_ = _fields(
        (c.c_uint64, "size"),
        (Place, "place"),
        (c.c_int, "offset_type index_type value_type base layout format keep_triangle threads"),
        (c.c_int64, "timeout_ms"),
        (c.c_char_p, "name"),
        (c.c_int64, "position"),
        (c.c_int, "petsc_scalar max_nesting"),
        (c.c_int64, "max_bytes max_dimension max_entries max_record_bytes"),
        (c.c_int64, "max_line_bytes max_inflated_bytes mirror_all"),
        (c.c_void_p, "warn context progress"),
        (c.c_int64, "deadline_ms stored_only"),
        (c.c_int, "input_base input_layout"),
        (c.c_int64, "input_rows input_cols"),
    )


class WriteOptions(c.Structure):
    _fields_ = _fields(
        (c.c_uint64, "size"),
        (c.c_void_p, "stream"),
        (c.c_int, "format no_fsync"),
        (c.c_int64, "timeout_ms"),
        (c.c_int, "threads compression"),
        (c.c_char_p, "name"),
        (c.POINTER(c.c_char_p), "metadata"),
        (c.c_int64, "values_only"),
        (c.c_void_p, "progress context"),
        (c.c_int64, "deadline_ms codec_version append background petsc_integer_bits"),
    )


class Entry(c.Structure):
    _fields_ = _fields(
        (Info, "info"),
        (c.c_void_p, "offsets indices values"),
        (c.c_char_p, "name"),
        (c.POINTER(c.c_char_p), "metadata"),
        (c.c_int64, "position"),
        (c.c_int, "kind"),
        (c.c_uint64, "pattern_digest"),
        (c.c_int, "is_dense"),
    )


class Contents(c.Structure):
    _fields_ = _fields(
        (c.c_int, "format"),
        (c.c_int64, "bytes entry_count"),
        (c.POINTER(c.POINTER(Entry)), "entries"),
    )


class Endpoint(c.Structure):
    _fields_ = _fields(
        (c.c_int, "kind fd"),
        (c.c_char_p, "path"),
        (c.c_void_p, "bytes size new_bytes written read write context"),
    )


class Item(c.Structure):
    _fields_ = _fields((c.c_char_p, "name"), (c.c_void_p, "matrix"), (Dense, "dense"))


library = c.CDLL(_native.__file__)
for _result, _names in (
    (c.c_char_p, "last_error format_name"),
    (Info, "get_info"),
    (Arrays, "get_arrays"),
    (Endpoint, "path fd buffer new_buffer"),
):
    for _name in _names.split():
        getattr(library, f"csparse_{_name}").restype = _result


def invoke(name: str, *arguments: Any) -> Any:
    """The result of csparse_<name>, which runs without the GIL.

    Every integer is passed in 64 bits. On the supported platforms that also suits a pointer and a
    narrower parameter.
    """
    widened = [c.c_int64(each) if isinstance(each, int) else each for each in arguments]
    return getattr(library, f"csparse_{name}")(*widened)


def last_error(status: int) -> Error:
    message = invoke("last_error").decode(errors="backslashreplace")
    return make_error(Status(status), message, invoke("last_errno"))


def call(name: str, *arguments: Any) -> None:
    """Invokes a call that returns a status, and raises its failure."""
    if status := invoke(name, *arguments):
        raise last_error(status)


def _formats() -> dict[str, int]:
    found: dict[str, int] = {}
    while name := invoke("format_name", len(found) + 1):
        found[name.decode()] = len(found) + 1
    return found


FORMATS = _formats()
TRAIT_NAMES = 16


class Owned:
    """A result of the library, which csparse_<release> frees when this object goes.

    It is made before the call that fills `out`, so that no KeyboardInterrupt can come in between.
    """

    def __init__(self, release: str, empty: Any = None) -> None:
        self._release = getattr(library, f"csparse_{release}")
        self._empty = c.c_void_p if empty is None else empty
        self._as_parameter_ = self._empty()

    @property
    def out(self) -> Any:
        return c.byref(self._as_parameter_)

    @property
    def held(self) -> Any:
        return self._as_parameter_

    def close(self) -> Any:
        """Frees it now, and returns what that call does."""
        held, self._as_parameter_ = self._as_parameter_, self._empty()
        return self._release(held)

    def __del__(self) -> None:
        if hasattr(self, "_as_parameter_"):
            self._release(self._as_parameter_)

    def __reduce__(self) -> Any:
        raise TypeError("a pointer into libcsparse cannot be copied")
