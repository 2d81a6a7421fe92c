"""Collecting what another process prints, with a thread, since Windows cannot poll a pipe."""

import os
import threading
from collections.abc import Callable

_CHUNK = 2**16


class Printed:
    """Give `pipe` to the process. It never waits for a reader, however much it prints."""

    def __init__(self, limit: int, on_overflow: Callable[[], object] = lambda: None) -> None:
        self._limit, self._on_overflow = limit, on_overflow
        self._source, self.pipe = os.pipe()
        self._kept = bytearray()
        self.overflowed = False
        # Something that the process leaves behind may hold the pipe open, so we mark the end.
        self._end = os.urandom(16)
        self._thread = threading.Thread(target=self._collect, daemon=True)
        self._thread.start()

    def _collect(self) -> None:
        kept, mark = self._kept, len(self._end)
        while chunk := os.read(self._source, _CHUNK):
            kept += chunk
            if (end := kept.find(self._end, -len(chunk) - mark)) >= 0:
                del kept[end:]
                self.overflowed |= end > self._limit
                break
            if len(kept) > self._limit + mark:
                del kept[: -self._limit - mark]
                self.overflowed = True
                self._on_overflow()

    def forget(self) -> None:
        """Drop what has come so far."""
        self._kept.clear()

    def finish(self) -> bytes:
        """Once, when the process has ended: the last `limit` bytes."""
        os.write(self.pipe, self._end)
        self._thread.join()
        os.close(self.pipe)
        os.close(self._source)
        return bytes(self._kept[-self._limit :])
