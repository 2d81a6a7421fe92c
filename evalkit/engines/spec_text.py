"""An engine written as the SPEC that names it."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from evalkit.engines.disclosure import HIDDEN, Disclosure
from evalkit.engines.registry import build_engine
from evalkit.engines.spec import BUILT_IN, EngineSpec, flattened


def spec_text(spec: EngineSpec) -> str:
    """The SPEC to paste, without a label. What may be secret is `[hidden]`, to be filled in."""
    given = flattened(spec.options) if spec.name == "openai" else spec.options
    options = {name: value_text(value) for name, value in given.items()}
    if isinstance(command := given.get("command"), list | tuple) and spec.name == "cmd":
        options["command"] = shlex.join(map(str, command))
    if "public" in options:
        options["public"] = "+".join(spec.public)
    return joined_spec(spec.name, options | _hidden(spec))


def joined_spec(engine: str, options: Mapping[str, Any]) -> str:
    """`NAME:option=value,...`, with a program's command last."""
    rest = dict(options)
    last = [rest.pop("command")] if engine == "cmd" and "command" in rest else []
    written = ",".join([*(f"{name}={value}" for name, value in rest.items()), *last])
    return f"{engine}:{written}" if written else engine


def value_text(value: Any) -> str:
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _hidden(spec: EngineSpec) -> dict[str, str]:
    """The options that cannot be shown whole, as a report shows them."""
    if spec.name not in BUILT_IN and Disclosure(spec).withheld:
        # What an engine offers for a search is no secret.
        offers = build_engine(spec).offers()
        offered = [name for name, value in spec.options.items() if value in offers.get(name, ())]
        spec = replace(spec, options={**spec.options, "public": [*spec.public, *offered]})
    shown = Disclosure(spec).shown
    return {name: str(text) for name, text in shown.items() if HIDDEN in str(text)}
