"""A user's own function or class."""

from __future__ import annotations

import inspect
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any

from evalkit.engines.base import TRUTH_WORDS, Engine, EngineError, Offers, concurrency_of, convert
from evalkit.engines.returned import answer_from
from evalkit.engines.scrubbing import keys_of
from evalkit.engines.spec import EngineSpec
from evalkit.engines.stamps import source
from evalkit.errors import EvalkitError, unknown
from evalkit.formats.table import FORMATS
from evalkit.records import Document, Original, Raster, Unit

_CONTEXT = ("dpi", "unit")
_COLLECTION = re.compile(r"\b(list|tuple|set|sequence|iterable|collection)\b", re.IGNORECASE)


class Plugin(Engine):
    """Calls `function(image, **options)`, or `Class(**options).read(image)`."""

    def __init__(self, options: Mapping[str, Any], target: Any, spec: EngineSpec) -> None:
        self._target, self._spec = target, spec
        self._arguments = dict(options)
        version = self._arguments.pop("version", getattr(target, "version", ""))
        self.version = str(version) if isinstance(version, str | int | float) else ""
        limit = self._arguments.pop("concurrency", getattr(target, "concurrency", None))
        self.concurrency = concurrency_of(limit)
        self._is_class = inspect.isclass(target)
        function = target if self._is_class else _reader(target)
        self._take_options(own={parameter.name for parameter in _parameters(function)})
        self._check_arguments(function)
        # A version vouches for the rest of its module.
        self.stamp = source(target if self.version else inspect.getmodule(target) or target)

    def _take_options(self, own: Set[str]) -> None:
        """`batch` and `format` are evalkit's, unless the engine has an argument of that name."""
        if "batch" not in own:
            usual = None if _takes_one_image(self._target) else getattr(self._target, "batch", None)
            size = self._arguments.pop("batch", usual if type(usual) is int else None)
            self.batch = concurrency_of(size, "batch")
        if self.batch:
            self.concurrency = self.concurrency or 1  # Each worker would load the model again.
        if "format" not in own and (format := self._arguments.pop("format", "")):
            if str(format) not in FORMATS:
                raise unknown("format", str(format), FORMATS)
            self.parsing = {"format": format}

    def _check_arguments(self, function: Callable[..., Any]) -> None:
        parameters = _parameters(function)[0 if self._is_class else 1 :]
        named = {p.name: p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
        self._named = named
        takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
        for key, value in self._arguments.items():
            if key not in named and not takes_any:
                raise unknown("option", key, [*named, "version", "concurrency", "batch", "format"])
            kind = type(named[key].default) if key in named else type(None)
            # As text, "no" would count as true.
            if kind in (str, float) or (kind is bool and str(value).lower() in TRUTH_WORDS):
                self._arguments[key] = convert(key, value, kind)
        supplied = {*self._arguments, *(() if self._is_class else _CONTEXT)}
        for key, parameter in named.items():
            if parameter.default is parameter.empty and key not in supplied:
                raise EvalkitError(f"it needs the option {key}")

    def offers(self, unit: Unit = "page") -> Offers:
        offers = getattr(self._target, "offers", {})
        if not isinstance(offers, Mapping) or not all(
            isinstance(values, list | tuple | range) for values in offers.values()
        ):
            raise EvalkitError('an engine\'s `offers` must be a dict of lists, as {"beam": [1, 5]}')
        return offers

    def takes_list(self, option: str) -> bool:
        """Whether its signature says that the option's one value may be a list."""
        if (parameter := self._named.get(option)) is None:
            return False
        hint = inspect.formatannotation(parameter.annotation).strip("'")
        return isinstance(parameter.default, list | tuple | Set) or bool(_COLLECTION.search(hint))

    def load(self) -> None:
        self._keys = keys_of(self._spec)  # Later, an object may also hold text that it has read.
        self._read = _reader(self._target(**self._arguments) if self._is_class else self._target)
        self._keywords = {} if self._is_class else self._arguments
        self._wanted = [p.name for p in _parameters(self._read) if p.name in _CONTEXT]

    def answer(self, raster: Raster, unit: Unit) -> Document | Original:
        if self.batch:
            return self.answer_batch([(raster, unit)])[0]
        return self._answers([self._call(_image(raster), dpi=raster.dpi, unit=unit)])[0]

    def answer_batch(self, images: Sequence[tuple[Raster, Unit]]) -> list[Document | Original]:
        results = self._call(
            [_image(raster) for raster, _ in images],
            dpi=[raster.dpi for raster, _ in images],
            unit=[unit for _, unit in images],
        )
        # A text or a dict has a length too, and a set has no order.
        if isinstance(results, str | bytes | Mapping | Set) or not isinstance(results, Iterable):
            raise EngineError(f"with batch, it must return a list, not {type(results).__name__}")
        if len(answers := list(results)) != len(images):
            raise EngineError(
                f"it must give one answer for each image, not {len(answers)} for {len(images)}"
            )
        return self._answers(answers)

    def _answers(self, results: list[Any]) -> list[Document | Original]:
        started = time.perf_counter()
        answers = [answer_from(result, self._keys, self.parsing) for result in results]
        self.waited = time.perf_counter() - started
        return answers

    def _call(self, given: Any, **context: Any) -> Any:
        return self._read(given, **{name: context[name] for name in self._wanted} | self._keywords)


def _image(raster: Raster) -> Any:
    from PIL import Image

    # A copy, because the next engine gets the same pixels and this one may draw on them.
    return Image.fromarray(raster.pixels.copy())


def _reader(target: Any) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(target, "read", target)
    if not callable(function):
        raise EvalkitError("it must be a function, or a class with a method read(image)")
    return function


def _takes_one_image(target: Any) -> bool:
    """Then its attribute `batch` is its own affair, such as how many lines its model takes."""
    is_called = inspect.isclass(target) and not hasattr(target, "read")
    read = target.__call__ if is_called else _reader(target)
    return any(parameter.name == "image" for parameter in _parameters(read))


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # Compiled functions need not have a signature.
        return []
