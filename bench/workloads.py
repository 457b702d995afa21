"""Matrices on disk, in the raw form that common/raw.h describes and as .csp."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

MODES = ("none", "fast")
KINDS = ("const", "random", "graph")
UNCOMPRESSED_KIND = "random"  # uncompressed speed does not depend on the values
SHAPE = struct.Struct("=3q")
ALIGNMENT = 64


def matrix_name(path: Path) -> str:
    return path.name.partition(".mtx")[0]


def padded(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT


@dataclass(frozen=True)
class Arrays:
    shape: tuple[int, int]
    offsets: NDArray[np.int32]
    indices: NDArray[np.int32]
    values: NDArray[np.float64]

    def by_name(self) -> dict[str, NDArray[Any]]:
        return {"offsets": self.offsets, "indices": self.indices, "values": self.values}

    def size(self) -> int:
        """The bytes that every speed counts."""
        return sum(array.nbytes for array in self.by_name().values())


def map_raw(path: Path | str) -> Arrays:
    block = np.asarray(np.memmap(path, np.uint8, mode="c"))
    rows, cols, nnz = SHAPE.unpack(block[: SHAPE.size].tobytes())
    indices_at = ALIGNMENT + padded(4 * (rows + 1))
    values_at = indices_at + padded(4 * nnz)
    return Arrays(
        (rows, cols),
        block[ALIGNMENT:][: 4 * (rows + 1)].view(np.int32),
        block[indices_at:][: 4 * nnz].view(np.int32),
        block[values_at:].view(np.float64),
    )


def write_raw(path: Path, arrays: Arrays) -> None:
    header = SHAPE.pack(*arrays.shape, len(arrays.indices))
    parts = (header, arrays.offsets.tobytes(), arrays.indices.tobytes())
    aligned = b"".join(part.ljust(padded(len(part)), b"\0") for part in parts)
    path.write_bytes(aligned + arrays.values.tobytes())


@dataclass(frozen=True)
class Workload:
    kind: str
    raw: Path
    csp: dict[str, Path]  # by mode of compression
    nnz: int
    size: int

    def __str__(self) -> str:
        return f"{self.kind}, {self.nnz / 1e6:.3g}M entries, {self.size / 1e6:.0f} MB"
