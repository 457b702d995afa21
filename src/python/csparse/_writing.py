"""The public calls that write. Their options are in _options.WriteOptions."""

from __future__ import annotations

import ctypes as c
import os
from collections.abc import Mapping
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _c
from ._arguments import Channel, Path, file_descriptor, file_name, text, timeout_of
from ._arrays import View, is_sparse, view_of, wrap
from ._background import Task, turn_at
from ._errors import Status, bad_value, make_error
from ._handle import Handle
from ._matrix import Matrix, handle_of
from ._options import WriteOptions, flag, write_options
from ._places import protect_enqueued, stream_for
from ._watch import Watch

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Writing:
    """The items and the options of one call."""

    def __init__(self, data: Any, options: Mapping[str, Any]) -> None:
        self.options = write_options(options)
        named = [(self.options.name, "the data", data)]
        if isinstance(data, Mapping) and not is_sparse(data):  # SciPy's DOK is a dict too
            if self.options.name is not None:
                raise bad_value("a dict's keys are its names, so the option name must be left out")
            if "" in data:
                raise bad_value("a key of the dict is empty")
            named = [(text("a key", key), f"data[{key!r}]", each) for key, each in data.items()]
        self.options.name = None
        self.items = (_c.Item * len(named))()
        self.parts: list[Handle | View] = []
        for item, (name, what, each) in zip(self.items, named, strict=True):
            item.name = name
            if isinstance(each, Matrix) or is_sparse(each):
                self.parts.append(matrix := handle_of(each))
                item.matrix = matrix.held
            else:
                self.parts.append(view := view_of(what, each))
                item.dense = view.dense()
        self.devices = {part.device for part in self.parts}
        self.options.stream = stream_for(*self.devices)

    def write(self, to: _c.Endpoint) -> None:
        watch = Watch(self.options)
        watch.call("save_items", self.items, len(self.items), to, c.byref(self.options))

    def start(self, path: bytes, real_path: bytes) -> Future[None]:
        # The task keeps the data: freeing a matrix waits for its GPU, which that thread can afford.
        task = Task([real_path, *self.parts])
        try:
            if len(self.parts) == 1 and isinstance(self.parts[0], Handle):
                self._start_matrix(task, path)
            else:
                self._start_writer(task, path)
            protect_enqueued(*self.devices)
            return task.follow()
        except BaseException:
            task.finish()
            raise

    def _start_matrix(self, task: Task, path: bytes) -> None:
        file_format = self.options.format or _c.FORMATS["csp"]
        if _c.invoke("format_traits", file_format) & _c.TRAIT_NAMES:
            self.options.name = self.items[0].name
        _c.call("save_async", task.task.out, self.parts[0], path, c.byref(self.options))

    def _start_writer(self, task: Task, path: bytes) -> None:
        if self.options.format > _c.FORMATS["csp"]:
            message = "in the background, another format than .csp takes only one sparse matrix"
            raise make_error(Status.UNSUPPORTED, f"{os.fsdecode(path)}: {message}")
        self.options.background, options = True, c.byref(self.options)
        _c.call("writer_open", task.writer.out, path, options)
        for item, part in zip(self.items, self.parts, strict=True):
            self.options.name = item.name
            if isinstance(part, Handle):
                _c.call("writer_add", task.writer, part, options)
            else:
                _c.call("writer_add_dense", task.writer, item.dense, options)
        _c.call("writer_commit_async", task.task.out, task.writer)


@overload
def save(
    path: Path,
    data: Any,
    append: bool = False,
    *,
    background: Literal[False] = False,
    **options: Unpack[WriteOptions],
) -> None: ...


@overload
def save(
    path: Path,
    data: Any,
    append: bool = False,
    *,
    background: Literal[True],
    **options: Unpack[WriteOptions],
) -> Future[None]: ...


@overload
def save(
    path: Path,
    data: Any,
    append: bool = False,
    *,
    background: bool,
    **options: Unpack[WriteOptions],
) -> Future[None] | None: ...


def save(
    path: Path,
    data: Any,
    append: bool = False,
    *,
    background: bool = False,
    **options: Unpack[WriteOptions],
) -> Future[None] | None:
    """Saves a sparse matrix, an array of one or two dimensions, or a dict of those by name.

    They may be SciPy's, NumPy's, CuPy's, PyTorch's or a Matrix, on the host or a GPU. The format is
    the one that the extension stands for, or else .csp. Whatever happens, Ctrl-C too, the path
    holds the whole old file or the whole new one.

    With `append`, the entries are added to a .csp file as one commit. With `background`, the call
    takes a snapshot and returns a Future, whose result() waits for the file and raises any failure.
    A failure is also logged, as an error of the logger "csparse".
    """
    file, append, background = (
        file_name(path),
        flag("append", append),
        flag("background", background),
    )
    real_path = os.path.realpath(file)
    # The library takes two saves for a file at a time, but an appender locks it until it is done.
    with turn_at(real_path, but_for=int(background and not append)):
        writing = _Writing(data, options)
        writing.options.format = writing.options.format or _c.invoke("format_of_path", file)
        writing.options.append = append
        if background:
            return writing.start(file, real_path)
        writing.write(_c.invoke("path", file))
    return None


def dumps(data: Any, **options: Unpack[WriteOptions]) -> bytes:
    """What save would write to a .csp file, except that by default it is not compressed."""
    buffer, size = _c.Owned("free"), c.c_size_t()
    _Writing(data, options).write(_c.invoke("new_buffer", buffer.out, c.byref(size)))
    return bytes(wrap("numpy", buffer, None, buffer.held.value, _c.Type.U8, size.value))


def send(channel: Channel, data: Any, **options: Unpack[WriteOptions]) -> None:
    """Sends the bytes of dumps(data) through a socket or a pipe, for recv or a C program.

    A socket's own timeout applies. After a failure, or Ctrl-C, the stream may be in the middle of
    a message.
    """
    options.setdefault("timeout_ms", timeout_of(channel))
    _Writing(data, options).write(_c.invoke("fd", file_descriptor(channel)))
