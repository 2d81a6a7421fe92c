"""A list of values makes one engine for each, labelled by what differs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from evalkit.engines.disclosure import HIDDEN, Disclosure
from evalkit.engines.registry import blaming, build_engine
from evalkit.engines.scrubbing import discreet
from evalkit.engines.spec import (
    BUILT_IN,
    EngineLike,
    EngineSpec,
    as_spec,
    default_label,
    parse_engines,
    typed,
)
from evalkit.engines.targets import names_chain
from evalkit.errors import EvalkitError
from evalkit.preparing.chain import OPTION, Step, parse_chain

MAX_ENGINES = 64
"""From the lists of one SPEC."""

_NEVER_LISTED = re.compile(r"public|version|concurrency")
_NEVER_LISTED_BUILT_IN = re.compile(r"command|key_env|(request|header_env)(\..*)?")
_FREE_TEXT = re.compile(r"\w*prompt|characters|\w+list|\w+_punct\w*|\w*(pattern|regex)")
"""Options in whose text a bracket is a bracket."""
_BRACKETS = re.compile(r"\s*\[([^][]*)\]\s*")
_PLAIN_ITEMS = re.compile(r"""[^\s'"{},]+(, ?[^\s'"{},]+)+""")
_NOT_IN_LABEL = re.compile(r"[^A-Za-z0-9_.+-]+")
_LONGEST_VALUE = 60

Choices = Mapping[str, Sequence[Any]]


def expand_engines(engines: Iterable[EngineLike]) -> list[EngineSpec]:
    """The engines that a user names, each with single values and a label of its own."""
    given = map(as_spec, [engines] if isinstance(engines, str) else engines)
    specs = [variant for spec in given for variant in _variants(spec)]
    return parse_engines(_by_chain(spec, specs) for spec in specs)


def _variants(spec: EngineSpec) -> Iterator[EngineSpec]:
    lists = lists_of(spec)
    with blaming(spec.label or default_label(spec)):
        if (count := prod(map(len, lists.values()))) > MAX_ENGINES:
            raise EvalkitError(
                f"its lists make {count:,} engines, and the limit is {MAX_ENGINES}: shorten them, "
                "or search with `evalkit tune`"
            )
        for name, values in lists.items():
            if len(_distinct(values)) < len(values):
                raise EvalkitError(f"the list of {name} has a value twice: keep one")
        for chosen in product(*lists.values()):
            options = {**spec.options, **dict(zip(lists, chosen, strict=True))}
            if names_chain(spec) and not parse_chain(options[OPTION]):
                del options[OPTION]
            yield _labelled(replace(spec, options=options), lists)


def lists_of(spec: EngineSpec) -> dict[str, list[Any]]:
    """The options that stand for several values, each with those values."""
    lists = _lists(spec)
    with blaming(spec.label or default_label(spec)):
        for name, values in lists.items():
            if not values or "" in values:
                raise EvalkitError(f"the list of {name} lacks a value: write {name}=[A,B]")
    return lists


def _lists(spec: EngineSpec) -> dict[str, list[Any]]:
    is_ours = spec.target is None and spec.name in BUILT_IN
    chain = {OPTION} if names_chain(spec) else set()
    lists = {
        name: values
        for name, value in spec.options.items()
        if not _NEVER_LISTED.fullmatch(name)
        and not (is_ours and _NEVER_LISTED_BUILT_IN.fullmatch(name))
        and (is_ours or name in chain or _is_written_list(value))
        and (values := _items(name, value)) is not None
    }
    if is_ours or not lists.keys() - chain:
        return lists
    from evalkit.engines.plugin import Plugin

    # Only a Python engine's signature can tell a list of values from a value that is a list.
    options = {**spec.options, **{name: values[0] for name, values in lists.items() if values}}
    options = {name: value for name, value in options.items() if name not in chain}
    engine = build_engine(replace(spec, label=spec.label or default_label(spec), options=options))
    assert isinstance(engine, Plugin)
    return {name: lists[name] for name in lists if name in chain or not engine.takes_list(name)}


def _is_written_list(value: Any) -> bool:
    """A Python engine may want a real list, or any other text in brackets, as it is."""
    return isinstance(value, str) and bool(_PLAIN_ITEMS.fullmatch(value.strip()[1:-1]))


def _items(name: str, value: Any) -> list[Any] | None:
    """The values, if it has the form of a list."""
    if isinstance(value, list | range) or (isinstance(value, tuple) and name != OPTION):
        # An inner list of steps is one chain.
        return [tuple(v) if name == OPTION and isinstance(v, list) else v for v in value]
    inside = (
        isinstance(value, str) and not _FREE_TEXT.fullmatch(name) and _BRACKETS.fullmatch(value)
    )
    return [typed(item.strip().strip("'\"")) for item in inside[1].split(",")] if inside else None


def _by_chain(spec: EngineSpec, specs: Sequence[EngineSpec]) -> EngineSpec:
    """Of unlabelled engines of one name, one with a chain is labelled by what differs.

    The others are numbered, as results folders and their requirements already know them.
    """
    if spec.label or not names_chain(spec):
        return spec
    alike = [
        each for each in specs if not each.label and default_label(each) == default_label(spec)
    ]
    plain = next((each for each in alike if OPTION not in each.options), None)
    differing = {
        name: _distinct(each.options.get(name) for each in alike)
        for name, value in spec.options.items()
        if any(each.options.get(name) != value for each in ([plain] if plain else alike))
        and not _NEVER_LISTED.fullmatch(name)
    }
    return _labelled(spec, differing)


def _distinct(values: Iterable[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())


def _labelled(spec: EngineSpec, choices: Choices) -> EngineSpec:
    names = sorted((name for name in choices if name in spec.options), key=OPTION.__eq__)
    parts = [_part(spec, name, choices[name]) for name in names]
    label = "-".join([spec.label or default_label(spec), *parts]) if parts else spec.label
    return replace(spec, label=label)


def _part(spec: EngineSpec, name: str, values: Sequence[Any]) -> str:
    """The value as a label says it or, if that cannot tell it from the others, its place."""
    words = [_word(spec, name, value) for value in values]
    place = list(map(repr, values)).index(repr(spec.options[name]))
    is_unique = [word.lower() for word in words].count(words[place].lower()) == 1
    return words[place] if words[place] and is_unique else f"{name}-no{place + 1}"


def _step_word(step: Step, written: str) -> str:
    if step.is_users:
        return step.name.rpartition(":")[2]
    return str(step) if f"{step.name}:" in written.lower() else step.name


def _word(spec: EngineSpec, name: str, value: Any) -> str:
    """Fit for a file's name, a sample's id and `LABEL=`. Empty if it is long or may be secret."""
    options = {name: value, "public": spec.public}
    shown = str(Disclosure(replace(spec, options=options)).shown.get(name, ""))
    if name == OPTION and names_chain(spec):
        shown = "+".join(_step_word(step, str(value)) for step in parse_chain(value))
    is_prose = len(shown) > _LONGEST_VALUE or " " in shown
    if is_prose or HIDDEN in discreet(f"{name}={shown}") or _NEVER_LISTED_BUILT_IN.fullmatch(name):
        return ""
    if isinstance(value, bool):
        return f"{name}-{shown}"
    word = _NOT_IN_LABEL.sub("-", re.sub(r":(?=\d)", "", shown)).rstrip("-.")
    return name + word if word and not word[0].isalpha() else word
