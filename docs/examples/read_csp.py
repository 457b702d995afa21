"""Reads a .csp message, as docs/format.md specifies it, without libcsparse.

    python read_csp.py matrix.csp

It needs msgpack, NumPy and csp_codecs.py. Hashes are checked if xxhash is installed, which a file
that was appended to requires.
"""

import importlib.util
import struct
import sys
from dataclasses import dataclass
from typing import Any, BinaryIO

import msgpack
import numpy as np
from csp_codecs import decode, require
from numpy.typing import NDArray

MAGIC = b"\x92\xa7csparse\x01"
BLOCK = 4096
ARRAYS = ("offsets", "indices", "values")
HEADS = ("matrix", "dense", "values")
ROLES = {**dict.fromkeys(HEADS, 3), "end": 4}
DTYPES = {
    "bool": "u1",
    **{f"{sign}{8 * size}": f"<{sign}{size}" for sign in "iu" for size in (1, 2, 4, 8)},
    **{"f16": "<f2", "bf16": "<u2", "f32": "<f4", "f64": "<f8", "c64": "<c8", "c128": "<c16"},
}
HAS_XXHASH = importlib.util.find_spec("xxhash") is not None
if HAS_XXHASH:
    import xxhash


@dataclass
class Matrix:
    """The arrays as stored. A pattern has no values, and bf16 comes as the f32 of equal value."""

    layout: str
    shape: tuple[int, int]
    kind: str
    fill: str
    diagonal: str
    base: int
    offsets: NDArray[Any]
    indices: NDArray[Any]
    values: NDArray[Any] | None


@dataclass
class Entry:
    """`data` is a Matrix, a dense array of two dimensions, or the values of an update."""

    kind: str
    name: str
    metadata: dict[str, str]
    data: Matrix | NDArray[Any] | None
    pattern: bytes | None  # an update fits the matrices whose pattern_digest is this


def check_hash(data: bytes, expected: bytes) -> None:
    require(not HAS_XXHASH or xxhash.xxh3_64_digest(data) == expected, "a hash does not match")


class Message:
    """Reads front to back, and notes the directory and the digest that the records call for."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.position = 0
        self.table = b""
        self.hashes = b""
        self.last_record = (0, b"")

    def take(self, size: int) -> bytes:
        data = self.file.read(size)
        require(len(data) == size, "it ends early")
        self.position += size
        return data

    def expect(self, data: bytes, what: str) -> None:
        require(self.take(len(data)) == data, f"wrong {what}")

    def record(self, *kinds: str) -> Any:
        """The next record that is not an optional one."""
        while True:
            position, prefix = self.position, self.take(21)
            length, digest = int.from_bytes(prefix[2:6], "big"), prefix[13:]
            start = struct.pack(">2BIBI2B", 0x94, 0xCE, length, 0xCE, length ^ 0xFFFFFFFF, 0xC4, 8)
            require(prefix[:13] == start and length <= 64 << 20, "wrong start of a record")
            body = self.take(length)
            check_hash(body, digest)
            record = msgpack.unpackb(body)
            kind, count, role = record["is"], 0, ROLES.get(record["is"], 5)
            if kind == "segment":
                count = sum(chunk[1] for chunk in record["chunks"])
                role = ARRAYS.index(record["array"])
            if kind not in ("directory", "appendable", "commit"):
                self.table += struct.pack("<Q8sII", position, digest[::-1], count, role)
            if role <= 3:
                self.hashes += digest[::-1]
            if kind in kinds:
                features = record.get("requires", [])
                require(features == ["append"] * (kind == "appendable"), f"it requires {features}")
                self.last_record = (position, digest)
                return record
            require(role == 5 and record.get("optional") is True, f"unexpected record {kind}")

    def chunks(self, segment: Any, element: np.dtype[Any]) -> list[bytes]:
        padding = -(self.position + 10) % segment.get("align", 64)
        self.expect(struct.pack(">BI", 0xC6, padding) + bytes(padding), "padding")
        length = sum(chunk[2] for chunk in segment["chunks"])
        self.expect(struct.pack(">BI", 0xC6, length), "payload length")
        chunks = []
        for codec, count, size, digest in segment["chunks"]:
            require(0 < size <= count * element.itemsize <= 1 << 20, "wrong chunk size")
            stored = self.take(size)
            check_hash(stored, digest)
            chunks.append(decode(codec, stored, count, element))
        return chunks

    def finish(self, directory: Any) -> None:
        require(directory["table"] == self.table, "wrong directory")
        position, digest = self.last_record
        numbers = struct.pack(">2BQBQ", 0x93, 0xCF, self.position + 29, 0xCF, position)
        self.expect(numbers + b"\xc4\x08" + digest, "trailer")


class Commits:
    """What an appendable file's pointer says, and what its commit records must say."""

    def __init__(self, message: Message) -> None:
        require(message.last_record[0] == len(MAGIC), "a preamble is out of place")
        tag, size = struct.unpack(">BI", message.take(5))
        start = message.position + size
        require(tag == 0xC6 and 3 * BLOCK <= start <= 1 << 17, "wrong length of the preamble")
        message.expect(bytes(BLOCK - message.position), "preamble")
        pointers = [pointer for _ in range(2) if (pointer := sound_pointer(message.take(BLOCK)))]
        require(len(pointers) > 0, "both commit pointers are damaged")
        first, self.length, *last = max(pointers, key=lambda pointer: pointer[1])
        require(first == start, "wrong length of the preamble")
        message.expect(bytes(start - message.position), "preamble")
        self.last = (last[0], struct.pack(">Q", last[1]))
        self.number, self.rows = 0, bytearray()
        self.chain = [(0, bytes(8), 0)]  # position, hash, and the bytes of the rows up to there
        self.heads: list[tuple[str, int]] = []

    def end_commit(self, message: Message, directory: Any) -> None:
        require(directory["table"] == message.table and self.heads, "wrong directory")
        position, digest = message.last_record
        for name, head in self.heads:
            name_hash = xxhash.xxh3_64_intdigest(name.encode())
            self.rows += struct.pack("<3Q8s", name_hash, head, position, digest[::-1])
        end = message.position
        commit = message.record("commit")
        self.number += 1
        require(message.last_record[0] == end and commit["number"] == self.number, "wrong commit")
        while self.chain[-1][0] > commit["after"]:
            self.chain.pop()
        *link, listed = self.chain[-1]
        require(link == [commit["after"], commit["hash"]], "wrong link of a commit")
        require(commit["table"] == self.rows[listed:], "wrong table of a commit")
        self.chain.append((*message.last_record, len(self.rows)))
        message.table, self.heads = b"", []

    def have_ended(self, message: Message) -> bool:
        if message.position < self.length:
            return False
        is_last = self.chain[-1][:2] == self.last and not message.table
        require(message.position == self.length and is_last, "wrong commit pointer")
        return True


def sound_pointer(block: bytes) -> tuple[int, ...] | None:
    *pointer, check = struct.unpack("<5Q", block[:40])
    is_sound = check == xxhash.xxh3_64_intdigest(block[:32]) and not any(block[40:])
    return tuple(pointer) if is_sound else None


def check_structure(matrix: Matrix, nnz: int) -> None:
    lines, across = matrix.shape if matrix.layout == "csr" else matrix.shape[::-1]
    offsets, indices, base = matrix.offsets, matrix.indices, matrix.base
    require(len(offsets) == lines + 1 and len(indices) == nnz, "an array has the wrong length")
    require(offsets[0] == base and offsets[-1] == nnz + base, "offsets start or end wrongly")
    require(np.all(offsets[:-1] <= offsets[1:]), "offsets fall")
    require(np.all(indices >= base) and np.all(indices - base < across), "an index is out of range")


def pattern_digest(matrix: Matrix) -> bytes:
    """Needs xxhash."""
    words = [int(matrix.layout == "csc"), *matrix.shape]
    for array in matrix.offsets, matrix.indices:
        wide = array.astype("<i8") - matrix.base
        pieces = (wide[at : at + 65536].tobytes() for at in range(0, len(wide), 65536))
        words += map(xxhash.xxh3_64_intdigest, pieces)
    return xxhash.xxh3_64_digest(struct.pack(f"<{len(words)}Q", *words))


def read_arrays(message: Message, head: Any, nnz: int) -> dict[str, NDArray[Any]]:
    names = ARRAYS if head["is"] == "matrix" else ("values",)
    dtypes = {name: np.dtype(DTYPES[head[name]]) for name in names if head[name] != "pattern"}
    data = {name: bytearray() for name in dtypes}
    while (record := message.record("segment", "end"))["is"] == "segment":
        name, size = record["array"], dtypes[record["array"]].itemsize
        require(record["first"] * size == len(data[name]), "segments do not tile their array")
        data[name] += b"".join(message.chunks(record, dtypes[name]))
    require(record["nnz"] == nnz, "the head and the end disagree")
    check_hash(message.hashes, record["digest"])
    message.hashes = b""

    arrays = {name: np.frombuffer(data[name], dtypes[name]) for name in dtypes}
    if head["values"] == "bool":
        arrays["values"] = arrays["values"] != 0
    if head["values"] == "bf16":
        arrays["values"] = (arrays["values"].astype("u4") << 16).view("f4")
    require("values" not in arrays or len(arrays["values"]) == nnz, "wrong number of values")
    return arrays


def read_data(message: Message, head: Any) -> Matrix | NDArray[Any] | None:
    rows, cols = head["shape"]
    if head["is"] == "dense":
        values = read_arrays(message, head, rows * cols)["values"]
        by_rows = head["layout"] == "row-major"
        return values.reshape(rows, cols) if by_rows else values.reshape(cols, rows).T
    arrays = read_arrays(message, head, head["nnz"])
    if head["is"] == "values":
        return arrays.get("values")
    settings = head["descriptor"]
    matrix = Matrix(
        layout=head["layout"],
        shape=(rows, cols),
        kind=settings["type"],
        fill=settings["fill"],
        diagonal=settings["diagonal"],
        base=settings["base"],
        offsets=arrays["offsets"],
        indices=arrays["indices"],
        values=arrays.get("values"),
    )
    check_structure(matrix, head["nnz"])
    return matrix


def read_entries(file: BinaryIO) -> list[Entry]:
    """Reads one message, and not a byte more."""
    message = Message(file)
    message.expect(MAGIC, "magic or version")
    entries: list[Entry] = []
    commits = None
    while not (commits and commits.have_ended(message)):
        head = message.record(*HEADS, "directory", "appendable")
        if head["is"] in HEADS:
            name, metadata = head.get("name", ""), head.get("metadata", {})
            if commits:
                commits.heads.append((name, message.last_record[0]))
            data = read_data(message, head)
            entries.append(Entry(head["is"], name, metadata, data, head.get("pattern")))
        elif head["is"] == "appendable":
            require(HAS_XXHASH, "an appendable file needs xxhash, to tell a torn commit pointer")
            commits = Commits(message)
        elif commits:
            commits.end_commit(message, head)
        else:
            message.finish(head)
            break
    return entries


def read(file: BinaryIO) -> Matrix:
    """The first sparse matrix of one message."""
    matrices = [entry.data for entry in read_entries(file) if isinstance(entry.data, Matrix)]
    require(len(matrices) > 0, "it holds no sparse matrix")
    return matrices[0]


def show(entry: Entry) -> None:
    if entry.name or entry.metadata:
        print(f"{entry.name!r} {entry.metadata}")
    found = entry.data
    if isinstance(found, Matrix):
        print(f"{found.shape[0]} x {found.shape[1]} {found.kind} {found.layout}, base {found.base}")
        print(f"offsets {found.offsets}\nindices {found.indices}\nvalues  {found.values}")
    else:
        print(f"{entry.kind}\n{found}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} FILE.csp")
    with open(sys.argv[1], "rb") as source:
        for each in read_entries(source):
            show(each)
