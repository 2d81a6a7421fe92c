"""Threads are enough for measuring: decoders, OpenCV and numpy all release the interpreter."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from operator import length_hint
from typing import TypeVar

from evalkit.support.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8


def usable_cores() -> int:
    """A batch system may allow a job only a few of the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count() -> int:
    return min(usable_cores(), _MOST_THREADS)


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
