"""Keyword options. They are those of <csparse/io.h>, with strings and dtypes for its numbers."""

from __future__ import annotations

import ctypes as c
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, TypedDict, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from . import _c
from ._arguments import choice, element_type, integer, text
from ._errors import bad_type, bad_value


class ReadOptions(TypedDict, total=False):
    dtype: DTypeLike
    index_dtype: DTypeLike
    offset_dtype: DTypeLike
    base: int
    layout: Literal["csr", "csc"]
    format: str
    keep_triangle: bool
    threads: int
    timeout_ms: int
    deadline_ms: int
    petsc_scalar: DTypeLike
    max_nesting: int
    max_bytes: int
    max_dimension: int
    max_entries: int
    max_record_bytes: int
    max_line_bytes: int
    max_inflated_bytes: int
    mirror_all: bool
    stored_only: bool
    input_base: int
    input_layout: Literal["csr", "csc"]
    input_rows: int
    input_cols: int


class WriteOptions(TypedDict, total=False):
    name: str
    metadata: Mapping[str, str]
    format: str
    compression: Literal["none", "fast", "small"]
    no_fsync: bool
    values_only: bool
    threads: int
    timeout_ms: int
    deadline_ms: int
    codec_version: int
    petsc_integer_bits: int


def flag(what: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_):
        raise bad_type(f"{what} is of type {type(value).__name__}, expected True or False")
    return bool(value)


def _base(what: str, value: Any) -> int:
    if integer(what, value) > 1:
        raise bad_value(f"{what} is {value}, expected 0 or 1")
    return _c.Base.ONE if value else _c.Base.ZERO


def _metadata(what: str, value: Any) -> Any:
    if not isinstance(value, Mapping):
        raise bad_type(f"{what} is of type {type(value).__name__}, expected a dict of strings")
    texts = []
    for key, content in value.items():
        texts += [text(f"a key of {what}", key), text(f"{what}[{key!r}]", content)]
    return (c.c_char_p * (len(texts) + 1))(*texts, None)


_FIELDS = {"dtype": "value_type", "index_dtype": "index_type", "offset_dtype": "offset_type"}

# Any other option is a 64-bit integer.
_CONVERTERS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys([*_FIELDS, "petsc_scalar"], element_type),
    **dict.fromkeys(["base", "input_base"], _base),
    **dict.fromkeys(["layout", "input_layout"], partial(choice, choices=_c.Layout)),
    **dict.fromkeys(["threads", "max_nesting"], partial(integer, bits=32)),
    **dict.fromkeys(["keep_triangle", "mirror_all", "stored_only"], flag),
    **dict.fromkeys(["no_fsync", "values_only"], flag),
    "format": partial(choice, choices=_c.FORMATS),
    "compression": partial(choice, choices=_c.Compression),
    "name": text,
    "metadata": _metadata,
}

_Struct = TypeVar("_Struct", _c.ReadOptions, _c.WriteOptions)


def _fill(struct: _Struct, known: frozenset[str], given: Mapping[str, Any]) -> _Struct:
    struct.size = c.sizeof(struct)
    for key, value in given.items():
        if key not in known:
            raise bad_type(f"there is no option {key!r}; there are {', '.join(sorted(known))}")
        if value is not None:
            setattr(struct, _FIELDS.get(key, key), _CONVERTERS.get(key, integer)(key, value))
    return struct


def read_options(given: Mapping[str, Any]) -> _c.ReadOptions:
    return _fill(_c.ReadOptions(), ReadOptions.__optional_keys__, given)


def write_options(given: Mapping[str, Any]) -> _c.WriteOptions:
    return _fill(_c.WriteOptions(), WriteOptions.__optional_keys__, given)
