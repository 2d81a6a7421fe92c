"""Reading what another process prints, on any platform."""

import os
import select
import sys
import threading
import time
from collections.abc import Collection

_CHUNK = 2**16

if sys.platform == "win32":
    import _winapi
    import msvcrt

    _SHORTEST_NAP, _LONGEST_NAP = 0.0001, 0.002

    def readable(pipes: Collection[int], seconds: float) -> list[int]:
        """Those that hold something or have ended, once any does. Windows cannot wait on them."""
        deadline, nap = time.monotonic() + seconds, _SHORTEST_NAP
        while not (ready := list(filter(_is_readable, pipes))) and time.monotonic() < deadline:
            time.sleep(nap)
            nap = min(2 * nap, _LONGEST_NAP)
        return ready

    def _is_readable(pipe: int) -> bool:
        try:
            return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))[0])
        except BrokenPipeError:
            return True

else:

    def readable(pipes: Collection[int], seconds: float) -> list[int]:
        """Those that hold something or have ended, once any does."""
        waiting = select.poll()
        for pipe in pipes:
            waiting.register(pipe, select.POLLIN)
        return [pipe for pipe, _ in waiting.poll(seconds * 1000)]


class Tail:
    """The last bytes written to `pipe`. A thread empties it, so that no writer has to wait."""

    def __init__(self, size: int) -> None:
        self._size, self._kept = size, bytearray()
        self._source, self.pipe = os.pipe()
        # Something that a process leaves behind may hold the pipe open, so we mark the end.
        self._end = os.urandom(16)
        self._thread = threading.Thread(target=self._collect, daemon=True)
        self._thread.start()

    def _collect(self) -> None:
        end = -1
        while end < 0:
            chunk = os.read(self._source, _CHUNK)
            del self._kept[: -self._size]
            self._kept.extend(chunk)
            end = self._kept.find(self._end, -len(chunk) - len(self._end))
        del self._kept[end:]

    def forget(self) -> None:
        self._kept.clear()

    def finish(self) -> bytes:
        """Call this once, when the writer has ended."""
        os.write(self.pipe, self._end)
        self._thread.join()
        os.close(self.pipe)
        os.close(self._source)
        return bytes(self._kept[-self._size :])
