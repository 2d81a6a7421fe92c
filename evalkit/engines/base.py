"""What every adapter provides."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar

from evalkit.errors import EvalkitError, unknown
from evalkit.formats.documents import parse_original
from evalkit.records import Document, Original, Raster, Unit

TRUTH_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

Offers = Mapping[str, Sequence[Any]]
"""Options, each with the values to try."""


class EngineError(Exception):
    """The engine failed on one image. An `EvalkitError`, by contrast, stops the whole run."""


class EngineCrashError(EngineError):
    """The engine's program was ended by a signal, or by an exception of Windows."""


class UnavailableError(EngineError):
    """The service or the set-up failed, whatever the image. The sample stays unread."""


class Engine(ABC):
    """Making one checks its options and identifies it, cheaply. `load` does the slow part."""

    advice: ClassVar[str] = ""
    """How to install it, or to name it."""
    version = ""
    """Identifies the program and its model, so that its output may be cached; else empty."""
    defaults: ClassVar[Mapping[str, Any]] = MappingProxyType({})
    """An option that is given with this value makes no other engine."""
    revision: ClassVar[int] = 1
    """Raise it whenever the adapter's answers change, so that no older one of its is reused."""
    stamp = ""
    """Whatever else, beside version and options, shows that it is no longer the same engine."""
    parsing: Mapping[str, Any] = MappingProxyType({})
    """How to parse its `Original`s. Options of these names can change with no new read."""
    concurrency: int | None = None
    """Its own limit on reads at once, in place of the number of workers."""
    batch: int | None = None
    """The most images that `answer_batch` takes, if it gains by reading them together."""
    waited = 0.0
    """How much of the last read is not timed: failed attempts, pauses and our own work."""
    pause: Callable[[float], None] = staticmethod(time.sleep)
    """Waits before another attempt. A worker puts in its own, which also restarts the time-out."""
    remark: Callable[[str], None] = staticmethod(lambda sentence: None)
    """Tells the user once, in the terminal and the report. A worker puts in its own."""
    remote: ClassVar[bool] = False
    """Whether a service reads. Its answers cost money, so none is asked for twice to check it."""

    def load(self) -> None:  # noqa: B027
        """Load models and warm up, so that no read is timed with it."""

    def offers(self, unit: Unit = "page") -> Offers:
        """The few settings that are worth a search. A built-in engine's default comes first."""
        return {}

    @abstractmethod
    def answer(self, raster: Raster, unit: Unit) -> Document | Original:
        """What the engine says of one page or zone. A file or a reply is given as it came."""

    def answer_batch(self, images: Sequence[tuple[Raster, Unit]]) -> list[Document | Original]:
        """One answer for each image, in their order."""
        return [self.answer(*image) for image in images]

    def read(self, raster: Raster, unit: Unit) -> Document:
        return self.document(self.answer(raster, unit))

    def document(self, answer: Document | Original) -> Document:
        if isinstance(answer, Document):
            return answer
        try:
            return parse_original(answer, **self.parsing)
        except EvalkitError as error:
            raise EngineError(str(error)) from None


def with_defaults(options: Mapping[str, Any], **defaults: Any) -> dict[str, Any]:
    """The options over their defaults, each of its default's type. None stands for any type."""
    merged = dict(defaults)
    for key, value in options.items():
        if key not in defaults:
            raise unknown("option", key, defaults)
        merged[key] = value if defaults[key] is None else convert(key, value, type(defaults[key]))
    return merged


def convert(key: str, value: Any, kind: type) -> Any:
    if kind is str:
        return str(value).lower() if isinstance(value, bool) else str(value)
    if kind is bool and str(value).lower() in TRUTH_WORDS:
        return TRUTH_WORDS[str(value).lower()]
    try:
        if kind is bool and value in (0, 1):
            return bool(value)
        if kind in (int, float):
            return kind(str(value))
    except ValueError:
        pass
    wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
    raise EvalkitError(f"the option {key} must be {wanted}, not '{value}'")


def concurrency_of(value: Any, option: str = "concurrency") -> int | None:
    if value is None:
        return None
    if (limit := int(convert(option, value, int))) < 1:
        raise EvalkitError(f"the option {option} must be at least 1")
    return limit
