"""Decodes the chunks of a .csp message, as docs/codecs.md specifies them.

It needs NumPy, and the zstandard package for zstd chunks alone.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

DELTA, COPIES, DICTIONARY, PLANES, VERBATIM = 1, 2, 4, 8, 16
BLOCK, MOST_LISTED = 128, 16
MOST_WORDS, MOST_INFLATED = 131072, 2 << 20


def require(condition: object, rule: str) -> None:
    if not condition:
        raise ValueError(f"bad .csp message: {rule}")


class Cursor:
    """Takes the parts of some packed data, or of a stream's body, in turn."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = 0

    def take(self, size: int) -> bytes:
        self.position += size
        require(self.position <= len(self.data), "packed data ends early")
        return self.data[self.position - size : self.position]

    def finish(self) -> None:
        require(self.position == len(self.data), "packed data has bytes left over")

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def count(self, size: int, most: int) -> int:
        found = self.number(size)
        require(found <= most, f"a count is {found}, expected at most {most}")
        return found

    def array(self, count: int, dtype: Any) -> NDArray[Any]:
        return np.frombuffer(self.take(count * np.dtype(dtype).itemsize), dtype)

    def bit_list(self, count: int, width: int) -> NDArray[np.int64]:
        data = self.array((count * width + 7) // 8, "u1")
        bits = np.unpackbits(data, count=count * width, bitorder="little")
        return bits.reshape(count, width) @ (1 << np.arange(width, dtype=np.int64))

    def block(self, count: int, width: int, exceptions: int, extra: int) -> NDArray[np.int64]:
        require(width + extra <= 32 and (extra == 0) == (exceptions == 0), "wrong block header")
        integers = self.bit_list(count, width)
        if exceptions > MOST_LISTED:
            places = np.flatnonzero(self.bit_list(BLOCK, 1))
        elif exceptions:
            places = self.bit_list(exceptions, 8)
        else:
            return integers
        ascend = np.all(places[1:] > places[:-1])
        require(len(places) == exceptions and ascend and places[-1] < count, "wrong marks")
        integers[places] += self.bit_list(exceptions, extra) << width
        return integers

    def stream(self, count: int, flags: int) -> NDArray[np.int64]:
        base = self.number(4)
        body = Cursor(self.take(self.number(4)))
        integers = np.zeros(count, np.int64)
        if body.data and flags & PLANES:
            for plane in range(min(4, len(body.data) // max(count, 1))):
                integers += body.array(count, "u1").astype(np.int64) << 8 * plane
        elif body.data:
            firsts = range(0, count, BLOCK)
            headers = [body.take(3) for _ in firsts]
            for first, header in zip(firsts, headers, strict=True):
                integers[first : first + BLOCK] = body.block(min(BLOCK, count - first), *header)
        body.finish()
        return (integers + base) % 2**32


# Each stage reads its own part, has the later parts make its input, and returns `count` words.


def terms(data: Cursor, flags: int, count: int, word: np.dtype[Any]) -> NDArray[Any]:
    if flags & VERBATIM:
        return data.array(count, word)
    words = np.full(count, data.number(word.itemsize), word)
    for _ in range(data.count(1, 8)):
        negated, shift = divmod(data.number(1), 128)
        require(shift < 8 * word.itemsize, "a term is shifted out of its word")
        term = data.stream(count, flags).astype(word) << word.type(shift)
        words = words - term if negated else words + term
    return words


def dictionary(data: Cursor, flags: int, count: int, word: np.dtype[Any]) -> NDArray[Any]:
    if not flags & DICTIONARY:
        return terms(data, flags, count, word)
    distinct = data.count(4, count)
    known = data.count(4, distinct)
    codes = data.stream(count, flags)
    is_new = codes == 0
    picks = known + np.cumsum(is_new) - is_new - codes
    require(known + is_new.sum() == distinct and np.all(picks >= 0), "wrong dictionary codes")
    words: NDArray[Any] = terms(data, flags, distinct, word)[picks]
    return words


def copies(data: Cursor, flags: int, count: int, word: np.dtype[Any]) -> NDArray[Any]:
    if not flags & COPIES:
        return dictionary(data, flags, count, word)
    copy_count, literal_count = data.count(4, count), data.count(4, count)
    runs, lengths, distances = (data.stream(copy_count, flags) for _ in range(3))
    require(runs.sum() <= literal_count == count - lengths.sum(), "wrong runs or lengths")
    literals = dictionary(data, flags, literal_count, word)
    words = np.empty(count, word)
    done = taken = 0
    for run, length, distance in np.column_stack([runs, lengths, distances]).tolist():
        words[done : done + run] = literals[taken : taken + run]
        done, taken = done + run, taken + run
        require(1 <= distance <= done, "wrong distance")
        words[done : done + length] = words[done - distance + np.arange(length) % distance]
        done += length
    words[done:] = literals[taken:]
    return words


def inflate(frame: bytes) -> bytes:
    import zstandard

    require(frame.startswith(zstandard.FRAME_HEADER), "not a zstd frame")
    inflater, content = zstandard.ZstdDecompressor().decompressobj(), bytearray()
    try:
        for at in range(0, len(frame), 1024):  # in pieces, to stop a huge frame early
            content += inflater.decompress(frame[at : at + 1024])
            require(len(content) <= MOST_INFLATED, "a zstd frame holds too much")
    except zstandard.ZstdError as error:
        require(False, str(error))
    require(inflater.eof and not inflater.unused_data, "not one whole zstd frame")
    return bytes(content)


def decode(codec: str, stored: bytes, count: int, element: np.dtype[Any]) -> bytes:
    """The bytes of a chunk's `count` elements."""
    if codec == "raw":
        require(len(stored) == count * element.itemsize, "wrong chunk size")
        return stored
    require(codec in ("packed", "zstd"), f"unknown codec {codec}")
    parts = 2 if element.kind == "c" else 1
    word = np.dtype(f"<u{element.itemsize // parts}")
    require(count * parts <= MOST_WORDS, "a chunk has too many words")
    data = Cursor(inflate(stored) if codec == "zstd" else stored)
    flags = data.number(1)
    require(flags < (2 * VERBATIM if codec == "zstd" else PLANES), "unknown flags")
    start = data.array(1 if flags & DELTA else 0, word)
    words = copies(data, flags, count * parts, word)
    data.finish()
    if flags & DELTA:
        words = start + np.cumsum(words, dtype=word)
    return words.astype(word).tobytes()
