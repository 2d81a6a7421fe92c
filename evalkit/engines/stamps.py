"""A digest of Python code and the values that it carries, the same from one process to the next."""

import hashlib
import inspect
import io
from types import CodeType

import cloudpickle


class _Stamper(cloudpickle.Pickler):  # type: ignore[misc]
    def persistent_id(self, value: object) -> object:
        return _steady(value)


def stamp(value: object) -> str:
    """Tells apart two closures of one function, or two instances of one class."""
    file = io.BytesIO()
    _Stamper(file).dump(value)
    return hashlib.sha256(file.getbuffer()).hexdigest()


def source(value: object) -> str:
    """Of a module, class or function, or of an instance's class; empty if it cannot be seen."""
    defined = inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value)
    try:
        return inspect.getsource(value if defined else type(value))  # type: ignore[arg-type]
    except (OSError, TypeError):
        return ""


def _steady(value: object) -> object:
    """Stands in for whatever would be pickled with a random name, a line number or no order."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if not isinstance(value, type):
        return None
    name = f"{value.__module__}:{value.__qualname__}"
    if value.__module__ != "__main__" and "<locals>" not in name:
        return name
    members = vars(value).items()
    plain = [(k, v) for k, v in members if isinstance(v, str | float | int) and k[:2] != "__"]
    return name, plain, [member.__code__ for _, member in members if inspect.isfunction(member)]
