"""Plain errors for the mistakes that any public function can meet."""

import functools
import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any, is_typeddict

from evalkit.errors import EvalkitError, explaining_libraries, unknown

_UNPACKED = re.compile(r"(?:\*|(?:typing\.)?Unpack\[).*?(\w+)\W*$")
"""However this version of Python prints it."""


class _Usual:
    def __repr__(self) -> str:
        return "..."


def check_keywords(given: Iterable[str], known: Iterable[str]) -> None:
    known = set(known)
    for keyword in given:
        if keyword not in known:
            raise unknown("keyword", keyword, known)


def guard(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function as the package offers it, with `**settings: Unpack[…]` spelt out."""
    signature, described = _spelt_out(function)
    parameters = signature.parameters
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
    guarded.__signature__, guarded.__doc__ = signature, described  # type: ignore[attr-defined]
    return guarded


def _spelt_out(function: Callable[..., Any]) -> tuple[inspect.Signature, str]:
    signature, described = inspect.signature(function), inspect.getdoc(function) or ""
    named = list(signature.parameters.values())
    if not named or not (found := _UNPACKED.match(str(named[-1].annotation))):
        return signature, described
    last = named.pop()
    keys = inspect.unwrap(function).__globals__[found[1]]
    named += (
        inspect.Parameter(name, last.KEYWORD_ONLY, default=_Usual(), annotation=kind)
        for name, kind in keys.__annotations__.items()
    )
    # A TypedDict takes over its bases' keys, but not their descriptions.
    kin = vars(inspect.getmodule(keys)).values()
    bases = (
        k
        for k in kin
        if is_typeddict(k) and k.__annotations__.keys() <= keys.__annotations__.keys()
    )
    described = "\n\n".join(
        [described, *(inspect.cleandoc(base.__doc__) for base in bases if base.__doc__)]
    )
    return signature.replace(parameters=named), described


def _is_one_path(parameter: inspect.Parameter) -> bool:
    # As text, since many annotations name types that are not imported at run time.
    annotation = str(parameter.annotation)
    several = any(
        kind in annotation for kind in ("Iterable", "Sequence", "list", "tuple", "Images")
    )
    return (
        "Path" in annotation or "Stored" in annotation or "Results" in annotation
    ) and not several
