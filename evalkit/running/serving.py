"""Inside a worker: render each sample, read it with each engine, and answer at once."""

import errno
import os
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from evalkit.corpus.render import render
from evalkit.engines.base import Engine, EngineCrashError, EngineError, UnavailableError
from evalkit.engines.embedded import existing_text
from evalkit.engines.registry import make_engine
from evalkit.engines.scrubbing import scrub
from evalkit.engines.spec import EngineSpec
from evalkit.engines.words import checked
from evalkit.errors import EvalkitError
from evalkit.formats.answers import joined, parsed
from evalkit.records import READ, Document, ImageFile, Outcome, Raster, Sample, Status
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
        left = list(job.labels)
        readers = {label for label in left if not self._specs[label].is_embedded}
        try:
            with _rendering(sample):
                rasters = render(sample) if readers else []
                image = image_key(rasters, sample.unit) if keys.keys() & readers else ""
            while left:
                self._send(self._reply(job, rasters, left[0], keys.get(left[0]), image))
                del left[0]
        except _BadImageError as error:
            message = _fit_to_show(str(error), self._specs)
            for label in left:
                self._send(Outcome(sample.id, label, "bad_image", message=message))

    def _reply(
        self, job: Job, rasters: Sequence[Raster], label: str, key: str | None, image: str
    ) -> Reply:
        if self._specs[label].is_embedded and isinstance(job.sample.image, ImageFile):
            return self._layer(job.sample, job.sample.image, label)
        if key and job.cache == "use" and (hit := self._cache.get(key, image)):
            kept = self._outcome(job.sample, label, hit.recognition, hit.seconds)
            if kept.status in READ:
                return Cached(replace(kept, cached=True), hit.run, hit.written)
        outcome = self._recognise(job.sample, rasters, label)
        if key and isinstance(outcome, Outcome) and outcome.status in READ:
            self._cache.put(key, image, outcome.recognition, outcome.seconds or 0)
        return outcome

    def _layer(self, sample: Sample, image: ImageFile, label: str) -> Outcome:
        """A layer that cannot be read does not keep other engines from the page's pixels."""
        try:
            with _rendering(sample):
                return self._outcome(sample, label, existing_text(image), seconds=None)
        except _BadImageError as error:
            return Outcome(sample.id, label, "bad_image", message=str(error))

    def _recognise(self, sample: Sample, rasters: Sequence[Raster], label: str) -> Outcome | Unread:
        engine = self._engines.get(label) or self._load(label)
        parts, originals, seconds = [], [], 0.0
        try:
            for raster in _one_at_a_time(sample, rasters):
                self._send(Stage("reading"))
                started = time.perf_counter()
                answer = engine.answer(raster, sample.unit)
                seconds += time.perf_counter() - started - engine.waited
                if isinstance(answer, Document):
                    parts.append((checked(answer), raster.origin))
                else:
                    originals.append(answer._replace(origin=raster.origin))
        except _BadImageError:
            raise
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
        given = Document(originals=tuple(originals)) if originals else joined(parts)
        return self._outcome(sample, label, given, seconds)

    def _outcome(
        self, sample: Sample, label: str, given: Document, seconds: float | None
    ) -> Outcome:
        status: Status = "truncated" if given.truncated else "ok"
        outcome = Outcome(sample.id, label, status, given, seconds)
        return parsed(outcome, self._setup.info[label].parsing)

    def _load(self, label: str) -> Engine:
        self._send(Stage("loading"))
        engine = make_engine(self._specs[label])
        if engine.version != (expected := self._setup.info[label].version):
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


class _BadImageError(Exception):
    pass


@contextmanager
def _rendering(sample: Sample) -> Iterator[None]:
    try:
        yield
    except DefectError as error:
        raise EvalkitError(f"{sample.id}: {error}") from None
    except Exception as error:
        message = _said(error)
        if isinstance(sample.image, ImageFile):
            message = message.replace(sample.image.path, Path(sample.image.path).name)
        raise _BadImageError(message) from None


def _one_at_a_time(sample: Sample, rasters: Sequence[Raster]) -> Iterator[Raster]:
    """A later page of a file is decoded only now, and may prove to be damaged."""
    with _rendering(sample):
        yield from rasters


def _said(error: BaseException) -> str:
    ours = isinstance(error, EvalkitError | EngineError)
    return str(error) if ours else f"{type(error).__name__}: {error}".removesuffix(": ")


def _fit_to_show(message: str, specs: dict[str, EngineSpec]) -> str:
    """Cut last, since half a secret would not be recognised."""
    return scrub(message, specs.values())[:_LONGEST_MESSAGE].encode(errors="replace").decode()
