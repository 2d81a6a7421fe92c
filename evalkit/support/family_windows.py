"""A process and all its descendants, on Windows: a job object holds them.

Only the parent keeps the job open, and Windows kills what is in it when the parent ends. The new
process joins by itself. It would be too late for the parent to add it, since the python.exe of a
virtual environment starts another at once.
"""

import ctypes
import os
import shutil
import subprocess
import sys
import time
from ctypes import c_int64, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any

assert sys.platform == "win32"

_JOB_NAME = "EVALKIT_JOB"
_PROCESS_LIST, _EXTENDED_LIMITS = 3, 9
_KILL_ON_CLOSE = 0x2000
_RIGHT_TO_ASSIGN = 1
_NO_ERROR_DIALOGS = 0x8003
_THIS_PROCESS = c_void_p(-1)
_MOST_MEMBERS = 4096
_SECONDS_TO_DIE = 10

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenJobObjectW.restype = c_void_p


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        ("times", c_int64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
        ("transfers", c_int64 * 6),
        ("memory", c_size_t * 4),
    )


class _Members(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST."""

    _fields_ = (("assigned", c_uint32), ("listed", c_uint32), ("ids", c_size_t * _MOST_MEMBERS))


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Family:
    def __init__(self, command: list[str], scratch: str, **options: Any) -> None:
        self._scratch = scratch
        name = f"evalkit-{os.urandom(16).hex()}"
        self._job = c_void_p(_checked(_kernel.CreateJobObjectW(None, name)))
        limits = _Limits(flags=_KILL_ON_CLOSE)
        _checked(
            _kernel.SetInformationJobObject(
                self._job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
        )
        # What pythonw.exe starts would not follow its standard streams when they are moved.
        python = Path(command[0])
        self.process = subprocess.Popen(
            [python.with_name(python.name.replace("pythonw", "python")), *command[1:]],
            env=options.pop("env") | {_JOB_NAME: name},
            # With a hidden console of its own, it gets neither Ctrl-C nor Ctrl-Break.
            creationflags=subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP,
            **options,
        )

    @staticmethod
    def join() -> None:
        """The first thing that the new process does. It fails if the parent has gone."""
        name = os.environ.pop(_JOB_NAME)
        job = c_void_p(_checked(_kernel.OpenJobObjectW(_RIGHT_TO_ASSIGN, False, name)))
        _checked(_kernel.AssignProcessToJobObject(job, _THIS_PROCESS))
        _kernel.CloseHandle(job)
        # A crash would otherwise wait for a click, and be taken for a time-out.
        _kernel.SetErrorMode(_NO_ERROR_DIALOGS)

    def members(self) -> list[int]:
        found = _Members()
        _kernel.QueryInformationJobObject(
            self._job, _PROCESS_LIST, ctypes.byref(found), ctypes.sizeof(found), None
        )
        return list(found.ids[: found.listed])

    def wait(self) -> int:
        return self.process.wait()

    def kill(self) -> None:
        self.process.kill()  # It may not have joined yet.
        _kernel.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        """Returns when all have gone, and the scratch folder with them."""
        self.kill()
        self.process.wait()
        deadline = time.monotonic() + _SECONDS_TO_DIE
        while self.members() and time.monotonic() < deadline:
            time.sleep(0.005)
        _kernel.CloseHandle(self._job)
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
