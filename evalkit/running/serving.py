"""Inside a worker: render each sample, read it with each engine, and answer at once."""

import errno
import os
import pickle
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

from evalkit.corpus.render import render
from evalkit.engines.base import Engine, EngineCrashError, EngineError, UnavailableError
from evalkit.engines.identity import scrub
from evalkit.engines.registry import make_engine
from evalkit.engines.spec import EngineSpec
from evalkit.engines.words import checked, joined
from evalkit.errors import EvalkitError
from evalkit.records import READ, ImageFile, Outcome, Raster, Recognition, Sample, Status
from evalkit.running.cache import Cache, image_key
from evalkit.running.messages import Cached, Job, Remark, Reply, Setup, Stage, Stop, Unread
from evalkit.synthesis.parameters import DefectError
from evalkit.synthesis.plugins import install_plugins

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
_LONGEST_MESSAGE = 1000


def serve(requests: int, replies: int) -> None:
    """Nothing passes through standard input or output, so an engine may print as it likes."""
    for descriptor in (requests, replies):
        os.set_inheritable(descriptor, False)
    receive, send = Connection(requests).recv, Connection(replies).send
    specs: dict[str, EngineSpec] = {}
    try:
        setup, jobs = receive()
        try:
            specs = pickle.loads(setup.engines)
            install_plugins(setup.plugins)
        except Exception as error:
            raise EvalkitError(f"a worker cannot import your code: {_said(error)}") from None
        reader = _Reader(setup, specs, send)
        send(Stage("rendering"))
        while True:
            for job in jobs:
                reader.read(job)
            jobs = receive()
    except EvalkitError as error:
        send(Stop(_fit_to_show(str(error), specs)))
    except (EOFError, BrokenPipeError):
        return


class _Reader:
    def __init__(
        self, setup: Setup, specs: dict[str, EngineSpec], send: Callable[[Reply | Stage], None]
    ) -> None:
        self._setup, self._specs, self._send = setup, specs, send
        self._engines: dict[str, Engine] = {}
        self._cache = Cache(setup.run)

    def read(self, job: Job) -> None:
        sample, keys = job.sample, {} if job.cache == "avoid" else self._setup.keys
        try:
            rasters = render(sample)
        except DefectError as error:
            raise EvalkitError(f"{sample.id}: {error}") from None
        except Exception as error:
            message = _said(error)
            if isinstance(sample.image, ImageFile):
                message = message.replace(sample.image.path, Path(sample.image.path).name)
            message = _fit_to_show(message, self._specs)
            for label in job.labels:
                self._send(Outcome(sample.id, label, "bad_image", message=message))
            return
        image = image_key(rasters, sample.unit) if keys.keys() & job.labels else ""
        for label in job.labels:
            if (
                label in keys
                and job.cache == "use"
                and (hit := self._cache.get(keys[label], image))
            ):
                kept = _success(sample, label, hit.recognition, hit.seconds, cached=True)
                self._send(Cached(kept, hit.run, hit.written))
                continue
            outcome = self._recognise(sample, rasters, label)
            if label in keys and isinstance(outcome, Outcome) and outcome.status in READ:
                self._cache.put(keys[label], image, outcome.recognition, outcome.seconds or 0)
            self._send(outcome)

    def _recognise(self, sample: Sample, rasters: list[Raster], label: str) -> Outcome | Unread:
        engine = self._engines.get(label) or self._load(label)
        parts, seconds = [], 0.0
        try:
            for raster in rasters:
                self._send(Stage("reading"))
                started = time.perf_counter()
                recognition = engine.read(raster, sample.unit)
                seconds += time.perf_counter() - started - engine.waited
                parts.append((checked(recognition), raster.origin))
        except (EvalkitError, ImportError) as error:
            raise EvalkitError(f"engine '{label}': {_said(error)}") from None
        except (Exception, SystemExit) as error:
            if isinstance(error, OSError) and error.errno in _DISK_FULL:
                raise EvalkitError(
                    f"{error}: free some, and the same command will resume"
                ) from None
            message = _fit_to_show(_said(error), self._specs)
            if isinstance(error, UnavailableError):
                return Unread(sample.id, label, message)
            crashed = isinstance(error, EngineCrashError | MemoryError)
            return Outcome(sample.id, label, "crash" if crashed else "error", message=message)
        return _success(sample, label, joined(parts), seconds)

    def _load(self, label: str) -> Engine:
        self._send(Stage("loading"))
        engine = make_engine(self._specs[label])
        if engine.version != (expected := self._setup.versions[label]):
            raise EvalkitError(
                f"engine '{label}' is version {engine.version} on {os.uname().nodename}, but the "
                f"run began with {expected}: install the same one everywhere"
            )
        engine.pause = self._pause
        engine.remark = lambda said: self._send(Remark(label, _fit_to_show(said, self._specs)))
        try:
            engine.load()
        except (Exception, SystemExit) as error:
            raise EvalkitError(f"engine '{label}' cannot load: {_said(error)}") from None
        self._engines[label] = engine
        return engine

    def _pause(self, seconds: float) -> None:
        self._send(Stage("reading", seconds))
        time.sleep(seconds)


def _success(
    sample: Sample, label: str, recognition: Recognition, seconds: float, cached: bool = False
) -> Outcome:
    status: Status = "truncated" if recognition.truncated else "ok"
    return Outcome(sample.id, label, status, recognition, seconds, cached)


def _said(error: BaseException) -> str:
    ours = isinstance(error, EvalkitError | EngineError)
    return str(error) if ours else f"{type(error).__name__}: {error}".removesuffix(": ")


def _fit_to_show(message: str, specs: dict[str, EngineSpec]) -> str:
    """Cut last, since half a secret would not be recognised."""
    return scrub(message, specs.values())[:_LONGEST_MESSAGE].encode(errors="replace").decode()
