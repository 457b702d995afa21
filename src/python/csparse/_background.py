"""A csparse_task as a concurrent.futures.Future."""

from __future__ import annotations

import os
import threading
import warnings
from concurrent import futures
from typing import Any

from . import _c


class Saving(futures.Future[None]):
    """It cannot be cancelled. A failure that nobody asked about becomes a warning."""

    _was_asked = False

    def result(self, timeout: float | None = None) -> None:
        self.exception(timeout)
        return super().result()

    def exception(self, timeout: float | None = None) -> BaseException | None:
        error = super().exception(timeout)
        self._was_asked = True
        return error

    def __del__(self) -> None:
        if self.done() and not self._was_asked and (error := super().exception()):
            warnings.warn(f"a background save failed: {error}", RuntimeWarning, stacklevel=1)


_unfinished: dict[futures.Future[None], list[Any]] = {}
os.register_at_fork(after_in_child=_unfinished.clear)  # tasks stay with the parent


def await_users_of(resource: Any) -> None:
    if _unfinished:
        futures.wait([task for task, used in _unfinished.copy().items() if resource in used])


def follow(task: Any, writer: _c.Owned | None, used: list[Any]) -> futures.Future[None]:
    """Waits on a thread, for which Python's exit waits in turn, and keeps `used` until then."""
    saving = Saving()
    saving.set_running_or_notify_cancel()
    _unfinished[saving] = used

    def wait() -> None:
        status = _c.invoke("task_wait", task)
        error = _c.last_error(status) if status else None
        if writer:
            writer.close()
        del _unfinished[saving]
        if error:
            saving.set_exception(error)
        else:
            saving.set_result(None)

    threading.Thread(target=wait, name="csparse save", daemon=False).start()
    return saving
