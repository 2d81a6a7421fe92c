"""OCR robustness and performance evaluation.

__init__.pyi lists the public names. Each is imported when it is first used.
"""

from types import FunctionType

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name):
    from evalkit.errors import explaining_libraries
    from evalkit.support.guard import guard

    with explaining_libraries():
        found = _load(name)
    globals()[name] = guard(found) if isinstance(found, FunctionType) else found
    return globals()[name]
