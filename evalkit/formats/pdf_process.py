"""PDFium runs in a child process, one call at a time.

It is not safe in threads, and a bad file can crash it, hang it or take all memory. Here that
costs the one call: the next starts another child.
"""

import atexit
import math
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from evalkit.errors import EvalkitError
from evalkit.support.launched import Parent
from evalkit.support.launcher import Child, EndedError

MAX_SECONDS = 60.0
MAX_MEMORY = 4 * 2**30
"""For one page."""

_KERNEL_LIMITS_MEMORY = sys.platform == "linux"
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}


class PdfError(Exception):
    """What is wrong, in words that follow the name of the file or page."""


class _Pdfium:
    """Starts its child when first called, and again after each loss."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._process: Child | None = None

    def call(self, request: object) -> Any:
        if self._process is None or not self._process.is_running:
            self.end()
            memory = math.inf if _KERNEL_LIMITS_MEMORY else MAX_MEMORY
            self._process = Child(__name__, os.environ | _ONE_THREAD, memory)
        try:
            self._process.send(request)
            return self._process.receive(MAX_SECONDS)
        except TimeoutError:
            self.end()
            return PdfError(f"takes more than {MAX_SECONDS:g} s to read")
        except (EndedError, MemoryError):
            self.end()
            return PdfError(f"is damaged, or needs more than {MAX_MEMORY >> 30} GB of memory")
        except BaseException:  # Its answer must not be taken for that of the next call.
            self.end()
            raise

    def end(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()


_by_parent: dict[int, _Pdfium] = {}
"""By process id, so that a fork shares neither pipes nor a lock."""


def isolated(function: str, path: str | Path, page: int | None = None, *arguments: Any) -> Any:
    """What `module:function` of this package gives for a file, or for one page of it."""
    pdfium = _by_parent.setdefault(os.getpid(), _Pdfium())
    place = [Path(path).absolute()] if page is None else [Path(path).absolute(), page]
    with pdfium.lock:
        answer = pdfium.call((f"{__package__}.{function}", [*place, *arguments]))
    if isinstance(answer, PdfError):
        raise EvalkitError(
            f"{path} {answer}" if page is None else f"page {page} of {path} {answer}"
        )
    return answer


@atexit.register
def release() -> None:
    """End the child, and free its memory. The next call starts another."""
    _by_parent.pop(os.getpid(), _Pdfium()).end()


def serve(parent: Parent) -> None:
    if _KERNEL_LIMITS_MEMORY:
        import resource

        with suppress(ValueError):  # A lower limit is in force.
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    while True:
        function, arguments = parent.receive()
        try:
            answer = resolve_name(function)(*arguments)
        except PdfError as error:
            answer = error
        except (OSError, ImportError) as error:
            answer = PdfError(f"cannot be read: {getattr(error, 'strerror', None) or error}")
        except Exception as error:
            answer = PdfError(f"is damaged ({str(error).rstrip('.') or type(error).__name__})")
        parent.send(answer)
        del answer
