"""A process and all its descendants, on Linux and macOS: `keeper` stands over them."""

import ctypes
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from evalkit.support import keeper

_SET_PARENT_DEATH_SIGNAL = 1


class Family:
    def __init__(self, command: list[str], scratch: str, **options: Any) -> None:
        watched, lifeline = os.pipe()
        self._lifeline = os.fdopen(lifeline, "wb", buffering=0)
        arguments = [str(os.getpid()), str(watched), scratch, *command]
        with os.fdopen(watched, "rb"):
            self.process = subprocess.Popen(
                [sys.executable, "-S", "-P", keeper.__file__, *arguments],
                pass_fds=[watched],
                # Ctrl-C must reach the run alone, or it would be recorded as a crash.
                start_new_session=True,
                **options,
            )

    @staticmethod
    def join() -> None:
        """The first thing that the new process does."""
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
            # If memory runs out, the kernel should end this process and not the run.
            with suppress(OSError):
                Path("/proc/self/oom_score_adj").write_bytes(b"1000")

    def members(self) -> list[int]:
        import psutil

        return [each.pid for each in psutil.Process(self.process.pid).children(recursive=True)]

    def wait(self) -> int:
        """The exit status, which is negative for a signal."""
        status = self.process.wait()
        return keeper.KILLED - status if status > keeper.KILLED else status

    def kill(self) -> None:
        with suppress(OSError):
            self._lifeline.write(b".")

    def close(self) -> None:
        """Returns when all have gone, and the scratch folder with them."""
        self.kill()
        self.process.wait()
        self._lifeline.close()
