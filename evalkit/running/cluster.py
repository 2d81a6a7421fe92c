"""Workers on a Dask cluster, which needs no shared disk.

Dask cannot interrupt a task, so each of its threads only tends one of our own workers, which has
the same time-outs and isolation as on one machine. A batch carries its images and fonts with it,
but a file of many pages goes to each worker once.
"""

import logging
import pickle
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from evalkit.engines.identity import Identity, identify
from evalkit.engines.registry import blaming
from evalkit.engines.spec import EngineSpec
from evalkit.engines.targets import chain_of
from evalkit.errors import EvalkitError
from evalkit.preparing.chain import OPTION, Step, function_of
from evalkit.records import ImageFile, Sample, Typeset
from evalkit.running.dispatch import T
from evalkit.running.local import WorkerPool
from evalkit.running.messages import Job, Reply, Setup
from evalkit.running.shelf import Shelf
from evalkit.support.trimming import trim_cache
from evalkit.support.user_code import import_code, import_target

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2
_LINGER_SECONDS = 60
"""An idle worker then ends itself, in case its run was killed and could not say so."""


class Cluster:
    batch_seconds = 0.5
    queues_by_lane = False

    def __init__(self, address: str, progress: bool) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise EvalkitError(
                "--scheduler needs Dask: install it with `pip install 'dask[distributed]'`"
            ) from None
        try:
            self._client: Any = Client(  # type: ignore[no-untyped-call]
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise EvalkitError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        self._run, self._progress = uuid.uuid4().hex, progress
        self._slots, self._counted = 1, -float("inf")
        self._tasks: set[Any] = set()

    def portable(self, spec: EngineSpec) -> EngineSpec:
        """An engine or a step in a file of the user's goes with its code."""
        if spec.target is None and spec.name.rpartition(":")[0].endswith(".py"):
            with blaming(spec.label):
                spec = replace(spec, target=import_target(spec.name))
            cloudpickle.register_pickle_by_value(sys.modules[spec.target.__module__])
        with blaming(spec.label):
            chain = tuple(map(_with_code, chain_of(spec)))
        return replace(spec, options={**spec.options, OPTION: chain}) if chain else spec

    def identify(self, specs: Sequence[EngineSpec]) -> list[Identity]:
        """On a worker, since this machine need not have the engines."""
        if self._progress and not self._client.nthreads():
            print("Waiting for the cluster's first worker.", file=sys.stderr)
        return [self.apply(partial(identify, spec)) for spec in specs]

    def apply(self, function: Callable[[], T]) -> T:
        found: T = _result(self._client.submit(_call, cloudpickle.dumps(function), pure=False))
        return found

    def start(self, setup: Setup) -> None:
        with suppress(Exception):  # If the cluster has failed, the next read says so.
            self._client.run(_close_pool, self._run, on_error="ignore")
        self._run, self._setup = uuid.uuid4().hex, setup

    def slots(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._counted = time.monotonic()
            try:
                self._slots = max(1, sum(self._client.nthreads().values()))
            except Exception as error:
                raise _broken(error) from None
        return self._slots

    def submit(
        self, lane: str, slots: int, jobs: list[Job], emit: Callable[[object], None]
    ) -> Future[float]:
        answer: Future[float] = Future()
        self._send(lane, jobs, emit, answer)
        return answer

    def _send(
        self,
        lane: str,
        jobs: list[Job],
        emit: Callable[[object], None],
        answer: Future[float],
        lacking: str | None = None,
    ) -> None:
        """A file of many pages goes only to the worker that has said it is `lacking` one."""
        files: dict[str, bytes | None] = {}
        for path, paged in _files_of(jobs).items():
            # A font's name is no file, and a missing image is reported as it is rendered.
            with suppress(OSError):
                files[path] = None if paged and not lacking else Path(path).read_bytes()
        parcel = pickle.dumps((self._run, self._setup, lane, jobs, files))

        def deliver(task: Any) -> None:
            try:
                if isinstance(result := _result(task), str):
                    self._send(lane, jobs, emit, answer, lacking=result)
                else:
                    replies, seconds = result
                    for reply in replies:
                        emit(reply)
                    answer.set_result(seconds)
            except EvalkitError as error:
                answer.set_exception(error)
            self._tasks.discard(task)

        where = {"workers": [lacking], "allow_other_workers": True} if lacking else {}
        with warnings.catch_warnings():
            # Data scattered ahead, as Dask would rather have it, is lost if its worker dies.
            warnings.filterwarnings("ignore", "Sending large graph")
            try:
                task = self._client.submit(_read_parcel, parcel, pure=False, **where)
            except Exception as error:
                raise _broken(error) from None
        self._tasks.add(task)
        task.add_done_callback(deliver)

    def close(self) -> None:
        with suppress(Exception):  # The cluster may be what has failed.
            if self._client.status == "running":
                self._client.cancel(list(self._tasks))
                self._client.run(_close_pool, self._run, on_error="ignore")
        # After losing its scheduler, the client logs a traceback as it stops trying to reconnect.
        log = logging.getLogger("distributed.client")
        disabled, log.disabled = log.disabled, True
        try:
            self._client.close()
        finally:
            log.disabled = disabled


def _with_code(step: Step) -> Step:
    if not (origin := step.name.rpartition(":")[0]).endswith(".py"):
        return step
    cloudpickle.register_pickle_by_value(import_code(origin))
    return step._replace(function=function_of(step))


def _result(task: Any) -> Any:
    try:
        return task.result()
    except EvalkitError as error:
        raise EvalkitError(str(error)) from None
    except Exception as error:
        raise _broken(error) from None


def _broken(error: Exception) -> EvalkitError:
    return EvalkitError(
        f"the cluster failed ({type(error).__name__}: {error}): check that it is up and that "
        "every worker has this version of evalkit, and the same command will resume"
    )


def _files_of(jobs: list[Job]) -> dict[str, bool]:
    """Their images and fonts, each with whether other samples are pages of the same."""
    files: dict[str, bool] = {}
    for image in (job.sample.image for job in jobs):
        if isinstance(image, ImageFile):
            files |= {each.path: each.page is not None for each in (image, *image.following)}
        elif image:
            files[image.font] = False
    return files


# What follows runs in Dask's worker processes.

_pools: dict[str, WorkerPool] = {}
_shelves: dict[str, Shelf] = {}
_pools_lock = threading.Lock()


def _call(parcel: bytes) -> object:
    return pickle.loads(parcel)()


def _read_parcel(parcel: bytes) -> tuple[list[Reply], float] | str:
    """The replies and their time, or this worker's address if it lacks a file."""
    from distributed import get_worker

    started = time.perf_counter()
    run, setup, lane, jobs, files = pickle.loads(parcel)
    paged = {path for path, is_paged in _files_of(jobs).items() if is_paged}
    with _pools_lock:
        if run not in _pools:
            _pools[run], _shelves[run] = WorkerPool(setup), Shelf()
            threading.Thread(target=_rest_when_idle, args=(run,), daemon=True).start()
        pool, shelf = _pools[run], _shelves[run]
    with shelf.unpacked(files, keep=paged) as places:
        if places.keys() != files.keys():
            return str(get_worker().address)
        moved = [job._replace(sample=_moved(job.sample, places)) for job in jobs]
        answer = list(pool.read(lane, moved)), time.perf_counter() - started
    if setup.keys:
        trim_cache()
    return answer


def _moved(sample: Sample, places: dict[str, Path]) -> Sample:
    image = sample.image
    if isinstance(image, ImageFile):
        first, *following = (
            replace(each, path=str(places.get(each.path, each.path)))
            for each in (image, *image.following)
        )
        image = replace(first, following=tuple(following))
    elif isinstance(image, Typeset) and image.font in places:
        image = replace(image, font=str(places[image.font]))
    return replace(sample, image=image)


def _rest_when_idle(run: str) -> None:
    while pool := _pools.get(run):
        time.sleep(_LINGER_SECONDS / 4)
        pool.rest(_LINGER_SECONDS)
        if shelf := _shelves.get(run):
            shelf.clear(unused_for=_LINGER_SECONDS)


def _close_pool(run: str) -> None:
    with _pools_lock:
        pool, shelf = _pools.pop(run, None), _shelves.pop(run, None)
    if pool and shelf:
        pool.close()
        shelf.clear()
