"""Importing the file or module that holds a user's defects, engine or measure."""

import hashlib
import sys
from contextlib import redirect_stdout
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from evalkit.errors import EvalkitError, unknown


def import_code(origin: str, *, again: bool = False) -> ModuleType:
    """`path/file.py`, or a module that is installed or in the working folder.

    A file runs once for each content that it has, or with `again` every time.
    """
    file = Path(origin).expanduser().absolute() if origin.endswith(".py") else None
    if file and not file.is_file():
        raise EvalkitError(f"there is no file {origin}")
    # Last, so that nothing in the folder hides an installed module.
    if (folder := str(file.parent if file else Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        with redirect_stdout(sys.stderr):
            module = _run_file(file, again) if file else import_module(origin)
    except (Exception, SystemExit) as error:
        raise EvalkitError(f"cannot import {origin}: {type(error).__name__}: {error}") from error
    found, local = getattr(module, "__file__", None) or "", Path(f"{origin}.py")
    if not file and local.is_file() and local.resolve() != Path(found).resolve():
        raise EvalkitError(f"an installed module hides your {local}: write {local} for {origin}")
    return module


def _run_file(file: Path, again: bool) -> ModuleType:
    # Named by its content, so that it hides no installed module and an edit takes effect.
    code = file.read_bytes()
    name = f"{file.stem}_{hashlib.sha256(code).hexdigest()[:12]}"
    if again or name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(file)
        try:
            exec(compile(code, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def import_target(name: str) -> Any:
    """The object that `package.module:name` or `path/file.py:name` stands for."""
    origin, _, attribute = name.rpartition(":")
    if attribute.startswith(("/", "\\")):  # The only colon is a drive's.
        raise EvalkitError(f"name a Python file and a function or class in it: {name} lacks that")
    module = import_code(origin)
    try:
        return attrgetter(attribute)(module)
    except AttributeError:
        public = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise unknown(f"function or class in {origin}:", attribute, public) from None
