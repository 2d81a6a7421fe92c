"""Plain errors for the mistakes that any public function can meet."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any

from evalkit.errors import EvalkitError, explaining_libraries, unknown


def check_keywords(given: Iterable[str], known: Iterable[str]) -> None:
    known = set(known)
    for keyword in given:
        if keyword not in known:
            raise unknown("keyword", keyword, known)


def guard(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function as the package offers it. One that takes `**settings` checks those itself."""
    parameters = inspect.signature(function).parameters
    kinds = {parameter.kind for parameter in parameters.values()}
    places = [name for name, p in parameters.items() if p.kind <= p.VAR_POSITIONAL]
    paths = {name for name, parameter in parameters.items() if _is_one_path(parameter)}

    @functools.wraps(function)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        if inspect.Parameter.VAR_KEYWORD not in kinds:
            check_keywords(keywords, parameters)
        names = places + places[-1:] * len(arguments)
        for name, value in (*zip(names, arguments, strict=False), *keywords.items()):
            if name in paths and isinstance(value, list | tuple | set):
                several = parameters[name].kind is inspect.Parameter.VAR_POSITIONAL
                advice = "give each as an argument" if several else "name one file or folder"
                raise EvalkitError(
                    f"{function.__name__}: `{name}` cannot be a {type(value).__name__}: {advice}"
                )
        with explaining_libraries():
            return function(*arguments, **keywords)

    # Pickle finds a function by its module and name, and must find this one.
    guarded.__module__ = "evalkit"
    return guarded


def _is_one_path(parameter: inspect.Parameter) -> bool:
    # As text, since many annotations name types that are not imported at run time.
    annotation = str(parameter.annotation)
    several = any(kind in annotation for kind in ("Iterable", "Sequence", "list", "tuple"))
    return "Path" in annotation and not several
