"""Python arguments as C takes them. ctypes would wrap a number around and cut a text at a NUL."""

from __future__ import annotations

import io
import operator
import os
import socket
import sys
from collections.abc import Mapping
from enum import IntEnum
from typing import Any, Protocol, TypeAlias

import numpy as np

from ._c import Type
from ._errors import bad_type, bad_value


class HasFileno(Protocol):
    def fileno(self) -> int: ...


Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Channel: TypeAlias = int | HasFileno

# As NumPy, CuPy and PyTorch name them. Only PyTorch has bfloat16, and none has a pattern.
TYPE_NAMES = {
    Type.PATTERN: "pattern",
    Type.BOOL: "bool",
    **{Type[f"I{bits}"]: f"int{bits}" for bits in (8, 16, 32, 64)},
    **{Type[f"U{bits}"]: f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{Type[f"F{bits}"]: f"float{bits}" for bits in (16, 32, 64)},
    Type.BF16: "bfloat16",
    Type.C64: "complex64",
    Type.C128: "complex128",
}
_TYPES = {name: number for number, name in TYPE_NAMES.items()}
DTYPES: dict[Type, np.dtype[Any]] = {
    number: np.dtype(name)
    for number, name in TYPE_NAMES.items()
    if number not in (Type.PATTERN, Type.BF16)
}
_TYPES_OF_DTYPES = {dtype: number for number, dtype in DTYPES.items()}


def spelling(value: Any) -> str:
    """The text of a string, or of a dtype or device of PyTorch. Printing anything else may be slow,
    or with a damaged SciPy matrix, fatal."""
    torch = sys.modules.get("torch")
    has_text = isinstance(value, (str, torch.dtype, torch.device) if torch else str)
    return str(value) if has_text else ""


def element_type(what: str, dtype: Any) -> Type:
    if isinstance(dtype, np.dtype) and dtype in _TYPES_OF_DTYPES:
        return _TYPES_OF_DTYPES[dtype]
    name = spelling(dtype).removeprefix("torch.")
    if name not in _TYPES:
        try:
            name = np.dtype(dtype).name
        except (TypeError, ValueError):
            name = repr(dtype)
    if name not in _TYPES:
        raise bad_type(f"{what} is {name}, expected one of {', '.join(_TYPES)}")
    return _TYPES[name]


def shown_type(number: int) -> np.dtype[Any] | str:
    return DTYPES.get(Type(number), TYPE_NAMES[Type(number)])


def integer(what: str, value: Any, bits: int = 64) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise bad_type(f"{what} is of type {type(value).__name__}, expected an integer") from None
    if not 0 <= number < 1 << (bits - 1):
        raise bad_value(f"{what} is out of range, expected 0 to 2^{bits - 1} - 1")
    return number


def pair(what: str, value: Any) -> tuple[int, int]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise bad_type(f"{what} is {value!r}, expected a pair of integers")
    return integer(f"{what}[0]", value[0]), integer(f"{what}[1]", value[1])


def choice(what: str, value: Any, choices: type[IntEnum] | Mapping[str, int]) -> int:
    named = choices if isinstance(choices, Mapping) else {e.name.lower(): e for e in choices}
    if not isinstance(value, str) or value not in named:
        raise bad_value(f"{what} is {value!r}, expected one of {', '.join(map(repr, named))}")
    return named[value]


def _terminated(what: str, encoded: bytes) -> bytes:
    if b"\0" in encoded:
        raise bad_value(f"{what} holds a NUL character")
    return encoded


def text(what: str, value: Any) -> bytes:
    if not isinstance(value, str):
        raise bad_type(f"{what} is of type {type(value).__name__}, expected str")
    try:
        return _terminated(what, value.encode(errors="surrogateescape"))
    except UnicodeError as error:
        raise bad_value(f"{what} is not valid Unicode: {error}") from None


def file_name(path: Any) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise bad_type(
            f"the path is of type {type(path).__name__}, expected str or a path; "
            "for an open file, use dumps and loads"
        )
    return _terminated("the path", os.fsencode(path))


def file_descriptor(channel: Any) -> int:
    """Refuses an object whose bytes are not those of its file descriptor."""
    ssl = sys.modules.get("ssl")
    if isinstance(channel, io.BufferedIOBase | io.TextIOBase) or (
        ssl and isinstance(channel, ssl.SSLSocket)
    ):
        raise bad_type(
            f"a {type(channel).__name__} buffers or transforms its bytes; "
            "use dumps and loads with it, or open it with buffering=0"
        )
    number = channel.fileno() if hasattr(channel, "fileno") else channel
    if isinstance(number, int) and number < 0:
        raise bad_value("the socket or file descriptor is closed")
    return integer("the file descriptor", number, 32)


def timeout_of(channel: Any) -> int:
    """A socket's own timeout in milliseconds, or 0 for none."""
    seconds = channel.gettimeout() if isinstance(channel, socket.socket) else None
    return max(round(seconds * 1000), 1) if seconds else 0
