"""Starting a Python process that may crash, hang or take all memory, on any platform.

It is a new interpreter that never imports the user's script, which so needs no `__main__` guard.
It ends with its parent, however that ends, and takes all that it has started with it.
"""

import math
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from evalkit.support import launched
from evalkit.support.pipes import Tail

_PROGRAM = (
    f"import sys; sys.path[:] = sys.argv[3:]; from {launched.__name__} import main; "
    "main(*sys.argv[1:3])"
)
_STANDARD_ERROR = 2
_MEMORY_SHARE = 0.8
_PULSE = 0.25
_MEMORY_PULSE = 2.0
"""Memory is measured at each pulse of a long wait, and this often while answers come quickly."""
_PRINTED_BYTES = 2**16
"""Far more than is shown, so that what is shown holds no secret that was cut in two."""


class EndedError(Exception):
    """The process ended by itself, or by another's hand."""

    def __init__(self, status: int, printed: bytes) -> None:
        self.status, self.printed = status, printed


class Child:
    """Runs `serve(parent)` of a module. One thread talks to it, and any may `kill` it.

    `memory` is in bytes, for it and its descendants: by default, four fifths of the machine's.
    With `scratch`, its temporary files go to a folder that is removed when it ends.
    """

    def __init__(
        self,
        module: str,
        environment: Mapping[str, str],
        memory: float | None = None,
        scratch: bool = False,
    ) -> None:
        _fill_standard_descriptors()
        folder = _scratch_name() if scratch else ""
        self.printed = Tail(_PRINTED_BYTES)
        try:
            self._family = launched.Family(
                [sys.executable, "-P", "-c", _PROGRAM, module, folder, *map(str, sys.path)],
                folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.printed.pipe,
                env=dict(environment),
            )
        except BaseException:
            self.printed.finish()
            raise
        process = self._family.process
        assert process.stdin
        assert process.stdout
        self._requests, self._replies = process.stdin, process.stdout
        self._memory = memory
        self._greeted = self._closed = False
        self._changed = threading.Condition()
        self._waiting_since = self._deadline = math.inf
        self._breach: Exception | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def is_running(self) -> bool:
        return self._family.process.poll() is None

    def send(self, message: object) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with suppress(OSError):  # `receive` finds out why.
            self._requests.write(data)
            self._requests.flush()

    def receive(self, seconds: float) -> Any:
        """Its next message. After TimeoutError, MemoryError or EndedError there is no other."""
        with self._changed:
            self._waiting_since = time.monotonic()
            self._deadline = self._waiting_since + seconds
            if seconds < _PULSE:
                self._changed.notify()
        message = status = None
        try:
            if not self._greeted:
                self._greeted = any(line.endswith(launched.GREETING) for line in self._replies)
            message = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self._family.wait()
        with self._changed:
            self._waiting_since = self._deadline = math.inf
        if self._breach:
            raise self._breach
        if status is not None:
            raise EndedError(status, self.close())
        return message

    def _watch(self) -> None:
        """Kills the process when it is past a limit, and so wakes the thread that waits for it."""
        measured = time.monotonic()
        with self._changed:
            while not (self._closed or self._breach):
                before = time.monotonic()
                self._changed.wait(min(_PULSE, self._deadline - before))
                now = time.monotonic()
                if not self.is_running:
                    self.kill()  # What it has left behind may be holding the pipe open.
                if now - before > 4 * _PULSE:
                    # We were suspended, as by Ctrl-Z, and the answer may be in the pipe.
                    self._deadline = max(self._deadline, now + _PULSE)
                elif now >= self._deadline:
                    self._breach = TimeoutError()
                elif not self._closed and (
                    now - self._waiting_since >= _PULSE
                    or (self._waiting_since <= now and now - measured >= _MEMORY_PULSE)
                ):
                    measured, self._breach = now, self._excess_of_memory()
            self.kill()

    def _excess_of_memory(self) -> MemoryError | None:
        if self._memory == math.inf:
            return None
        import psutil

        limit = self._memory or psutil.virtual_memory().total * _MEMORY_SHARE
        with suppress(psutil.Error):
            if sum(psutil.Process(id).memory_info().rss for id in self._family.members()) > limit:
                return MemoryError(f"it took more than {limit / 2**30:.3g} GB of memory")
        return None

    def kill(self) -> None:
        with self._changed:
            if not self._closed:
                self._family.kill()

    def close(self) -> bytes:
        """End it and all that it has started. The first call gives the last that it printed."""
        with self._changed:
            if self._closed:
                return b""
            self.kill()
            self._closed = True
            self._changed.notify()
        self._family.close()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()
        return self.printed.finish()


def _fill_standard_descriptors() -> None:
    """In a daemon they may be closed. A pipe that took such a number would not reach the child."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= _STANDARD_ERROR:
        pass
    os.close(descriptor)


def _scratch_name() -> str:
    """The child makes the folder, so that none is left by a parent that is killed before then."""
    import tempfile

    return str(Path(tempfile.gettempdir(), f"evalkit-{os.urandom(6).hex()}"))
