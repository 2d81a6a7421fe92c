"""Users' own defects: plain functions that become parameters like the rest."""

from __future__ import annotations

import inspect
import pickle
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, TypeVar

from evalkit.errors import EvalkitError, unknown
from evalkit.records import Pixels
from evalkit.support.user_code import import_code
from evalkit.synthesis.parameters import BUILT_IN, Parameter, declare

if TYPE_CHECKING:
    from numpy.random import Generator

Stage = Literal["page", "image"]
DefectFunction: TypeAlias = "Callable[[Pixels, float, Generator], Pixels]"
_Function = TypeVar("_Function", bound=DefectFunction)

# Arguments of `degrade`, and columns that stand beside the parameters in manifests and tables.
_RESERVED = {"image", "seed", "dpi", "verso", "truth", "text", "font", "sample", "source", "unit"}
_RESERVED |= {"engine", "dataset", "series", "status", "baird", "kanungo"}


class Plugin(NamedTuple):
    parameter: Parameter
    function: DefectFunction
    stage: Stage


_plugins: dict[str, Plugin] = {}


def defect(
    *,
    low: float,
    high: float,
    neutral: float = 0,
    unit: str = "level",
    name: str | None = None,
    meaning: str | None = None,
    stage: Stage = "page",
) -> Callable[[_Function], _Function]:
    """Declare `function(pixels, level, rng) -> pixels`, on 8-bit grey, as a defect.

    At the stage "page" it acts before the scanner, and at "image" after it. It repeats exactly if
    it takes all its randomness from `rng`. It is not called at its neutral level. On a colour
    image it is called for each channel, with the same random numbers.
    """

    def register(function: _Function) -> _Function:
        called = name or function.__name__
        if called in BUILT_IN or called in _RESERVED or not called.isidentifier():
            raise EvalkitError(f"a defect cannot be called '{called}': give it another name=")
        if not low <= neutral <= high or low == high:
            raise EvalkitError(f"defect '{called}' needs low < high, with neutral between them")
        if stage not in ("page", "image"):
            raise unknown("stage", stage, ("page", "image"))
        described = meaning or (inspect.getdoc(function) or called).splitlines()[0]
        declared = Parameter(called, unit, low, high, neutral, described, defect=called)
        _add(Plugin(declared, function, stage))
        return function

    return register


def plugins(stage: Stage) -> list[Plugin]:
    """Users' defects of one stage, in the order of their declaration."""
    return [plugin for plugin in _plugins.values() if plugin.stage == stage]


def load_plugins(sources: Iterable[str | Path]) -> None:
    """Run Python files, or import modules, so that the defects in them are declared."""
    for source in sources:
        import_code(str(source), again=True)


def export_plugins() -> bytes:
    """Users' defects with their code, for workers that cannot import it."""
    import cloudpickle

    for plugin in _plugins.values():
        if module := sys.modules.get(plugin.function.__module__):
            cloudpickle.register_pickle_by_value(module)
    return bytes(cloudpickle.dumps(list(_plugins.values())))


def install_plugins(exported: bytes) -> None:
    """Take over what `export_plugins` gave in the process that started this one."""
    for plugin in pickle.loads(exported):
        _add(plugin)


def _add(plugin: Plugin) -> None:
    declare(plugin.parameter)
    _plugins[plugin.parameter.name] = plugin
