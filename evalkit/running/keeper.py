"""The program that starts a worker, and ends it and all its descendants when the run lets go.

An engine may hang while it holds Python's lock, so nothing inside the worker could do this. The
keeper is a separate process that watches its standard input, which closes however the run ends.
It is run by its path, and imports nothing but the standard library until it has forked.
"""

import contextlib
import ctypes
import json
import os
import select
import shutil
import signal
import sys
import tempfile
from pathlib import Path

KILLED = 128
"""The keeper exits with the worker's status, or with this plus the signal that ended it."""

_LIFELINE = 0
_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36


def main(requests: int, replies: int, path: list[str]) -> int:
    scratch = tempfile.mkdtemp(prefix="evalkit-")
    # Orphans then become our children, even those that have left the worker's process group.
    _set_process_option(_SET_CHILD_SUBREAPER, 1)
    parent = os.getppid()
    if not (worker := os.fork()):
        os.dup2(os.open(os.devnull, os.O_RDONLY), _LIFELINE)
        _work(requests, replies, path, scratch)
    os.close(requests)
    with contextlib.suppress(OSError):
        os.setpgid(worker, worker)
    status = _watch(worker, parent)
    _end_descendants(worker)
    shutil.rmtree(scratch, ignore_errors=True)
    return KILLED - status if status < 0 else min(status, KILLED)


def _work(requests: int, replies: int, path: list[str], scratch: str) -> None:
    os.setpgid(0, 0)
    _set_process_option(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    # If memory runs out, the kernel should end a worker and not the run.
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    os.environ["TMPDIR"] = tempfile.tempdir = scratch
    sys.path[:] = path
    from evalkit.running.serving import serve

    serve(requests, replies)
    os._exit(0)


def _watch(worker: int, parent: int) -> int:
    """The worker's exit status, as soon as it ends or is to be ended."""
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    # A process that the run has forked may hold the pipe open after the run has gone.
    while os.getppid() == parent:
        ended, status = os.waitpid(-1, os.WNOHANG)
        if ended == worker:
            return os.waitstatus_to_exitcode(status)
        if ended:
            continue
        ready, _, _ = select.select([_LIFELINE, woken], [], [], 1)
        if _LIFELINE in ready or (ready and set(os.read(woken, 512)) != {signal.SIGCHLD}):
            break
    os.kill(worker, signal.SIGKILL)
    return -signal.SIGTERM


def _end_descendants(worker: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(worker, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        os.waitpid(worker, 0)
    with contextlib.suppress(ChildProcessError):
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                import psutil

                for child in psutil.Process().children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        child.kill()


def _set_process_option(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


if __name__ == "__main__":
    os._exit(main(*json.loads(sys.argv[1])))
