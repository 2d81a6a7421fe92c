"""The Python object that an engine's name stands for, and whose option `prepare` is."""

from __future__ import annotations

import inspect
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from evalkit.engines.spec import BUILT_IN, EngineSpec
from evalkit.errors import EvalkitError
from evalkit.preparing.chain import OPTION, Chain, parse_chain

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints


def target_of(spec: EngineSpec) -> Any:
    """The function, class or object of an engine that is not built in."""
    from evalkit.support.user_code import import_target

    if spec.target is not None:
        return spec.target
    if ":" in spec.name:
        return import_target(spec.name)
    entry = plugins()[spec.name]
    return import_target(f"{entry.module}:{entry.attr}")


def plugins() -> EntryPoints:
    from importlib.metadata import entry_points

    return entry_points(group="evalkit.engines")


def takes_chain(spec: EngineSpec) -> bool:
    """`prepare` is evalkit's, unless a Python engine has an argument of that name."""
    if spec.target is not None or spec.name not in BUILT_IN:
        # Building the engine tells what is wrong with it. A compiled one may have no signature.
        with suppress(EvalkitError, KeyError, TypeError, ValueError):
            target = target_of(spec)
            function = target if inspect.isclass(target) else getattr(target, "read", target)
            return OPTION not in inspect.signature(function).parameters
    return True


def names_chain(spec: EngineSpec) -> bool:
    return OPTION in spec.options and takes_chain(spec)


def chain_of(spec: EngineSpec) -> Chain:
    return parse_chain(spec.options[OPTION]) if names_chain(spec) else ()
