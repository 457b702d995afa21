"""The nvCOMP peer: each array of a matrix through each codec, from device memory to device memory.

It computes no checksum and nothing crosses PCIe, so its speed is a ceiling for a save.
"""

import json
import statistics
import time
from typing import Any

from workloads import map_raw

REPEATS = 3

# The data types to try on 4-byte indices and on 8-byte values. Cascaded takes only integers, and
# ANS and LZ4 nothing wider than 4 bytes. Zstd knows no types.
CODECS: dict[str, dict[int, list[str | None]]] = {
    "Bitcomp": {4: ["<i4", "<u4"], 8: ["<u8", "<f8"]},
    "Cascaded": {4: ["<i4"], 8: ["<i8"]},
    "LZ4": {4: ["|u1", "<i4"], 8: ["|u1", "<i4"]},
    "ANS": {4: ["|u1"], 8: ["|u1"]},
    "Zstd": {4: [None], 8: [None]},
}


def encode(array: Any, algorithm: str, data_type: str | None) -> tuple[int, float]:
    """The stored bytes, and the seconds into a buffer that a first call has allocated."""
    import cupy
    from nvidia import nvcomp

    options = {"data_type": data_type} if data_type else {}
    codec = nvcomp.Codec(algorithm=algorithm, **options)
    source = nvcomp.as_array(array.view(data_type or "|u1"))
    stored = codec.encode(source)
    cupy.cuda.runtime.deviceSynchronize()
    size, seconds = stored.buffer_size, []
    room = cupy.empty(codec.get_max_comp_buffer_size(source), "|u1")
    for _ in range(REPEATS):
        start = time.perf_counter()
        stored = codec.encode(source, out=room)
        cupy.cuda.runtime.deviceSynchronize()
        seconds.append(time.perf_counter() - start)
    return size, statistics.median(seconds)


def nvcomp_sizes(raw: str) -> None:
    """Each codec takes the type that makes an array smallest, and "best" the codec too."""
    import cupy

    arrays = [cupy.asarray(array) for array in map_raw(raw).by_name().values()]
    cupy.cuda.runtime.deviceSynchronize()
    results, failures = [], []

    def report(name: str, by_array: list[tuple[int, float]]) -> None:
        size, seconds = map(sum, zip(*by_array, strict=True))
        print(json.dumps({f"nvCOMP {name} bytes": size, f"nvCOMP {name}": seconds}), flush=True)

    def smallest(array: Any, name: str) -> tuple[int, float] | None:
        tries = []
        for data_type in CODECS[name][array.itemsize]:
            try:
                tries.append(encode(array, name, data_type))
            except (RuntimeError, TypeError, ValueError, MemoryError) as error:
                failures.append(f"{name} as {data_type}: {error}")
        return min(tries, default=None)

    for name in CODECS:
        by_array = [result for array in arrays if (result := smallest(array, name))]
        if len(by_array) == len(arrays):
            results.append(by_array)
            report(name, by_array)
    if results:
        report("best", [min(tries) for tries in zip(*results, strict=True)])
    if failures:
        raise SystemExit(" ".join("; ".join(dict.fromkeys(failures)).split()))
