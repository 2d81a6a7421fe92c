"""Threads are enough for measuring: decoders, OpenCV and numpy all release the interpreter."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import click

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int | None,
    progress: bool = False,
) -> Iterator[Result]:
    """Like `map`, with only a few items in memory at a time."""
    workers = workers or min(os.cpu_count() or 1, 8)
    pending: deque[Future[Result]] = deque()
    hidden = not (progress and sys.stderr.isatty())
    bar = click.progressbar(items, label="Measuring", hidden=hidden, file=sys.stderr)
    with ThreadPoolExecutor(workers) as pool, bar:
        for item in bar:
            pending.append(pool.submit(work, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
