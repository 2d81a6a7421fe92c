"""What may be varied in an engine, and the engine that each candidate stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from evalkit.analyses.tuning.languages import plausible
from evalkit.analyses.tuning.racing import Candidate, Change, Space
from evalkit.engines.base import Offers
from evalkit.engines.spec import BUILT_IN, EngineSpec
from evalkit.engines.spec_text import spec_text, value_text
from evalkit.engines.targets import takes_chain
from evalkit.errors import EvalkitError
from evalkit.preparing.steps import OFFERED

CHAIN, _LANGUAGE = "prepare", "lang"
_STEP = "step "
"""Begins the axis of a step, since an engine may have an option of the same name."""


class Settings:
    """Options that the user gave stay fixed, and their `lists` take the place of the offers."""

    def __init__(
        self, engine: EngineSpec, offers: Offers, lists: Mapping[str, Sequence[Any]], truth: str
    ) -> None:
        self._engine = engine
        offers = {n: v for n, v in offers.items() if n not in engine.options and n not in lists}
        joinable = {}
        if engine.name in BUILT_IN:
            if languages := offers.get(_LANGUAGE):
                joinable[_LANGUAGE] = languages[0]
                offers[_LANGUAGE] = [languages[0], *plausible(languages[1:], truth)]
            offers = {name: values[1:] for name, values in offers.items()}
        self._values = {
            (name, self._shown(name, value, number) if name in lists else value_text(value)): value
            for name, values in (offers | dict(lists)).items()
            for number, value in enumerate(values, 1)
            if name not in engine.options or value != engine.options[name]
        }
        axes: dict[str, list[str]] = {}
        for name, text in self._values:
            axes.setdefault(name, []).append(text)
        if CHAIN not in engine.options and CHAIN not in lists and takes_chain(engine):
            axes |= {_STEP + step: list(forms) for step, forms in OFFERED.items()}
        if not axes:
            raise EvalkitError(
                f"nothing of '{engine.label}' is left to search: leave out `prepare`, or give a "
                "list of values, as in psm=[4,6,11]"
            )
        self.space = Space(axes, {name: usual for name, usual in joinable.items() if name in axes})

    def _shown(self, name: str, value: Any, number: int) -> str:
        whole = spec_text(replace(self._engine, options={**self._engine.options, name: value}))
        text = value_text(value)
        return text if f"{name}={text}" in whole else f"[choice {number}]"

    def spec(self, candidate: Candidate) -> EngineSpec:
        if not candidate:
            return self._engine
        chosen = dict(candidate)
        changes = [(axis, chosen[axis]) for axis in self.space.axes if axis in chosen]
        options = {c[0]: self._values.get(c, c[1]) for c in changes if not c[0].startswith(_STEP)}
        if steps := [form for axis, form in changes if axis.startswith(_STEP)]:
            options[CHAIN] = "+".join(steps)
        label = f"{self._engine.label} ({', '.join(map(said, changes))})"
        return replace(self._engine, label=label, options={**self._engine.options, **options})


def said(change: Change) -> str:
    axis, value = change
    return value if axis.startswith(_STEP) else f"{axis}={value}"
