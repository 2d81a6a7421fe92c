"""Handing out work so that every slot stays busy to the end, with a bounded amount in flight."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple, Protocol, TypeVar

from evalkit.engines.identity import Identity
from evalkit.engines.spec import EngineSpec
from evalkit.records import ImageFile, Sample
from evalkit.running.messages import CacheUse, Job, Reply, Setup

T = TypeVar("T")

_LARGEST_BATCH = 128
_LONGEST_WAIT = 0.25
"""Seconds for which a reply may lie uncollected. Storing each alone takes several times as long."""
_SHARED = ""
"""The lane of all engines that have no concurrency limit of their own."""


class Backend(Protocol):
    batch_seconds: float
    """How much work makes it worth the cost of handing it over."""
    queues_by_lane: bool
    """Whether it holds back the batches beyond a lane's slots, rather than run all that it can."""

    def portable(self, spec: EngineSpec) -> EngineSpec: ...
    def identify(self, specs: Sequence[EngineSpec]) -> list[Identity]: ...
    def slots(self) -> int: ...
    def close(self) -> None: ...

    def start(self, setup: Setup) -> None:
        """Ends the workers of an earlier set-up, which must be idle."""

    def apply(self, function: Callable[[], T]) -> T:
        """Calls it where the engines are installed."""

    def submit(
        self, lane: str, slots: int, jobs: list[Job], emit: Callable[[object], None]
    ) -> Future[float]:
        """Emits each reply, then gives the seconds taken."""


@dataclass
class _Lane:
    name: str
    limit: int | None
    engine_batch: int = 1
    """How many images its engine reads at once. Jobs are handed over in multiples of it."""
    waiting: deque[Job] = field(default_factory=deque)
    batches: set[Future[float]] = field(default_factory=set)
    batch_size: int = 1


class _Done(NamedTuple):
    lane: _Lane
    jobs: int
    future: Future[float]


class Dispatcher:
    def __init__(self, backend: Backend, engines: Mapping[str, Identity]) -> None:
        self._backend = backend
        shared = _Lane(_SHARED, None)
        self._lanes = {
            label: _Lane(label, engine.concurrency, engine.batch or 1)
            if engine.concurrency
            else shared
            for label, engine in engines.items()
        }
        self._each_lane = list({lane.name: lane for lane in self._lanes.values()}.values())
        self._emitted: deque[object] = deque()
        self._done: SimpleQueue[_Done] = SimpleQueue()
        self._ending = False
        self.fault: BaseException | None = None
        """What must stop the run, once the outcomes that came before it are stored."""

    @property
    def waiting(self) -> int:
        return sum(len(lane.waiting) for lane in self._each_lane)

    @property
    def busy(self) -> bool:
        return any(lane.waiting or lane.batches for lane in self._each_lane)

    def add(self, sample: Sample, labels: Sequence[str], cache: CacheUse) -> None:
        for lane in self._each_lane:
            if own := tuple(label for label in labels if self._lanes[label] is lane):
                lane.waiting.append(Job(sample, own, cache, lane.engine_batch))

    def no_more(self) -> None:
        """The largest go first from here, so that no slot is left alone with one at the end."""
        self._ending = True
        for lane in self._each_lane:
            lane.waiting = deque(sorted(lane.waiting, key=_size, reverse=True))

    def make_room(self, label: str) -> None:
        """Wait until other work for the engine would keep within its limit."""
        if (lane := self._lanes[label]).limit:
            futures.wait(lane.batches)

    def exchange(self, wait: bool) -> list[Reply]:
        """Hand out what there is room for, and collect what has been read."""
        for lane in self._each_lane:
            self._fill(lane, wait)
        with suppress(Empty):
            self._finish(self._done.get(wait and self.busy, _LONGEST_WAIT))
            while True:
                self._finish(self._done.get_nowait())
        # Only now, so that none is left behind of a batch that counts as done.
        emitted = (self._emitted.popleft() for _ in range(len(self._emitted)))
        return [reply for reply in emitted if isinstance(reply, Reply)]

    def _fill(self, lane: _Lane, wait: bool) -> None:
        slots = lane.limit or self._backend.slots()
        # A second batch for each slot is ready the moment that the first is done.
        room = 2 * slots if self._backend.queues_by_lane or not lane.limit else slots
        while lane.waiting and len(lane.batches) < room:
            if len(lane.waiting) < lane.engine_batch and not wait:
                return  # More samples are on their way.
            share = len(lane.waiting) // (2 * slots)
            count = max(1, min(lane.batch_size, share) // lane.engine_batch) * lane.engine_batch
            jobs = [lane.waiting.popleft() for _ in range(min(count, len(lane.waiting)))]
            sample, labels, cache, _ = jobs[0]
            if self._ending and not share and labels[1:]:
                # The last few samples are shared out by engine.
                lane.waiting.appendleft(Job(sample, labels[1:], cache))
                jobs = [Job(sample, labels[:1], cache)]
            self._submit(lane, slots, jobs)

    def _submit(self, lane: _Lane, slots: int, jobs: list[Job]) -> None:
        future = self._backend.submit(lane.name, slots, jobs, self._emitted.append)
        lane.batches.add(future)
        future.add_done_callback(lambda done: self._done.put(_Done(lane, len(jobs), done)))

    def _finish(self, done: _Done) -> None:
        done.lane.batches.remove(done.future)
        if error := done.future.exception():
            self.fault = self.fault or error
            return
        fitting = int(done.jobs * self._backend.batch_seconds / max(done.future.result(), 1e-6))
        # It grows by steps, since a few quick reads, say from the cache, promise little.
        done.lane.batch_size = max(1, min(fitting, 2 * done.jobs, _LARGEST_BATCH))


def _size(job: Job) -> int:
    image = job.sample.image
    with suppress(OSError):
        if isinstance(image, ImageFile):
            return Path(image.path).stat().st_size
    return len(job.sample.truth or "")
