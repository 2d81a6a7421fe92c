"""Workers on this machine."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from evalkit.engines.identity import Identity, identify
from evalkit.engines.spec import EngineSpec
from evalkit.running.dispatch import T
from evalkit.running.messages import Job, Reply, Setup
from evalkit.running.worker import Worker
from evalkit.support.parallel import usable_cores


class WorkerPool:
    """Gives each thread that asks a worker of its own, and keeps it loaded for the next."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._workers: list[Worker] = []
        self._idle: defaultdict[str, list[Worker]] = defaultdict(list)
        self._changed = threading.Condition()
        self._closed = False
        self._last_used = time.monotonic()

    def read(self, lane: str, jobs: Sequence[Job]) -> Iterator[Reply]:
        with self._changed:
            if self._closed:
                return
            if not self._idle[lane]:
                self._workers.append(Worker(self._setup))
                self._idle[lane].append(self._workers[-1])
            worker = self._idle[lane].pop()
        try:
            yield from worker.read(jobs)
        finally:
            with self._changed:
                self._idle[lane].append(worker)
                self._last_used = time.monotonic()
                self._changed.notify_all()

    def _is_idle(self) -> bool:
        return sum(map(len, self._idle.values())) == len(self._workers)

    def rest(self, after: float) -> None:
        """End the processes if all have been idle for so many seconds. New work restarts them."""
        with self._changed:
            if self._is_idle() and time.monotonic() - self._last_used > after:
                for worker in self._workers:
                    worker.close()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for worker in self._workers:
                worker.interrupt()
            self._changed.wait_for(self._is_idle)
            for worker in self._workers:
                worker.close()


class Local:
    batch_seconds = 0.25
    queues_by_lane = True

    def __init__(self, workers: int | None) -> None:
        self._workers = workers or usable_cores()
        self._threads: dict[str, ThreadPoolExecutor] = {}
        self._pool: WorkerPool | None = None

    def portable(self, spec: EngineSpec) -> EngineSpec:
        return spec

    def identify(self, specs: Sequence[EngineSpec]) -> list[Identity]:
        return [identify(spec) for spec in specs]

    def apply(self, function: Callable[[], T]) -> T:
        return function()

    def start(self, setup: Setup) -> None:
        self.close()
        self._pool, self._threads = WorkerPool(setup), {}

    def slots(self) -> int:
        return self._workers

    def submit(
        self, lane: str, slots: int, jobs: list[Job], emit: Callable[[object], None]
    ) -> Future[float]:
        if lane not in self._threads:
            self._threads[lane] = ThreadPoolExecutor(slots)
        return self._threads[lane].submit(self._read, lane, jobs, emit)

    def _read(self, lane: str, jobs: list[Job], emit: Callable[[object], None]) -> float:
        assert self._pool
        started = time.perf_counter()
        for reply in self._pool.read(lane, jobs):
            emit(reply)
        return time.perf_counter() - started

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        for threads in self._threads.values():
            threads.shutdown(cancel_futures=True)
