"""Which engine this is: exactly, for the cache, and discreetly, for the report."""

from __future__ import annotations

import hashlib
import json
from dataclasses import replace
from typing import NamedTuple

from evalkit.engines.disclosure import DIGEST, Disclosure
from evalkit.engines.registry import build_engine
from evalkit.engines.scrubbing import discreet, scrub, scrub_version
from evalkit.engines.spec import EngineSpec
from evalkit.engines.stamps import source, stamp
from evalkit.records import EngineInfo

__all__ = ["Identity", "as_stored", "discreet", "fit_to_show", "identify", "scrub"]

_ADAPTERS = 2
"""Raise this whenever an adapter's output changes, so that no older output is reused."""

_NO_EFFECT = ("concurrency", "retries", "key_env", "public")


class Identity(NamedTuple):
    info: EngineInfo
    key: str
    """Equal for two engines only if nothing that could change their output is seen to differ."""
    concurrency: int | None


def identify(spec: EngineSpec) -> Identity:
    """Checks the engine without loading it."""
    engine = build_engine(spec)
    options = {key: value for key, value in spec.options.items() if key not in _NO_EFFECT}
    # An object that is given whole speaks for itself, whatever else is in the user's script.
    code = engine.stamp if spec.target is None else [stamp(spec.target), source(spec.target)]
    facts = [_ADAPTERS, spec.name, engine.version, code, options]
    key = hashlib.sha256(json.dumps(facts, sort_keys=True, default=stamp).encode()).hexdigest()
    options.pop("version", None)
    shown = Disclosure(replace(spec, options=options | {"public": spec.public})).options()
    name, version = spec.name.rpartition("/")[2], scrub_version(engine.version, spec)
    return Identity(EngineInfo(spec.label, name, version, shown), key, engine.concurrency)


def as_stored(engine: EngineInfo) -> EngineSpec:
    """With any values that an earlier release stored unsorted, to `scrub` its stored messages."""
    options = {} if DIGEST in engine.options else engine.options
    return EngineSpec(engine.label, engine.name, options)


def fit_to_show(engine: EngineInfo) -> EngineInfo:
    """A stored engine, which an earlier release may have stored with its secrets."""
    spec = as_stored(engine)
    options = Disclosure(spec).options() or engine.options
    return replace(engine, version=scrub_version(engine.version, spec), options=options)
