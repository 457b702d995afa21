"""Exceptions. Each is a csparse.Error, and also the built-in one that Python code would expect."""

from __future__ import annotations

from enum import IntEnum
from functools import cache
from typing import Any

Status = IntEnum(
    "Status",
    "OK BAD_ARGUMENT OUT_OF_MEMORY IO_ERROR END_OF_STREAM TIMEOUT WRONG_FORMAT NEWER_VERSION "
    "TRUNCATED CORRUPT OVER_LIMIT UNSUPPORTED NO_GPU CUDA_ERROR SINGULAR NOT_FOUND CANCELLED",
    start=0,
)

_BUILT_IN: dict[Status, type[Exception]] = {
    Status.BAD_ARGUMENT: ValueError,
    Status.OUT_OF_MEMORY: MemoryError,
    Status.END_OF_STREAM: EOFError,
    Status.TIMEOUT: TimeoutError,
    Status.NOT_FOUND: KeyError,
}


class Error(Exception):
    """The base of what the library raises. Its text is the library's message.

    `status` names the csparse_status, such as "CORRUPT". Where one fits, the exception is also a
    ValueError, TypeError, KeyError, EOFError, MemoryError, TimeoutError, or the OSError of its
    `errno`, such as FileNotFoundError.
    """

    status: str = ""

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else ""


class InputWarning(UserWarning):
    """A file loads, but may not mean what its writer meant, or a part of it was left out."""


def _rebuild(built_in: Any, message: str, status: str, errno: int | None) -> Error:
    error = _also(built_in)(message)
    error.status = status
    if isinstance(error, OSError):
        error.errno = errno
    return error


@cache
def _also(built_in: Any) -> type[Error]:
    if built_in is Exception:
        return Error

    def reduce(error: Error) -> Any:
        return _rebuild, (built_in, str(error), error.status, getattr(error, "errno", None))

    members = {"__module__": "csparse", "__reduce__": reduce, "__str__": Error.__str__}
    return type(built_in.__name__, (built_in, Error), members)


def make_error(status: Status, message: str, errno: int = 0) -> Error:
    built_in = _BUILT_IN.get(status, Exception)
    if status == Status.IO_ERROR:
        built_in = type(OSError(errno, message))
    return _rebuild(built_in, message, status.name, errno or None)


def bad_value(message: str) -> Error:
    return make_error(Status.BAD_ARGUMENT, message)


def bad_type(message: str) -> Error:
    return _rebuild(TypeError, message, Status.BAD_ARGUMENT.name, None)
