"""On Linux and macOS, the program that starts a child, and in the end kills all that it started.

An engine may hang while it holds Python's lock, so nothing inside the child could do this. The
keeper watches a pipe from its own parent, which closes however that ends. Every child waits for
it to start, so it is run by its path, without `site`, and imports little.
"""
# ruff: noqa: PTH106, PTH123, PTH208

import ctypes
import os
import select
import signal
import sys

KILLED = 128
"""The keeper exits with the child's status, or with this plus the signal that ended it."""

_SET_CHILD_SUBREAPER = 36


def main(parent: int, lifeline: int, scratch: str, command: list[str]) -> int:
    if sys.platform == "linux":
        # Orphans then become our children, even those that have left the child's process group.
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    os.set_inheritable(lifeline, False)
    child = os.posix_spawn(command[0], command, os.environ, setpgroup=0)
    status = _watch(child, parent, lifeline, woken)
    _kill(-child)
    _end_orphans()
    if scratch:
        _remove(scratch)
    return KILLED - status if status < 0 else min(status, KILLED)


def _watch(child: int, parent: int, lifeline: int, woken: int) -> int:
    """The child's exit status, as soon as it ends or is to be ended."""
    # Unlike `select`, this takes a descriptor of any number.
    pipes = select.poll()
    for pipe in (lifeline, woken):
        pipes.register(pipe, select.POLLIN)
    # A process that the parent has forked may hold the pipe open after the parent has gone.
    while os.getppid() == parent:
        ended, status = os.waitpid(-1, os.WNOHANG)
        if ended == child:
            return os.waitstatus_to_exitcode(status)
        if ended:
            continue
        ready = dict(pipes.poll(1000))
        if lifeline in ready or (ready and set(os.read(woken, 512)) != {signal.SIGCHLD}):
            break
    _kill(-child)
    _kill(child)
    os.waitpid(child, 0)
    return -signal.SIGTERM


def _end_orphans() -> None:
    """Each that dies leaves its own children to us."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0] or sum(map(_kill, _children())):
            pass
    except ChildProcessError:
        return


def _children() -> list[int]:
    children = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                _state, parent, *_ = file.read().rpartition(b")")[2].split()
        except (OSError, ValueError):
            continue
        if int(parent) == os.getpid():
            children.append(int(name))
    return children


def _kill(process: int) -> bool:
    """A negative number is a process group."""
    try:
        os.kill(process, signal.SIGKILL)
    except OSError:
        return False
    return True


def _remove(folder: str) -> None:
    try:
        os.rmdir(folder)
    except OSError:
        import shutil

        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4:]))
