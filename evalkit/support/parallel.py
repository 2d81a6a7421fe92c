"""Pools of threads and of processes.

Threads are enough for measuring: decoders, OpenCV and numpy all release the interpreter.
"""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from operator import length_hint
from typing import Any, TypeVar

from evalkit.support.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


_MOST_THREADS = 8


def thread_count() -> int:
    return min(os.cpu_count() or 1, _MOST_THREADS)


def in_parallel(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int | None,
    progress: bool = False,
    doing: str = "Measuring",
) -> Iterator[Result]:
    """Like `map`, with only a few items in memory at a time."""
    workers = workers or thread_count()
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool, closing(Progress(doing, progress)) as bar:
        bar.expect(length_hint(items) or None)
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > workers:
                yield pending.popleft().result()
                bar.advance(1)
        while pending:
            yield pending.popleft().result()


def process_pool(workers: int) -> Any:
    """An executor for our own Python code. It needs neither `fork` nor a `__main__` guard."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, initializer=_follow, initargs=[os.getpid()])


def _follow(parent: int) -> None:
    """The parent answers Ctrl-C, and however it ends, this process ends too."""

    def watch() -> None:
        if sys.platform == "win32":  # There an orphan keeps its parent's id.
            import psutil

            with suppress(psutil.NoSuchProcess):
                psutil.Process(parent).wait()
        else:
            while os.getppid() == parent:
                time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
