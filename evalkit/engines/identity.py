"""Which engine this is: exactly, for the cache, and discreetly, for the report."""

from __future__ import annotations

import hashlib
import json
import re
import shlex
from collections.abc import Iterable
from typing import Any, NamedTuple

from evalkit.engines.registry import make_engine
from evalkit.engines.spec import EngineSpec
from evalkit.engines.stamps import source, stamp
from evalkit.records import EngineInfo, Value

_ADAPTERS = 2
"""Raise this whenever an adapter's output changes, so that no older output is reused."""

_NO_EFFECT = ("concurrency", "retries", "key_env")
_SECRET = r"[\w.-]*(?:key|token|secret|passw(?:or)?d|authorization|credentials?)"
_SECRET_VALUE = re.compile(
    rf"""((?:(?<!\S)-{_SECRET}\s+|\b{_SECRET}['"]?[=:]\s*|\bBearer\s+|(?<!\S)(?:-u|--user)\s+)"""
    r"""(?:(?:Bearer|Basic)\s+)?)("[^"]*"|'[^']*'|[^\s'"&]+)""",
    re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s@]+@")
_FOLDERS = re.compile(r"""(?<![^\s'"=@,(\[])(?:file://)?~?/(?:[^/\s'"]+/)+|(?<=['"])/[^'"]*/""")


class Identity(NamedTuple):
    info: EngineInfo
    key: str
    """Equal for two engines only if nothing that could change their output is seen to differ."""
    concurrency: int | None


def identify(spec: EngineSpec) -> Identity:
    """Checks the engine without loading it."""
    engine = make_engine(spec)
    options = {key: value for key, value in spec.options.items() if key not in _NO_EFFECT}
    # An object that is given whole speaks for itself, whatever else is in the user's script.
    code = engine.stamp if spec.target is None else [stamp(spec.target), source(spec.target)]
    facts = [_ADAPTERS, spec.name, engine.version, code, options]
    key = hashlib.sha256(json.dumps(facts, sort_keys=True, default=stamp).encode()).hexdigest()
    shown = {name: _shown(name, value) for name, value in options.items() if name != "version"}
    name = spec.name.rpartition("/")[2]
    return Identity(EngineInfo(spec.label, name, engine.version, shown), key, engine.concurrency)


def scrub(message: str, specs: Iterable[EngineSpec]) -> str:
    """A message from one of these engines, fit to store and to show."""
    return discreet(message)


def discreet(text: str) -> str:
    """The text without the folders of absolute paths, or anything marked as a secret."""
    text = _SECRET_VALUE.sub(r"\1[hidden]", _URL_PASSWORD.sub("", text))
    return _FOLDERS.sub("", text)


def _shown(name: str, value: Any) -> Value:
    if re.fullmatch(_SECRET, name, re.IGNORECASE):
        return "[hidden]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return value
    if isinstance(value, list | tuple):
        return discreet(shlex.join(map(str, value)))
    text = str(value)
    if name != "command" and text.startswith(("/", "~/")):
        return text.rstrip("/").rpartition("/")[2]
    return discreet(text)
