"""From an engine's name to its adapter, and the list of those that can run here."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import NamedTuple

from evalkit.engines.base import Engine, EngineError
from evalkit.engines.prepared import Prepared
from evalkit.engines.scrubbing import hide_values, scrub_version
from evalkit.engines.spec import BUILT_IN, EngineLike, EngineSpec, parse_engines
from evalkit.engines.targets import chain_of, names_chain, plugins, target_of
from evalkit.errors import EvalkitError, unknown
from evalkit.preparing.chain import OPTION

_NEED_OPTIONS = ("openai", "cmd")


class Availability(NamedTuple):
    name: str
    installed: bool
    version: str
    advice: str
    """How to install it, or to name it; empty if it runs as it is."""


def make_engine(spec: EngineSpec) -> Engine:
    """The engine, checked and identified but not loaded, with a version that is fit to show."""
    engine = build_engine(spec)
    engine.version = scrub_version(engine.version, spec)
    return engine


def build_engine(spec: EngineSpec) -> Engine:
    """The engine with its exact version."""
    with blaming(spec.label):
        if (chain := chain_of(spec)) and spec.is_embedded:
            raise EvalkitError(f"it takes a PDF's own text and reads no image: remove {OPTION}=")
    engine = _adapter(spec)
    with blaming(spec.label, spec):
        return Prepared(engine, chain) if chain else engine


def _adapter(spec: EngineSpec) -> Engine:
    options = dict(spec.options)
    if names_chain(spec):
        del options[OPTION]
    if spec.name not in _NEED_OPTIONS:
        options.pop("public", None)
    if spec.target is None and spec.name in BUILT_IN:
        with blaming(spec.label):
            engine: Engine = resolve_name(BUILT_IN[spec.name])(options)
            return engine
    if spec.target is None and ":" not in spec.name and spec.name not in plugins().names:
        raise unknown("engine", spec.name, [*BUILT_IN, *plugins().names])
    with blaming(spec.label, spec):
        from evalkit.engines.plugin import Plugin

        return Plugin(options, target_of(spec), spec)


def load_engine(spec: EngineLike) -> Engine:
    """One engine in this process, with no isolation: `load_engine(spec).read(raster, unit)`."""
    [parsed] = parse_engines([spec])
    engine = make_engine(parsed)
    with blaming(parsed.label, parsed):
        engine.load()
    return engine


def available() -> list[Availability]:
    return [_availability(name) for name in (*BUILT_IN, *sorted(plugins().names))]


def installed_engines() -> list[str]:
    """The built-in engines that read any image here without options, with one Tesseract only."""
    names = [name for name in BUILT_IN if name not in (*_NEED_OPTIONS, "tesseract-cli", "embedded")]
    return [name for name in names if _availability(name).installed]


@contextmanager
def blaming(label: str, spec: EngineSpec | None = None) -> Iterator[None]:
    """Names the engine in whatever keeps it from running at all, less the values of `spec`."""

    def said(error: Exception) -> str:
        return hide_values(str(error), [spec]) if spec else str(error)

    try:
        yield
    except (EvalkitError, EngineError) as error:
        raise EvalkitError(f"engine '{label}': {said(error)}") from None
    except (ImportError, OSError) as error:
        raise EvalkitError(f"engine '{label}' cannot run: {said(error)}") from None


def _availability(name: str) -> Availability:
    if name in _NEED_OPTIONS:
        return Availability(name, True, "", resolve_name(BUILT_IN[name]).advice)
    try:
        return Availability(name, True, make_engine(EngineSpec(name, name)).version, "")
    except EvalkitError as error:
        return Availability(name, False, "", str(error).removeprefix(f"engine '{name}': "))
