"""Starting workers' processes, some of them before the run has loaded or found its samples.

It imports little, so that they can load on the cores that are idle until then.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evalkit.support.launcher import Child
from evalkit.support.parallel import usable_cores

_MOST_SPARES = 2
"""It is not yet known how many will have anything to read."""
_ONE_THREAD = (
    "OMP_THREAD_LIMIT",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
_spares: list[tuple[object, Child]] = []


def worker_process(gigabytes: float | None) -> Child:
    """A spare serves only if a new process would start just as it did."""
    with suppress(IndexError):
        conditions, spare = _spares.pop()
        if conditions == _conditions(gigabytes) and spare.is_running:
            return spare
        spare.close()
    return _start(gigabytes)


@contextmanager
def starting_early(workers: int | None, gigabytes: float | None) -> Iterator[None]:
    try:
        count = min(workers or usable_cores(), _MOST_SPARES)
        _spares.extend((_conditions(gigabytes), _start(gigabytes)) for _ in range(count))
        yield
    finally:
        while _spares:
            _spares.pop()[1].close()


def _conditions(gigabytes: float | None) -> object:
    return gigabytes, _environment(), list(sys.path), Path.cwd()


def _environment() -> dict[str, str]:
    return dict.fromkeys(_ONE_THREAD, "1") | dict(os.environ)


def _start(gigabytes: float | None) -> Child:
    memory = gigabytes and gigabytes * 2**30
    return Child("evalkit.running.serving", _environment(), memory, scratch=True)
