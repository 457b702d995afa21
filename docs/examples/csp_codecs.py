"""Decodes the chunks of a .csp message, as docs/codecs.md specifies them.

It needs NumPy, and the zstandard package for zstd chunks alone.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

DELTA, COPIES, DICTIONARY, PLANES, VERBATIM = 1, 2, 4, 8, 16
ROWS, DECIMAL, CORRECTIONS = 32, 64, 128
KNOWN_FLAGS = {"packed": 7, "zstd": 31, "packed2": 231, "zstd2": 255}
POWERS_OF_TEN = np.array([float(10**power) for power in range(65)])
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


def signed(codes: NDArray[Any]) -> NDArray[Any]:
    """0, 1, 2, 3, ... stand for 0, -1, 1, -2, ..., here in unsigned words that wrap."""
    steps: NDArray[Any] = np.where(codes & 1, ~(codes >> 1), codes >> 1)
    return steps


def amounts(data: Cursor, flags: int, count: int, word: np.dtype[Any]) -> NDArray[Any]:
    require(word.itemsize == 8, "the words are too narrow for their stages")
    low = signed(data.stream(count, flags).astype(word))
    shift = word.type(data.count(1, 63))
    total: NDArray[Any] = low + (data.stream(count, flags).astype(word) << shift)
    return total


def decimal(data: Cursor, flags: int, count: int, word: np.dtype[Any]) -> NDArray[Any]:
    if not flags & DECIMAL:
        return terms(data, flags, count, word)
    added = amounts(data, flags, count, word)
    decimals = terms(data, flags, count, word)
    digits = (decimals & word.type(2**52 - 1)).astype(np.float64)
    exponents = (decimals >> word.type(52)).astype(np.int64) % 128 - 64
    powers = POWERS_OF_TEN[abs(exponents)]
    floats = np.where(exponents < 0, digits / powers, digits * powers)
    words: NDArray[Any] = (floats.view(word) | (decimals & word.type(2**63))) + added
    return words


def dictionary(data: Cursor, flags: int, count: int, word: np.dtype[Any]) -> NDArray[Any]:
    if not flags & DICTIONARY:
        return decimal(data, flags, count, word)
    distinct = data.count(4, count)
    known = data.count(4, distinct)
    codes = data.stream(count, flags)
    is_new = codes == 0
    picks = known + np.cumsum(is_new) - is_new - codes
    require(known + is_new.sum() == distinct and np.all(picks >= 0), "wrong dictionary codes")
    words: NDArray[Any] = decimal(data, flags, distinct, word)[picks]
    return words


def corrections(data: Cursor, flags: int, count: int, word: np.dtype[Any]) -> NDArray[Any]:
    if not flags & CORRECTIONS:
        return dictionary(data, flags, count, word)
    added = amounts(data, flags, count, word)
    words: NDArray[Any] = dictionary(data, flags, count, word) + added
    return words


def copies(data: Cursor, flags: int, count: int, word: np.dtype[Any]) -> NDArray[Any]:
    if not flags & COPIES:
        return corrections(data, flags, count, word)
    copy_count, literal_count = data.count(4, count), data.count(4, count)
    runs, lengths, distances = (data.stream(copy_count, flags) for _ in range(3))
    require(runs.sum() <= literal_count == count - lengths.sum(), "wrong runs or lengths")
    literals = corrections(data, flags, literal_count, word)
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


def rows(data: Cursor, flags: int, count: int, word: np.dtype[Any]) -> NDArray[Any]:
    if not flags & ROWS:
        return copies(data, flags, count, word)
    require(word.itemsize >= 4, "the words are too narrow for their stages")
    before, last = data.array(1, word), data.count(1, 1)
    row_count = data.count(4, count)
    residual_count = data.count(4, count - row_count)
    kinds = data.stream(row_count, flags)
    steps = signed(data.stream(row_count, flags).astype(word))
    require(row_count > 0 and kinds[0] >= 2, "the first row has none above it")
    lengths = kinds[np.maximum.accumulate(np.where(kinds >= 2, np.arange(row_count), 0))] - 1
    takes = np.where(kinds == 0, 0, lengths - 1)
    require(lengths.sum() == count and takes.sum() == residual_count, "wrong kinds of rows")
    residuals = copies(data, flags, residual_count, word)

    # First every word as if its row were one of gaps, and then the other rows from the top down.
    starts, firsts = np.cumsum(lengths) - lengths, np.cumsum(takes) - takes
    anchors, anchors_at = before + np.cumsum(steps, dtype=word), starts + last * (lengths - 1)
    follows = np.repeat(kinds != 0, lengths)
    follows[starts] = False
    gaps = np.zeros(count, word)
    gaps[follows] = residuals + word.type(1)
    sums = np.cumsum(gaps, dtype=word)
    words: NDArray[Any] = sums + np.repeat(anchors - sums[anchors_at], lengths)
    own_steps = signed(residuals)
    for row in np.flatnonzero(kinds < 2).tolist():
        at, length, first = int(starts[row]) + 1 - last, int(lengths[row]), int(firsts[row])
        step = own_steps[first : first + length - 1] if kinds[row] else steps[row]
        words[at : at + length - 1] = words[at - length : at - 1] + step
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
    require(codec in KNOWN_FLAGS, f"unknown codec {codec}")
    parts = 2 if element.kind == "c" else 1
    word = np.dtype(f"<u{element.itemsize // parts}")
    require(count * parts <= MOST_WORDS, "a chunk has too many words")
    data = Cursor(inflate(stored) if codec.startswith("zstd") else stored)
    flags = data.number(1)
    require(not flags & ~KNOWN_FLAGS[codec], "unknown flags")
    start = data.array(1 if flags & DELTA else 0, word)
    words = rows(data, flags, count * parts, word)
    data.finish()
    if flags & DELTA:
        words = start + np.cumsum(words, dtype=word)
    return words.astype(word).tobytes()
