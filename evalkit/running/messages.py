"""What passes between the run and its workers."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from evalkit.records import EngineInfo, Outcome, Sample


class Setup(NamedTuple):
    """All that a worker needs to know of the run."""

    engines: bytes
    """The specs by label, cloudpickled, since they may hold functions."""
    keys: Mapping[str, str]
    """By label, for the engines whose output may be cached."""
    info: Mapping[str, EngineInfo]
    plugins: bytes
    timeout: float
    memory: float | None
    run: str = ""
    """Marks what this run writes to the cache."""


CacheUse = Literal["use", "renew", "avoid"]


class Job(NamedTuple):
    """One sample, rendered once, for the engines that still have to read it."""

    sample: Sample
    labels: tuple[str, ...]
    cache: CacheUse = "use"
    batch: int = 1
    """How many images its engine may be given at once, with those of the jobs that follow."""


class Cached(NamedTuple):
    """An outcome from the cache, with the run that wrote it and when."""

    outcome: Outcome
    run: str
    written: float


class Unread(NamedTuple):
    """No outcome, since the service or the set-up failed rather than the engine."""

    sample: str
    engine: str
    message: str


class Remark(NamedTuple):
    """What an engine has to tell the user."""

    engine: str
    sentence: str


Reply = Outcome | Cached | Unread | Remark


class Stage(NamedTuple):
    """What a worker turns to next. Each stage has a time limit of its own."""

    name: Literal["starting", "rendering", "loading", "reading", "gathering", "reading a batch"]
    pause: float = 0


class Stop(NamedTuple):
    """A fault that every sample would meet."""

    message: str
