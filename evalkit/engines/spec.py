"""How a user names an engine: `[LABEL=]NAME[:option=value,...]`, a table or a Python object."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from evalkit.errors import EvalkitError
from evalkit.support import shell
from evalkit.support.paths import last_step

BUILT_IN = {
    "tesseract": "evalkit.engines.tesseract:Tesseract",
    "tesseract-cli": "evalkit.engines.tesseract:TesseractProgram",
    "rapidocr": "evalkit.engines.rapid:RapidOcr",
    "ocrad": "evalkit.engines.ocrad:Ocrad",
    "gocr": "evalkit.engines.gocr:Gocr",
    "embedded": "evalkit.engines.embedded:Embedded",
    "openai": "evalkit.engines.endpoint:Endpoint",
    "cmd": "evalkit.engines.command:Command",
}
COMMAND_EXAMPLE = shell.quote("mine=cmd:myocr {image}")

_KEY = r"[A-Za-z_]\w*(?:\.[\w.-]*)?"
_LABEL = re.compile(r"([^=:]*)=")
_NAME = re.compile(r"(?:[A-Za-z]:[\\/])?[^:]*")
"""Up to the first colon that is not a drive's."""
_OBJECT = re.compile(rf"({_NAME.pattern}:[A-Za-z_][\w.]*)(?:[:,](.*))?", re.DOTALL)
_COMMAND_OPTION = (
    r"(version|format|encoding|concurrency|public|prepare)="
    r"(\[[^][]*\]|(?:(?<=prepare=)[^,{\"]+\.py:)?[^,\s'\"]+)"
)
"""A space ends a value, except in the path of a preparing step's file."""


@dataclass(frozen=True)
class EngineSpec:
    """An engine and its options. An empty label is filled in by `parse_engines`."""

    label: str
    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    target: Any = field(default=None, repr=False)
    """The function, class or object itself, where Python code gave one rather than its name."""

    @property
    def public(self) -> list[str]:
        """The flags, options, environment variables and values that the user lets be shown."""
        given = self.options.get("public", ())
        names = given if isinstance(given, list | tuple) else str(given).split("+")
        return [str(name) for name in names if name]

    @property
    def is_embedded(self) -> bool:
        """Whether it takes a PDF's text layer, rather than reading pixels."""
        return self.name == "embedded"

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> EngineSpec:
        """From `name` (a SPEC or a Python object), an optional `label`, and options."""
        options = dict(table)
        if "name" not in options:
            raise EvalkitError('an engine needs a name, as in {name = "tesseract", psm = 6}')
        spec = as_spec(options.pop("name"))
        label = str(options.pop("label", "") or spec.label)
        return replace(spec, label=label, options={**spec.options, **options})


EngineLike = str | EngineSpec | Mapping[str, Any] | Callable[..., Any]


def parse_engines(specs: Iterable[EngineLike]) -> list[EngineSpec]:
    """The engines, each with a label of its own. `lists.expand_engines` also takes lists."""
    given = [as_spec(spec) for spec in ([specs] if isinstance(specs, str) else specs)]
    named = [spec.label for spec in given if spec.label]
    taken = set(named)
    engines = []
    for index, spec in enumerate(given):
        label = spec.label or default_label(spec)
        if named.count(spec.label) > 1 or spec in given[:index]:
            raise EvalkitError(
                f"the engine '{label}' is named twice: give each its own label, as in LABEL=NAME"
            )
        if not spec.label:
            stem, number = label, 1
            while label in taken:
                number += 1
                label = f"{stem}-{number}"
            taken.add(label)
        engines.append(replace(spec, label=label))
    return engines


def command_arguments(command: Any) -> list[str]:
    """The arguments of a command, which need not be a valid one."""
    if isinstance(command, list | tuple):
        return list(map(str, command))
    try:
        arguments = shell.split(str(command))
    except ValueError:
        return str(command).split()
    in_quotes = len(arguments) == 1 and "{image}" in arguments[0] and arguments[0] != command
    return command_arguments(arguments[0]) if in_quotes else arguments


def flattened(table: Mapping[str, Any]) -> dict[str, Any]:
    """With dotted names in place of inner tables, as a SPEC has them."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        if isinstance(value, Mapping) and value:
            flat |= {f"{name}.{inner}": item for inner, item in flattened(value).items()}
        else:
            flat[name] = value
    return flat


def as_spec(spec: Any) -> EngineSpec:
    if isinstance(spec, EngineSpec):
        return spec
    if isinstance(spec, str):
        return _parse(spec.strip())
    if isinstance(spec, Mapping):
        return EngineSpec.from_table(spec)
    if not callable(spec) and not hasattr(spec, "read"):
        raise EvalkitError(
            f"a value of type {type(spec).__name__} is not an engine: give a name, a function "
            "or a class"
        )
    named = spec if hasattr(spec, "__qualname__") else type(spec)
    return EngineSpec("", f"{named.__module__}:{named.__name__.strip('<>')}", target=spec)


def _parse(text: str) -> EngineSpec:
    label = ""
    if labelled := _LABEL.match(text):
        label, text = labelled[1].strip(), text[labelled.end() :].strip()
    name = _NAME.findall(text)[0]
    rest = text[len(name) + 1 :]
    if not name:
        raise EvalkitError("an engine needs a name: write [LABEL=]NAME[:option=value,...]")
    if name == "cmd":
        return EngineSpec(label, name, _command_options(rest))
    if "{image}" in name:
        raise EvalkitError(f"a program is named with cmd:, as in {COMMAND_EXAMPLE}")
    if name.endswith(".py") and not rest:
        raise EvalkitError(f"name the function or class as well, as in {name}:read")
    if name not in BUILT_IN and (python := _OBJECT.fullmatch(text)):
        name, rest = python[1], python[2] or ""
    return EngineSpec(label, name, _options(name, rest))


def _options(name: str, text: str) -> dict[str, Any]:
    options = {}
    # A comma ends a value only where another option follows, so that a prompt may hold commas.
    for item in re.split(rf",\s*(?={_KEY}=)", text) if text.strip() else ():
        key, equals, value = item.partition("=")
        if not equals or not re.fullmatch(_KEY, key.strip()):
            raise EvalkitError(f"{name}: write options as {name}:option=value,option=value")
        if key.strip() in options:
            raise EvalkitError(f"{name}: the option {key.strip()} is given twice: keep one")
        options[key.strip()] = typed(value)
    return options


def _command_options(text: str) -> dict[str, Any]:
    """Options may stand before or after the command, set off by commas."""
    options = {}
    while option := re.match(rf"\s*{_COMMAND_OPTION},", text):
        options[option[1]], text = typed(option[2]), text[option.end() :]
    while option := re.search(rf",\s*{_COMMAND_OPTION}$", text):
        options[option[1]], text = typed(option[2]), text[: option.start()]
    if command := text.strip().removeprefix("command="):
        options["command"] = command
    return options


def typed(value: str) -> Any:
    """A number or truth value, but only where nothing is lost: 1.10 and 0123 stay text."""
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    for kind in (int, float):
        try:
            if str(kind(value)) == value:
                return kind(value)
        except ValueError:
            continue
    return value


def default_label(spec: EngineSpec) -> str:
    if spec.name == "cmd" and (command := spec.options.get("command")):
        program = next(iter(command_arguments(command)), "")
        # What is no program's name, such as NAME=value or a whole command, may hold a secret.
        if shutil.which(program) or not re.search(r"[=\s]", program):
            return last_step(program.strip("'\"")) or spec.name
    return spec.name.rpartition(":")[2]
