"""The public calls that read. Their options are in _options.ReadOptions."""

from __future__ import annotations

import ctypes as c
import itertools
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _c
from ._arguments import Channel, Path, file_descriptor, file_name, shown_type, text, timeout_of
from ._errors import Status, bad_type, bad_value, make_error
from ._handle import Handle
from ._matrix import Matrix
from ._options import ReadOptions, flag
from ._reader import Reader, Reading, decoded, dense_shape

if TYPE_CHECKING:
    from typing_extensions import Buffer, Unpack


def _load_main(reader: Reader, path: bytes, rows: Any, cols: Any) -> Any:
    can_seek = os.path.isfile(path)
    if not reader.is_csp:
        # The main entry has position 0. The reader copies a stream that has more, and can seek.
        entry = None if can_seek else reader.move("next")
        return reader.load(
            entry if entry and not entry.position else reader.move("seek", 0), rows, cols
        )
    position = array = None
    while entry := reader.move("next"):
        if entry.kind == _c.EntryKind.MATRIX:
            return reader.load(entry, rows, cols)
        if entry.is_dense and position is None:
            position, array = entry.position, None if can_seek else reader.load(entry, rows, cols)
    if position is None:
        raise make_error(Status.NOT_FOUND, f"{decoded(path)}: it holds no matrix and no array")
    return reader.load(reader.move("seek", position), rows, cols) if can_seek else array


def load(
    path: Path,
    name: str | None = None,
    device: Any = None,
    *,
    rows: tuple[int, int] | range | slice | None = None,
    cols: tuple[int, int] | range | slice | None = None,
    mmap: bool = False,
    **options: Unpack[ReadOptions],
) -> Any:
    """Loads one entry of a file of any format, as a Matrix, or as an array if it is dense.

    With no `name` it is the first matrix of a .csp file, or else its first array, and the main
    entry of another format. `device` is None or "cpu" for the host, and a number, "cuda" or
    "cuda:N" for a GPU, where an array is CuPy's or else PyTorch's.

    `rows` and `cols` load only the range [first, end). With `mmap`, a matrix that was saved without
    compression uses the file's own pages; that file may then be replaced, but not written to.
    """
    file, wanted = file_name(path), None if name is None else text("name", name)
    if flag("mmap", mmap):
        if rows is not None or cols is not None:
            raise bad_value("mmap takes the whole matrix, so it cannot go with rows or cols")
        reading, matrix = Reading(device, options), Handle()
        reading.options.name = wanted
        reading.call("map", matrix.out, file)
        matrix.is_read_only = (reading.device is None, reading.device is None, False)
        return Matrix._of(matrix)
    with Reader(_c.invoke("path", file), device, options) as reader:
        if wanted:
            return reader.load(reader.move("find", wanted), rows, cols)
        return _load_main(reader, file, rows, cols)


def load_all(path: Path, device: Any = None, **options: Unpack[ReadOptions]) -> dict[str, Any]:
    """Loads every matrix and array, in the file's order. With no name, the key is its kind."""
    file = file_name(path)
    with Reader(_c.invoke("path", file), device, options) as reader:
        return reader.load_all(skips_values=True)[0]


def load_values(
    matrix: Matrix, path: Path, name: str | None = None, **options: Unpack[ReadOptions]
) -> None:
    """Replaces a matrix's values in place with an entry that was saved with values_only.

    The entry must come from a matrix of the same pattern. After a failure the old values stay.
    """
    if not isinstance(matrix, Matrix):
        raise bad_type(f"matrix is of type {type(matrix).__name__}, expected csparse.Matrix")
    handle = matrix._handle.checked()
    if handle.is_read_only[2]:
        raise bad_value("the matrix's values are in a read-only array")
    reading = Reading(handle.device, options)
    reading.options.name = None if name is None else text("name", name)
    reading.call("load_values", handle, file_name(path))


def loads(data: Buffer, device: Any = None, **options: Unpack[ReadOptions]) -> Any:
    """What dumps was given: a Matrix, an array, or a dict of those. It does not keep `data`."""
    try:
        message = np.frombuffer(memoryview(data), np.uint8)
    except (TypeError, ValueError, BufferError) as error:
        raise bad_type(f"data must be contiguous bytes: {error}") from None
    with Reader(_c.invoke("buffer", message.ctypes.data, message.size), device, options) as reader:
        return reader.load_message()


def recv(channel: Channel, device: Any = None, **options: Unpack[ReadOptions]) -> Any:
    """Receives what one send was given, and not a byte more, from a socket or a pipe.

    It raises EOFError if the peer closed before the message began. A socket's own timeout applies.
    After any other failure, or Ctrl-C, the stream may be in the middle of a message.
    """
    options.setdefault("timeout_ms", timeout_of(channel))
    with Reader(_c.invoke("fd", file_descriptor(channel)), device, options) as reader:
        return reader.load_message()


@dataclass(frozen=True)
class Entry:
    """What a file stores under one name. `kind` is "matrix", "dense" or "values"."""

    name: str
    kind: str
    shape: tuple[int, ...]
    nnz: int
    dtype: np.dtype[Any] | str
    metadata: dict[str, str]


def _entry(found: Any, is_csp: bool) -> Entry:
    table = (found.metadata[index] for index in itertools.count()) if found.metadata else ()
    texts = [decoded(each) for each in itertools.takewhile(lambda each: each is not None, table)]
    info, kind = found.info, "dense" if found.is_dense else _c.EntryKind(found.kind).name.lower()
    metadata = dict(zip(texts[::2], texts[1::2], strict=True))
    shape = dense_shape(info, is_csp) if found.is_dense else (info.rows, info.cols)
    return Entry(decoded(found.name), kind, shape, info.nnz, shown_type(info.value_type), metadata)


def entries(path: Path, **options: Unpack[ReadOptions]) -> list[Entry]:
    """Lists a file of any format, in its order, without loading the arrays."""
    file, listing = file_name(path), _c.Owned("free", c.POINTER(_c.Contents))
    Reading(None, options).call("list", listing.out, file)
    contents = listing.held[0]
    is_csp = contents.format == _c.FORMATS["csp"]
    return [_entry(contents.entries[index][0], is_csp) for index in range(contents.entry_count)]


def verify(path: Path, **options: Unpack[ReadOptions]) -> None:
    """Checks all of a file, and raises the first fault. A .csp file takes little memory."""
    file = file_name(path)
    Reading(None, options).call("verify", file)
