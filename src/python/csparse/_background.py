"""Saves in the background, as futures, and the order of saves to one file.

The library keeps that order too, but Ctrl-C could not end its wait, and it refuses a second
appender instead of letting it wait.
"""

from __future__ import annotations

import logging
import os
import threading
import weakref
from collections.abc import Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import Any

from . import _c

_unfinished: dict[futures.Future[None], list[Any]] = {}  # what each uses: a path, and its data
_locks: weakref.WeakValueDictionary[bytes, Any] = weakref.WeakValueDictionary()
for _each in _unfinished, _locks:  # tasks and threads stay with the parent
    os.register_at_fork(after_in_child=_each.clear)


def await_users_of(resource: Any, but_for: int = 0) -> None:
    """Waits for the saves that use it, but for so many of the latest."""
    users = [saving for saving, used in _unfinished.copy().items() if resource in used]
    if len(users) > but_for:
        futures.wait(users[: len(users) - but_for])


@contextmanager
def turn_at(path: bytes, but_for: int) -> Iterator[None]:
    """The lock is reentrant, since a signal handler may save in the middle of a save."""
    with _locks.setdefault(path, threading.RLock()):
        await_users_of(path, but_for)
        yield


class Task:
    """A csparse_task and its writer. The caller starts the task, and then must call follow or,
    after any exception, finish."""

    def __init__(self, used: list[Any]) -> None:
        self.task, self.writer = _c.Owned("task_wait"), _c.Owned("writer_destroy")
        self._used, self._once = used, threading.Lock()
        self._future: futures.Future[None] = futures.Future()
        self._future.set_running_or_notify_cancel()

    def follow(self) -> futures.Future[None]:
        """Finishes on a thread, for which Python's exit waits."""
        _unfinished[self._future] = self._used
        threading.Thread(target=self.finish, name="csparse save", daemon=False).start()
        return self._future

    def finish(self) -> None:
        if not self._once.acquire(blocking=False):
            return
        error = None
        try:
            if status := self.task.close():
                error = _c.last_error(status)
                # A checkpoint loop may never ask this future.
                logging.getLogger(__package__).error("a background save failed: %s", error)
            self.writer.close()
        finally:
            _unfinished.pop(self._future, None)
            if error:
                self._future.set_exception(error)
            else:
                self._future.set_result(None)
