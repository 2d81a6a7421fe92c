"""What a report may say of an engine's options: only that which is known to be harmless."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from evalkit.engines.spec import BUILT_IN, EngineSpec, command_arguments, flattened
from evalkit.engines.targets import names_chain
from evalkit.errors import EvalkitError
from evalkit.formats.table import FORMATS
from evalkit.preparing.chain import OPTION, parse_chain
from evalkit.records import Value
from evalkit.support.paths import last_step, pure_path

HIDDEN = "[hidden]"
DIGEST = "values digest"
"""Stands among the options for all the values that are not known to be harmless."""

_TRIVIAL = re.compile(r".{0,3}|true|false|none|-?\d{1,3}\.\d{1,3}|\de-\d\d?", re.IGNORECASE)
_FLAG = re.compile(r"--[a-z][a-z_-]*\d?(?:=|$)|-[A-Za-z]")
_PLACEHOLDER = re.compile(r"(\{(?:image|output|dpi|unit)\})")
_USUAL_IN_URL = re.compile(r"v\d(beta\d?)?|openai|chat|completions|deployments|models")
_ROOT = r"(?:file:(?:\\?/){0,2}|~)?\\?/(?!\s|\\?/)"  # JSON may escape a slash.
_WINDOWS_ROOT = r"""(?:(?:file:/+)?\b[A-Za-z]:[\\/]|(?<![^\s'"=>])\\{2,4}\w)"""
_WINDOWS_FOLDERS = r"(?i:Users|Windows|Program ?(?:Data|Files(?: \(x86\))?))"
_WINDOWS_NAME = r'[^\\/:"<>|\n]{1,100}'
_FOLDERS = re.compile(
    "|".join(
        [
            # Between quotes or tags, folders may have spaces.
            rf'(?<="){_ROOT}[^"<>\n]{{0,500}}/',
            rf"""(?:(?<=['`>])|(?<=&quot;)){_ROOT}(?:(?!&quot;)[^"'`<>\n]){{0,500}}/""",
            # Only a file's suffix, or a folder that Windows has, tells such a path from LaTeX.
            rf'{_WINDOWS_ROOT}[^:"<>|$\n]{{0,250}}[\\/](?=[^\\/"<>\n]{{1,250}}\.\w)',
            rf"{_WINDOWS_ROOT}\\?{_WINDOWS_FOLDERS}(?:[\\/]+{_WINDOWS_NAME}(?=[\\/]))*[\\/]+",
            rf"""(?:(?<![^\s'"=@,:;(\[{{|])|(?<=\\[nt])){_ROOT}(?:[^/\s'"<>]+/)+""",
        ]
    )
)
_SLOW: dict[str, int] = {"n": 2**15, "r": 8, "p": 1, "maxmem": 2**26}
"""Each guess at a digest's values costs 32 MB and about a tenth of a second."""


class Disclosure:
    """An engine's options, sorted into what is shown and what is withheld."""

    def __init__(self, spec: EngineSpec) -> None:
        self.withheld: list[str] = []
        self._public = spec.public
        self._unknown: list[str] = []
        self._chain_option = OPTION if names_chain(spec) else None
        self._kind = spec.name if spec.target is None and spec.name in BUILT_IN else "plug-in"
        options = flattened(spec.options) if self._kind == "openai" else dict(spec.options)
        options.pop("public", None)
        shown = {name: self._option(name, options[name]) for name in sorted(options)}
        self.shown = {name: shown[name] for name in options}

    def options(self) -> dict[str, Value]:
        if not self._unknown:
            return self.shown
        # The same with a chain as without, so that a map can pair the two.
        salt = json.dumps(sorted(name for name in self.shown if name != self._chain_option))
        return {**self.shown, DIGEST: slow_digest(json.dumps(self._unknown), salt, 3)}

    def _option(self, name: str, value: Any) -> Value:
        if name == self._chain_option:
            with suppress(EvalkitError):
                return "+".join(_without_folder(str(step)) for step in parse_chain(value))
        text = str(value).lower() if isinstance(value, bool) else _text(value)
        if (self._kind, name) == ("cmd", "command"):
            return " ".join(self._command(command_arguments(value)))
        if (self._kind, name) == ("openai", "url"):
            return self._url(text)
        ours = self._kind != "plug-in" and not name.startswith("request.")
        if ours or name in ("version", "concurrency") or (name == "format" and text in FORMATS):
            shown = _without_folder(text)
        elif (shown := self._value(text, name)) == HIDDEN:
            self.withheld += _leaves(value)
        return value if shown == text and type(value) in (int, float) else shown

    def _command(self, arguments: list[str]) -> Iterator[str]:
        yield from (last_step(program) for program in arguments[:1])
        previous = ""
        for argument in arguments[1:]:
            flag = found[0] if (found := _FLAG.match(argument)) else ""
            name = flag.rstrip("=") or previous
            parts = _PLACEHOLDER.split(argument.removeprefix(flag))
            parts[::2] = (self._value(part, name) for part in parts[::2])
            shown = flag + "".join(parts)
            if flag and shown == flag + HIDDEN and not flag.endswith("="):
                self.withheld.append(argument)  # It may be no flag, but a value with a dash first.
            yield shlex.quote(shown) if not shown or re.search(r"\s", shown) else shown
            previous = argument if argument == flag else ""

    def _url(self, url: str) -> str:
        try:
            parts = urlsplit(url)
        except ValueError:
            return self._value(url, "url")
        user, at, host = parts.netloc.rpartition("@")
        path = "/".join(
            step if _USUAL_IN_URL.fullmatch(step) else self._value(step, "url")
            for step in parts.path.split("/")
        )
        return parts._replace(
            netloc=self._value(user) + at + host,
            path=path,
            query=self._value(parts.query, "url"),
            fragment=self._value(parts.fragment, "url"),
        ).geturl()

    def _value(self, value: str, name: str = "") -> str:
        if _TRIVIAL.fullmatch(value):
            return value
        if name in self._public or value in self._public or is_path(value):
            value = shown = _without_folder(value)
        else:
            self.withheld.append(value)
            shown = HIDDEN
        self._unknown.append(f"{name}={value}")
        return shown


def slow_digest(secret: str, salt: str, size: int) -> str:
    return hashlib.scrypt(secret.encode(), salt=salt.encode(), dklen=size, **_SLOW).hex()


def without_folders(text: str) -> str:
    """The text with only the last step of each absolute path."""
    return _FOLDERS.sub("", text)


def is_path(value: str) -> bool:
    """Whether it names a file or folder that is there."""
    return os.path.exists(value)  # noqa: PTH110 - a Path would raise an error for long text


def is_trivial(value: str) -> bool:
    """Whether it is too short or too common to be a secret."""
    return bool(_TRIVIAL.fullmatch(value))


def _without_folder(value: str) -> str:
    is_rooted = value.startswith(("~/", "~\\")) or pure_path(value).is_absolute()
    return last_step(value.rstrip("/\\")) if is_rooted else without_folders(value)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return shlex.join(map(_text, value))
    # An object's address would give it a new digest in every run.
    return re.sub(r" at 0x[0-9a-f]+(?=>)", "", str(value))


def _leaves(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        return [leaf for item in value for leaf in _leaves(item)]
    return [str(value)]
