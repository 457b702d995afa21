"""A csparse_reader: moving between entries, and loading each as a Matrix or an array."""

from __future__ import annotations

import ctypes as c
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _c
from ._arguments import pair
from ._arrays import empty, library_for, shaped, view_of, wrap
from ._errors import Status, bad_type, bad_value, make_error
from ._handle import Handle
from ._matrix import Matrix
from ._options import read_options
from ._places import parse_device, place_of, stream_for
from ._watch import Watch, warn


def decoded(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def _bounds(what: str, given: Any, count: int) -> tuple[int, int]:
    """A list is refused, since NumPy would take it for the numbers of single rows."""
    if given is None:
        return 0, count
    if isinstance(given, slice) and given.step in (None, 1):
        first, end, _ = given.indices(count)
        return first, max(first, end)
    if isinstance(given, range) and given.step == 1:
        given = given.start, given.stop
    if not isinstance(given, tuple):
        raise bad_type(f"{what} must be (first, end), or a slice or range with no step")
    return pair(what, given)


def dense_shape(info: Any, is_csp: bool) -> tuple[int, ...]:
    """Only .csp tells an array of one column from a vector, by its order."""
    is_vector = info.cols == 1 and not (is_csp and info.layout == _c.Layout.CSR)
    return (info.rows,) if is_vector else (info.rows, info.cols)


class Reading:
    """The options of one call that reads."""

    def __init__(self, device: Any, options: Mapping[str, Any]) -> None:
        self.device, self.options = parse_device(device), read_options(options)
        self.options.place = place_of(self.device, stream_for(self.device))
        self.watch = Watch(self.options)

    def call(self, name: str, *arguments: Any) -> None:
        self.watch.call(name, *arguments, c.byref(self.options))


class Reader(Reading):
    """Use it in a `with` block, during which the endpoint's memory must last."""

    def __init__(self, source: _c.Endpoint, device: Any, options: Mapping[str, Any]) -> None:
        super().__init__(device, options)
        self.reader = _c.Owned("reader_destroy")
        self.call("reader_open", self.reader.out, source)
        self.is_csp = _c.invoke("reader_format", self.reader) == _c.FORMATS["csp"]

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *exception: object) -> None:
        self.reader.close()

    def move(self, how: str, *arguments: Any) -> Any:
        """The entry that it comes to, which lasts until the next move, or None at the end."""
        entry = c.POINTER(_c.Entry)()
        self.watch.call(f"reader_{how}", c.byref(entry), self.reader, *arguments)
        return entry[0] if entry else None

    def load(self, entry: Any, rows: Any = None, cols: Any = None) -> Any:
        if entry.kind == _c.EntryKind.VALUES:
            message = f"the entry {decoded(entry.name)!r} holds values only; use load_values"
            raise make_error(Status.UNSUPPORTED, message)
        if entry.is_dense:
            return self._load_dense(entry.info, rows, cols)
        matrix, info = Handle(), entry.info
        across, down = _bounds("cols", cols, info.cols), _bounds("rows", rows, info.rows)
        if rows is not None:
            self.call("reader_load_rows", matrix.out, self.reader, *down)
            if cols is not None:
                matrix = matrix.derive("slice", 0, matrix.info.rows, *across)
        elif cols is not None:
            self.call("reader_load_cols", matrix.out, self.reader, *across)
        else:
            self.call("reader_load", matrix.out, self.reader)
        return Matrix._of(matrix)

    def _load_dense(self, info: Any, rows: Any, cols: Any) -> Any:
        library, asked = library_for(self.device), self.options.value_type
        kind = _c.Type(asked or info.value_type)
        if kind == _c.Type.PATTERN:
            raise bad_value("the entry is a dense array, which cannot be a pattern")
        if kind == _c.Type.BF16 and library != "torch":
            kind = _c.Type.F32
        dimensions = len(dense_shape(info, self.is_csp))
        if rows is not None or cols is not None:
            return self._load_block(info, rows, cols, kind, dimensions)
        memory = _c.Owned("dense_free", _c.Dense)
        self.options.value_type = kind
        try:
            self.call("reader_load_dense", memory.out, self.reader)
        finally:
            self.options.value_type = asked
        dense = memory.held
        flat = wrap(library, memory, self.device, dense.data, kind, dense.rows * dense.cols)
        return shaped(flat, (dense.rows, dense.cols)[:dimensions], dense.order)

    def _load_block(self, info: Any, rows: Any, cols: Any, kind: _c.Type, dimensions: int) -> Any:
        corner, shape = [], []
        for what, given, count in ("rows", rows, info.rows), ("cols", cols, info.cols):
            first, end = _bounds(what, given, count)
            if not first <= end <= count:
                raise bad_value(f"{what} is [{first}, {end}), which is not within [0, {count})")
            corner.append(first)
            shape.append(end - first)
        order = _c.Order.ROW_MAJOR if info.layout == _c.Layout.CSR else _c.Order.COLUMN_MAJOR
        size = tuple(shape[: dimensions if shape[1] == 1 else 2])
        block = empty(library_for(self.device), self.device, kind, size, order)
        view, start = view_of("the block", block), np.array(corner, np.int64)
        self.call("reader_load_dense_into", view.dense(), self.reader, start.ctypes.data)
        return block

    def load_all(self, skips_values: bool = False) -> tuple[dict[str, Any], bool]:
        """The rest of the message, and whether any entry had a name."""
        found, has_names = {}, False
        while entry := self.move("next"):
            if skips_values and entry.kind == _c.EntryKind.VALUES:
                warn("entries that hold values only are left out; load_values reads them")
                continue
            has_names |= bool(entry.name)
            key = decoded(entry.name) or ("dense" if entry.is_dense else "matrix")
            if key in found:
                raise make_error(Status.UNSUPPORTED, f"two entries would have the key {key!r}")
            found[key] = self.load(entry)
        return found, has_names

    def load_message(self) -> Any:
        """One entry without a name is itself, and anything else is a dict."""
        found, has_names = self.load_all()
        return found if has_names or len(found) != 1 else found.popitem()[1]
