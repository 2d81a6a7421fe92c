"""Which engine this is: exactly, for the cache, and discreetly, for the report."""

from __future__ import annotations

import hashlib
import inspect
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from evalkit.engines.disclosure import DIGEST, Disclosure, slow_digest
from evalkit.engines.registry import build_engine
from evalkit.engines.scrubbing import scrub_version
from evalkit.engines.spec import EngineSpec
from evalkit.engines.stamps import source, stamp
from evalkit.engines.targets import chain_of, names_chain
from evalkit.preparing.chain import OPTION, Step, function_of
from evalkit.preparing.steps import STEPS
from evalkit.records import EngineInfo
from evalkit.support.paths import last_step
from evalkit.support.user_code import import_code

_NO_EFFECT = ("concurrency", "retries", "key_env", "public")
_FIRST_SALT = 2


class Identity(NamedTuple):
    info: EngineInfo
    key: str
    """Equal for two engines only if nothing that could change their output is seen to differ."""
    concurrency: int | None
    first_key: str | None
    """Its key in format 1, which stored answers as parsed, and so counted the options for that."""
    batch: int | None = None


def identify(spec: EngineSpec) -> Identity:
    """Checks the engine without loading it."""
    engine = build_engine(spec)
    no_effect = set(_NO_EFFECT)
    if names_chain(spec):
        no_effect.add(OPTION)  # Its steps enter the key one by one.
    if engine.batch:
        no_effect.add("batch")
    options = {key: value for key, value in spec.options.items() if key not in no_effect}
    # An object that is given whole speaks for itself, whatever else is in the user's script.
    code = engine.stamp if spec.target is None else [stamp(spec.target), source(spec.target)]
    chain = chain_of(spec)

    def key(salt: int, options: Mapping[str, Any]) -> str:
        facts = [salt, spec.name, engine.version, code, options, *map(_step_facts, chain)]
        return hashlib.sha256(json.dumps(facts, sort_keys=True, default=stamp).encode()).hexdigest()

    reading = {
        name: value
        for name, value in options.items()
        if name not in engine.parsing and (name, value) not in engine.defaults.items()
    }
    exact, first = key(engine.revision, reading), key(_FIRST_SALT, options)
    options.pop("version", None)
    options |= {OPTION: spec.options[OPTION]} if chain else {}
    shown = Disclosure(replace(spec, options=options | {"public": spec.public})).options()
    # Keys are stored, so one that rests on a secret must be slow to guess from.
    if DIGEST in shown:
        exact = slow_digest(exact, "key", 32)
    name, version = last_step(spec.name), scrub_version(engine.version, spec)
    info = EngineInfo(spec.label, name, version, shown, dict(engine.parsing))
    first_key = first[:16] if engine.revision == 1 else None
    return Identity(info, exact, engine.concurrency, first_key, engine.batch)


def _step_facts(step: Step) -> list[object]:
    if step.function:
        return [stamp(step.function), source(step.function)]
    if not step.is_users:
        return [str(step), STEPS[step.name].version]
    # The named file may only import the function, or wrap one of a library.
    origin, _, name = step.name.rpartition(":")
    modules = import_code(origin), inspect.getmodule(function_of(step))
    return [last_step(origin), name, *map(source, modules)]
