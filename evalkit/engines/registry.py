"""From an engine's name to its adapter, and the list of those that can run here."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from evalkit.engines.base import Engine, EngineError
from evalkit.engines.prepared import Prepared
from evalkit.engines.scrubbing import hide_values, scrub_version
from evalkit.engines.spec import BUILT_IN, EngineLike, EngineSpec, parse_engines
from evalkit.errors import EvalkitError, unknown
from evalkit.preparing.chain import OPTION, parse_chain

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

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
        if (chain := parse_chain(spec.options.get(OPTION))) and spec.is_embedded:
            raise EvalkitError(f"it takes a PDF's own text and reads no image: remove {OPTION}=")
    engine = _adapter(spec)
    with blaming(spec.label, spec):
        return Prepared(engine, chain) if chain else engine


def _adapter(spec: EngineSpec) -> Engine:
    options = {name: value for name, value in spec.options.items() if name != OPTION}
    if spec.name not in _NEED_OPTIONS:
        options.pop("public", None)
    if spec.target is None and spec.name in BUILT_IN:
        with blaming(spec.label):
            engine: Engine = resolve_name(BUILT_IN[spec.name])(options)
            return engine
    with blaming(spec.label, spec):
        from evalkit.engines.plugin import Plugin
        from evalkit.support.user_code import import_target

        if spec.target is not None:
            return Plugin(options, spec.target, spec)
        if ":" in spec.name:
            return Plugin(options, import_target(spec.name), spec)
        if spec.name in (installed := _entry_points()).names:
            entry = installed[spec.name]
            return Plugin(options, import_target(f"{entry.module}:{entry.attr}"), spec)
    raise unknown("engine", spec.name, [*BUILT_IN, *installed.names])


def load_engine(spec: EngineLike) -> Engine:
    """One engine in this process, with no isolation: `load_engine(spec).read(raster, unit)`."""
    [parsed] = parse_engines([spec])
    engine = make_engine(parsed)
    with blaming(parsed.label, parsed):
        engine.load()
    return engine


def available() -> list[Availability]:
    return [_availability(name) for name in (*BUILT_IN, *sorted(_entry_points().names))]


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


def _entry_points() -> EntryPoints:
    from importlib.metadata import entry_points

    return entry_points(group="evalkit.engines")
