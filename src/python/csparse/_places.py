"""Devices and streams. Inside the package a device is a CUDA device number, or None for the host.

CuPy and PyTorch are looked at only if the program has imported them.
"""

from __future__ import annotations

import ctypes as c
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

from . import _c
from ._arguments import integer, spelling
from ._errors import Status, bad_value, make_error


def _torch_on_gpu() -> Any:
    torch = sys.modules.get("torch")
    return torch if torch and torch.cuda.is_initialized() else None


def _device_count() -> int:
    count = c.c_int()
    _c.call("device_count", c.byref(count))
    return count.value


def parse_device(device: Any) -> int | None:
    """Takes None, "cpu", a number, "cuda", "cuda:N", or a device of CuPy or PyTorch."""
    if device is None or spelling(device) == "cpu":
        return None
    cupy, number = sys.modules.get("cupy"), None
    if cupy and isinstance(device, cupy.cuda.Device):
        number = device.id
    elif found := re.fullmatch(r"cuda(?::([0-9]{1,9}))?", spelling(device)):
        number = None if found[1] is None else int(found[1])
    elif hasattr(device, "__index__") and not isinstance(device, bool):
        number = integer("device", device, 32)
    else:
        raise bad_value(f"device is {device!r}, expected None, 'cpu', 'cuda', 'cuda:N' or a number")
    count = _device_count()
    if number is None:
        torch = _torch_on_gpu()
        number = cupy.cuda.Device().id if cupy else torch.cuda.current_device() if torch else 0
    if number >= count:
        raise make_error(Status.NO_GPU, f"there is no CUDA device {number}; there are {count}")
    return int(number)


def device_name(device: int | None) -> str:
    return "cpu" if device is None else f"cuda:{device}"


def device_of(place: _c.Place) -> int | None:
    return None if place.memory == _c.Memory.HOST else int(place.device)


def _current_streams(devices: Iterable[int | None]) -> dict[tuple[int, int], Callable[[], None]]:
    """How to wait for each, by its handle and its device."""
    found = {}
    for device in set(devices) - {None}:
        assert device is not None
        if cupy := sys.modules.get("cupy"):
            stream = cupy.cuda.get_current_stream(device)
            found[stream.ptr, device] = _on_device(cupy.cuda.Device(device), stream.synchronize)
        if torch := _torch_on_gpu():
            stream = torch.cuda.current_stream(device)
            found[stream.cuda_stream, device] = stream.synchronize
    return found


def _on_device(device: Any, wait: Callable[[], None]) -> Callable[[], None]:
    def wait_there() -> None:
        with device:
            wait()

    return wait_there


def stream_for(*devices: int | None) -> int:
    """The stream that a call on data of these devices must follow. A call takes only one, so if
    there are several, the host waits for them all instead."""
    streams = _current_streams(devices)
    if len(streams) == 1:
        return next(iter(streams))[0]
    for wait in streams.values():
        wait()
    return 0


def protect_enqueued(*devices: int | None) -> None:
    """After a call that only enqueued. If stream_for found several streams, later work on them
    would not wait for it, so the host does."""
    if len(_current_streams(devices)) > 1:
        cupy = sys.modules.get("cupy")
        for device in set(devices) - {None}:
            if cupy:
                cupy.cuda.Device(device).synchronize()
            else:
                _torch_on_gpu().cuda.synchronize(device)


def place_of(device: int | None, stream: int = 0) -> _c.Place:
    if device is None:
        return _c.Place(_c.Memory.HOST, 0, stream)
    return _c.Place(_c.Memory.CUDA, device, stream)
