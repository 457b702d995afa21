"""Calls that read or write: Ctrl-C stops them, and their warnings become Python's."""

from __future__ import annotations

import ctypes as c
import inspect
import threading
import warnings
from typing import Any

from . import _c, _native
from ._errors import InputWarning


class _Context(c.Structure):
    _fields_ = (("events", c.py_object), ("next_check_ns", c.c_int64))


def warn(text: str, category: type[Warning] = InputWarning) -> None:
    """Attributes the warning to the nearest caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, category, stacklevel=level)


class Watch:
    """Puts its callbacks into options. It must outlive every use of those options."""

    def __init__(self, options: _c.ReadOptions | _c.WriteOptions) -> None:
        self._events: list[bytes | BaseException] = []
        self._context = _Context(self._events)
        options.context = c.addressof(self._context)
        if threading.current_thread() is threading.main_thread():  # no other gets signals
            options.progress = _native.progress
        if isinstance(options, _c.ReadOptions):
            options.warn = _native.warn

    def call(self, name: str, *arguments: Any) -> None:
        status = _c.invoke(name, *arguments)
        error = _c.last_error(status) if status else None
        events = self._events.copy()
        self._events.clear()
        try:
            if raised := [each for each in events if isinstance(each, BaseException)]:
                raise raised.pop()
            for text in events:
                assert isinstance(text, bytes)
                warn(text.decode(errors="backslashreplace"))
            if error:
                raise error
        finally:
            # A cycle through the traceback would keep the arguments' memory until a collection.
            del error, events
