"""PDFium runs in a child process, one call at a time.

It is not safe in threads, and a bad file can crash it, hang it or take all memory. Here that
costs the one call: the next starts another child.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from evalkit.errors import EvalkitError

MAX_SECONDS = 60.0
MAX_MEMORY = 4 * 2**30
"""For one page. Only Linux holds a process to the second."""

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class PdfError(Exception):
    """What is wrong, in words that follow the name of the file or page."""


class _Child:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, request: object) -> Any:
        if self._process is None or self._process.poll() is not None:
            self.end()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"},
            )
        assert self._process.stdin
        assert self._process.stdout
        started = time.monotonic()
        try:
            pickle.dump((MAX_SECONDS, request), self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.end()
            if time.monotonic() - started >= MAX_SECONDS:
                return PdfError(f"takes more than {MAX_SECONDS:g} s to read")
            return PdfError(f"is damaged, or needs more than {MAX_MEMORY >> 30} GB of memory")
        except BaseException:  # Its answer must not be taken for that of the next call.
            self.end()
            raise

    def end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


_children: dict[int, _Child] = {}
"""By the id of their parent, so that a fork shares neither pipes nor a lock."""


def isolated(function: str, path: str | Path, page: int | None = None, *arguments: Any) -> Any:
    """What `module:function` of this package gives for a file, or for one page of it."""
    child = _children.setdefault(os.getpid(), _Child())
    place = [Path(path).absolute()] if page is None else [Path(path).absolute(), page]
    with child.lock:
        answer = child.call((f"{__package__}.{function}", [*place, *arguments]))
    if isinstance(answer, PdfError):
        raise EvalkitError(
            f"{path} {answer}" if page is None else f"page {page} of {path} {answer}"
        )
    return answer


@atexit.register
def release() -> None:
    """End the child, and free its memory. The next call starts another."""
    _children.pop(os.getpid(), _Child()).end()


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force.
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    while True:
        seconds, (function, arguments) = pickle.load(sys.stdin.buffer)
        # This needs neither the parent nor Python's lock to end a hang.
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            answer = resolve_name(function)(*arguments)
        except PdfError as error:
            answer = error
        except (OSError, ImportError) as error:
            answer = PdfError(f"cannot be read: {getattr(error, 'strerror', None) or error}")
        except Exception as error:
            answer = PdfError(f"is damaged ({str(error).rstrip('.') or type(error).__name__})")
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
        del answer
