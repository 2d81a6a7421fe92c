"""Inside a worker: render each sample, read it with each engine, and answer at once."""

import errno
import pickle
import platform
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from evalkit.corpus.render import render
from evalkit.engines.base import Engine, EngineCrashError, EngineError, UnavailableError
from evalkit.engines.embedded import existing_text
from evalkit.engines.registry import make_engine
from evalkit.engines.scrubbing import scrub
from evalkit.engines.spec import EngineSpec
from evalkit.engines.words import checked
from evalkit.errors import EvalkitError
from evalkit.formats.answers import Origin, joined, parsed
from evalkit.records import READ, Document, ImageFile, Original, Outcome, Raster, Sample, Status
from evalkit.running.batching import Answers, Page, read_batches
from evalkit.running.cache import Cache, image_key
from evalkit.running.messages import Cached, Job, Remark, Reply, Setup, Stage, Stop, Unread
from evalkit.support.launched import Parent
from evalkit.synthesis.parameters import DefectError
from evalkit.synthesis.plugins import install_plugins

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
_LONGEST_MESSAGE = 1000

_Rendered = tuple[Sequence[Raster], str]
"""A sample's pages or zones, and their key in the cache if one is needed."""


def serve(parent: Parent) -> None:
    receive, send = parent.receive, parent.send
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
            reader.read(deque(jobs))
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
        self._ahead: Answers = {}

    def read(self, jobs: deque[Job]) -> None:
        while jobs:
            if jobs[0].batch == 1:
                self._answer(jobs.popleft())
                continue
            for job, rendered in self._read_ahead(jobs):
                self._answer(job, rendered)
            self._ahead = {}

    def _read_ahead(self, jobs: deque[Job]) -> list[tuple[Job, _Rendered | None]]:
        """Takes jobs enough for a batch, and reads them. What fails is left to be met singly."""
        _, (label,), _, size = jobs[0]
        taken: list[tuple[Job, _Rendered | None]] = []
        unread: list[tuple[Sample, Sequence[Raster]]] = []
        self._send(Stage("gathering"))
        while jobs and max(len(taken), sum(len(rasters) for _, rasters in unread)) < size:
            job, rendered = jobs.popleft(), None
            with suppress(_BadImageError):
                rasters, image = rendered = self._render(job)
                if not (
                    job.cache == "use" and image and self._cache.get(self._setup.keys[label], image)
                ):
                    unread.append((job.sample, rasters))
            taken.append((job, rendered))
        if unread:
            engine = self._engines.get(label) or self._load(label)
            self._ahead = read_batches(engine, label, _pages(unread), size, self._send)
        self._send(Stage("rendering"))
        return taken

    def _render(self, job: Job) -> _Rendered:
        readers = {label for label in job.labels if not self._specs[label].is_embedded}
        keyed = job.cache != "avoid" and self._setup.keys.keys() & readers
        with _rendering(job.sample):
            rasters = render(job.sample) if readers else []
            return rasters, image_key(rasters, job.sample.unit) if keyed else ""

    def _answer(self, job: Job, rendered: _Rendered | None = None) -> None:
        sample, keys = job.sample, {} if job.cache == "avoid" else self._setup.keys
        left = list(job.labels)
        try:
            rasters, image = rendered or self._render(job)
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
        answers: list[tuple[Document | Original, Origin]] = []
        seconds = 0.0
        try:
            for number, raster in enumerate(_one_at_a_time(sample, rasters)):
                ahead = self._ahead.get((sample.id, number))
                answer, taken = ahead or self._read_alone(engine, raster, sample)
                seconds += taken
                answers.append(
                    (checked(answer) if isinstance(answer, Document) else answer, raster.origin)
                )
            given = _whole(answers, engine)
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
        return self._outcome(sample, label, given, seconds)

    def _read_alone(
        self, engine: Engine, raster: Raster, sample: Sample
    ) -> tuple[Document | Original, float]:
        self._send(Stage("reading"))
        started = time.perf_counter()
        answer = engine.answer(raster, sample.unit)
        return answer, time.perf_counter() - started - engine.waited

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
                f"engine '{label}' is version {engine.version} on {platform.node()}, but the "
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


def _pages(samples: Sequence[tuple[Sample, Sequence[Raster]]]) -> Iterator[Page]:
    for sample, rasters in samples:
        with suppress(_BadImageError):
            for number, raster in enumerate(_one_at_a_time(sample, rasters)):
                yield Page(sample.id, number, raster, sample.unit)


def _whole(answers: Sequence[tuple[Document | Original, Origin]], engine: Engine) -> Document:
    """Originals are kept as they came, unless another page of the sample has none."""
    originals = [a._replace(origin=origin) for a, origin in answers if isinstance(a, Original)]
    if originals and len(originals) == len(answers):
        return Document(originals=tuple(originals))
    return joined([(engine.document(answer), origin) for answer, origin in answers])


def _said(error: BaseException) -> str:
    ours = isinstance(error, EvalkitError | EngineError)
    return str(error) if ours else f"{type(error).__name__}: {error}".removesuffix(": ")


def _fit_to_show(message: str, specs: dict[str, EngineSpec]) -> str:
    """Cut last, since half a secret would not be recognised."""
    return scrub(message, specs.values())[:_LONGEST_MESSAGE].encode(errors="replace").decode()
