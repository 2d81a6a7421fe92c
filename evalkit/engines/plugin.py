"""A user's own function or class."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from evalkit.engines.base import TRUTH_WORDS, Engine, EngineError, concurrency_of, convert
from evalkit.engines.stamps import source
from evalkit.engines.words import from_lines
from evalkit.errors import EvalkitError, unknown
from evalkit.records import ConfidenceLevel, Document, Raster, Unit, Word

_CONTEXT = ("dpi", "unit")


class Plugin(Engine):
    """Calls `function(image, **options)`, or `Class(**options).read(image)`."""

    def __init__(self, options: Mapping[str, Any], target: Any) -> None:
        self._target = target
        self._arguments = dict(options)
        version = self._arguments.pop("version", getattr(target, "version", ""))
        self.version = str(version) if isinstance(version, str | int | float) else ""
        limit = self._arguments.pop("concurrency", getattr(target, "concurrency", None))
        self.concurrency = concurrency_of(limit)
        self._is_class = inspect.isclass(target)
        self._check_arguments(target if self._is_class else _reader(target))
        # A version vouches for the rest of its module.
        self.stamp = source(target if self.version else inspect.getmodule(target) or target)

    def _check_arguments(self, function: Callable[..., Any]) -> None:
        parameters = _parameters(function)[0 if self._is_class else 1 :]
        named = {p.name: p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
        takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
        for key, value in self._arguments.items():
            if key not in named and not takes_any:
                raise unknown("option", key, [*named, "version", "concurrency"])
            kind = type(named[key].default) if key in named else type(None)
            # As text, "no" would count as true.
            if kind in (str, float) or (kind is bool and str(value).lower() in TRUTH_WORDS):
                self._arguments[key] = convert(key, value, kind)
        supplied = {*self._arguments, *(() if self._is_class else _CONTEXT)}
        for key, parameter in named.items():
            if parameter.default is parameter.empty and key not in supplied:
                raise EvalkitError(f"it needs the option {key}")

    def load(self) -> None:
        self._read = _reader(self._target(**self._arguments) if self._is_class else self._target)
        self._keywords = {} if self._is_class else self._arguments
        self._wanted = [p.name for p in _parameters(self._read) if p.name in _CONTEXT]

    def answer(self, raster: Raster, unit: Unit) -> Document:
        from PIL import Image

        context = {"dpi": raster.dpi, "unit": unit}
        keywords = {name: context[name] for name in self._wanted} | self._keywords
        # A copy, because the next engine gets the same pixels and this one may draw on them.
        return _recognition(self._read(Image.fromarray(raster.pixels.copy()), **keywords))


def _reader(target: Any) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(target, "read", target)
    if not callable(function):
        raise EvalkitError("it must be a function, or a class with a method read(image)")
    return function


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # Compiled functions need not have a signature.
        return []


def _recognition(result: Any) -> Document:
    """From text, a Document, or a list of Word."""
    if isinstance(result, str):
        return Document(str(result))
    if isinstance(result, Document):
        words = tuple(map(_plain, result.words))
        return replace(
            result, words=words, confidence_level=result.confidence_level or _level(words)
        )
    if isinstance(result, list | tuple) and all(isinstance(word, Word) for word in result):
        words = tuple(map(_plain, result))
        return from_lines([words], _level(words))
    raise EngineError(
        f"it must return text, a list of Word or a Recognition, not {type(result).__name__}"
    )


def _level(words: Sequence[Word]) -> ConfidenceLevel | None:
    if words and all(word.character_confidences for word in words):
        return "character"
    return "word" if any(word.confidence is not None for word in words) else None


def _plain(word: Word) -> Word:
    """With Python's own numbers in place of an array library's."""
    box = None
    if word.box is not None:
        left, top, right, bottom = (round(float(edge)) for edge in word.box)
        box = left, top, right, bottom
    each = word.character_confidences
    confidence = None if word.confidence is None else float(word.confidence)
    return Word(str(word.text), box, confidence, None if each is None else tuple(map(float, each)))
