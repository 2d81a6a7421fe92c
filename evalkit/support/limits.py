"""Lifting a library's limit for our own reading, without changing it for the user's process."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Lifted(Generic[T]):
    """A context that threads may share. `swap` sets the limit, and gives the earlier one."""

    def __init__(self, swap: Callable[[T], T], limit: T) -> None:
        self._swap, self._other = swap, limit
        self._users, self._lock = 0, threading.Lock()

    def __enter__(self) -> None:
        self._count(1)

    def __exit__(self, *_: object) -> None:
        self._count(-1)

    def _count(self, change: int) -> None:
        with self._lock:
            if 0 in (self._users, self._users + change):
                self._other = self._swap(self._other)
            self._users += change
