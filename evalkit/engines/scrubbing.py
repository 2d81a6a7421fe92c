"""Taking the values that an engine was given, in options or the environment, out of its words."""

from __future__ import annotations

import base64
import functools
import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from urllib.parse import quote, unquote

from evalkit.engines.disclosure import HIDDEN, Disclosure, is_path, is_trivial, without_folders
from evalkit.engines.spec import BUILT_IN, EngineSpec
from evalkit.support import shell
from evalkit.support.paths import pure_path

_HARMLESS_VARIABLE = re.compile(
    r"_|\w*PATH|HOME|(OLD)?PWD|SHELL|(COLOR)?TERM|USER|LOGNAME|LANG(UAGE)?|LC_[A-Z]+|TZ|XDG_\w+"
    # Windows sets these. Elsewhere they are the user's own, and USERNAME may be half of a login.
    + (r"|PATHEXT|OS|USERNAME|PROCESSOR_\w+|SESSIONNAME" if shell.WINDOWS else "")
)
_SEPARATORS = re.compile(r"""[\s'"=:;,&@/?()\[\]{}<>|]+""")
_WORD = re.compile(r"[A-Za-z][a-z]*")
_LONGEST_WORD = 14
_KEY_LIKE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S{12,}")
_EXCERPT = 8
"""So many characters of a value give it away, as when a message quotes its start or is cut."""
_OUR_WORDS = rf"exit status \d+|{re.escape(HIDDEN)}"
_SECRET = r"(?:key|token|secret|passw(?:or)?d|authorization|credentials?)"
_MARKED = re.compile(
    rf"""((?:(?<!\S)-[\w.-]*{_SECRET}\s+|{_SECRET}(?:\\?['"])?[=:]\s*|\bBearer\s+"""
    r"""|<(?:api[_-]?key|secret|password)>|(?<!\S)(?:-u|--user)\s+)(?:(?:Bearer|Basic|Token)\s+)?)"""
    r"""(?:\\?"[^"]*"|'[^']*'|(?:(?!</|/>)[^\s'"&])+)"""
    r"""|(://)[^/\s@]+(?=@)""",
    re.IGNORECASE,
)
"""A last net, for a secret that the engine found by itself, such as in a file of settings."""


def scrub(message: str, specs: Iterable[EngineSpec]) -> str:
    """A message from one of these engines, fit to store and to show."""
    return discreet(hide_values(message, specs))


def scrub_version(version: str, spec: EngineSpec) -> str:
    """A plug-in may have put its address or its key into its version."""
    return discreet(version if spec.name in BUILT_IN else hide_keys(version, spec))


def hide_values(message: str, specs: Iterable[EngineSpec]) -> str:
    """The message without any value that the engines were given, whole or in part."""
    values, public = _values(specs)
    forms, excerpts = _traces(values)
    harmless = [_OUR_WORDS, *(re.escape(text) for text in public if not is_trivial(text))]
    kept = {
        index
        for pattern in harmless
        for found in re.finditer(pattern, message)
        for index in range(*found.span())
    }
    hidden: set[int] = set()
    for start in range(len(message)):
        span = range(start, start + _EXCERPT)
        if message[start : span.stop] in excerpts and kept.isdisjoint(span):
            hidden.update(span)
    for form in filter(message.__contains__, forms):
        # A short word is no trace of a value where it is only part of a longer one.
        short = len(form) < _EXCERPT and _WORD.fullmatch(form)
        pattern = rf"(?<![a-z]){form}(?![a-z])" if short else re.escape(form)
        for found in re.finditer(pattern, message):
            if not kept.issuperset(span := range(*found.span())):
                hidden.update(span)
    runs = groupby(range(len(message)), hidden.__contains__)
    return "".join(HIDDEN if hide else "".join(message[i] for i in run) for hide, run in runs)


def keys_of(spec: EngineSpec) -> list[str]:
    """Those of its values that no page would hold by chance, longest first."""
    return sorted(filter(_KEY_LIKE.fullmatch, _values([spec])[0]), key=len, reverse=True)


def hide_keys(text: str, spec: EngineSpec) -> str:
    """For text that is scored."""
    return without_keys(text, keys_of(spec))


def without_keys(text: str, keys: Iterable[str]) -> str:
    for key in keys:
        for form in (key, key.replace("/", r"\/"), quote(key, safe="", errors="replace")):
            text = text.replace(form, HIDDEN)
    return text


def discreet(text: str) -> str:
    """The text without the folders of absolute paths, or anything marked as a secret."""
    return without_folders(_MARKED.sub(rf"\1\2{HIDDEN}", text))


def _values(specs: Iterable[EngineSpec]) -> tuple[frozenset[str], set[str]]:
    """Those to withhold, with their parts, and those that the report shows in any case."""
    values: set[str] = set()
    public: set[str] = set()
    for spec in specs:
        disclosure = Disclosure(spec)
        for value in (*disclosure.withheld, *_held(spec.target)):
            values |= {value, *_parts(value)}
        public |= {*spec.public, spec.label, *spec.name.split(":")}
        public |= {part for value in disclosure.shown.values() for part in _parts(str(value))}
    for name, value in os.environ.items():
        if name not in public and not _HARMLESS_VARIABLE.fullmatch(name):
            values |= _in_variable(value.strip())
    return frozenset(value for value in values - public if not is_trivial(value)), public


def _parts(value: str) -> list[str]:
    return [*value.split(), *_SEPARATORS.split(value)]


@functools.lru_cache(1024)
def _in_variable(value: str) -> frozenset[str]:
    if pure_path(value).is_absolute() and is_path(value):
        return frozenset()
    # Some hold prose, such as a commit's message, whose words would be struck from every message.
    parts = (part for part in _parts(value) if not (" " in value and _is_word(part)))
    return frozenset((value, *parts))


def _is_word(text: str) -> bool:
    return len(text) <= _LONGEST_WORD and bool(_WORD.fullmatch(text))


def _held(target: object) -> Iterator[str]:
    """The text that an object given as an engine was made with."""
    if isinstance(target, functools.partial):
        held = {str(place): value for place, value in enumerate(target.args)} | target.keywords
    else:
        owner = getattr(target, "__self__", target)
        held = {} if isinstance(owner, type) else getattr(owner, "__dict__", {})
    return (value for name, value in held.items() if isinstance(value, str) and name != "version")


@functools.lru_cache(8)
def _traces(values: frozenset[str]) -> tuple[set[str], set[str]]:
    """The forms that the values may take in a message, and the telling excerpts of those."""
    forms = {form for value in values for form in _forms(value) if not is_trivial(form)}
    excerpts = {
        form[start : start + _EXCERPT]
        for form in forms
        if " " not in form
        for start in range(len(form) - _EXCERPT + 1)
    }
    return forms, {excerpt for excerpt in excerpts if not _WORD.fullmatch(excerpt)}


def _forms(value: str) -> tuple[str, ...]:
    data, escaped = value.encode(errors="replace"), json.dumps(value)[1:-1]
    return (
        value,
        " ".join(value.split()),
        escaped,
        escaped.replace("/", r"\/"),
        quote(data, safe=""),
        unquote(value),
        base64.b64encode(data).decode().rstrip("="),
    )
