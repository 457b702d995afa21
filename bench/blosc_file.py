"""The blosc2 peer: each array as one chunk under shuffle and zstd 1, behind a 24-byte header."""

import mmap
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

HEADER = struct.Struct("=8sqq")  # NumPy's name for the type, elements, stored bytes


def compress(array: NDArray[Any], threads: int) -> bytes:
    import blosc2

    stored: bytes = blosc2.compress2(
        array,
        codec=blosc2.Codec.ZSTD,
        clevel=1,
        filters=[blosc2.Filter.SHUFFLE],
        typesize=array.itemsize,
        nthreads=threads,
    )
    return stored


def prepare(threads: int) -> None:
    """Pays for the import and the first call, which no sample should count."""
    compress(np.arange(1000), threads)


def save(path: str, arrays: Sequence[NDArray[Any]], threads: int) -> None:
    with open(path, "wb") as file:
        for array in arrays:
            stored = compress(array, threads)
            file.write(HEADER.pack(array.dtype.str.encode(), array.size, len(stored)))
            file.write(stored)


def load(path: str, threads: int) -> list[NDArray[Any]]:
    """Decompresses straight from the page cache into new arrays."""
    import blosc2

    with open(path, "rb") as file:
        rest = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    arrays = []
    while rest:
        name, count, size = HEADER.unpack_from(rest)
        arrays.append(np.empty(count, name.rstrip(b"\0").decode()))
        blosc2.decompress2(rest[HEADER.size :][:size], arrays[-1], nthreads=threads)
        rest = rest[HEADER.size + size :]
    return arrays
