"""Any program, given as an argument list. No shell is involved."""

from __future__ import annotations

import codecs
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evalkit.engines.base import Engine, EngineError, concurrency_of, with_defaults
from evalkit.engines.pictures import png
from evalkit.engines.programs import MAX_OUTPUT, find_program, run_program
from evalkit.engines.scrubbing import hide_keys
from evalkit.engines.spec import COMMAND_EXAMPLE, EngineSpec
from evalkit.errors import EvalkitError, unknown
from evalkit.formats.documents import original_of
from evalkit.formats.table import FORMATS
from evalkit.records import Original, Raster, Unit
from evalkit.support import shell
from evalkit.support.output import digest

_SCRIPTS = (".py", ".sh", ".js", ".rb", ".pl", ".jar", ".ps1")
_CODE = (*_SCRIPTS, ".bat", ".cmd")
_USUAL_DPI = 300
_ANY_BYTES = "surrogateescape"
_SHELL_SYNTAX = re.compile(r"^\s*\w+=\S*|(?<!\S)(?:[|&;<]+|\d?>+)|(?<=\})[|;>]")
_WITH_A_SHELL = (
    "as in cmd:mine.bat {image}, where that file holds: myocr < %1 | tidy"
    if shell.WINDOWS
    else """as in cmd:sh -c 'myocr < "$0" | tidy' {image}"""
)


class Command(Engine):
    advice = f"name any program, as in {COMMAND_EXAMPLE}"

    def __init__(self, options: Mapping[str, Any]) -> None:
        chosen = with_defaults(
            options,
            command=None,
            format="",
            encoding="utf-8",
            version="",
            concurrency=None,
            public=None,
        )
        self._spec = EngineSpec("", "cmd", options)
        self.parsing = {name: chosen[name] for name in ("format", "encoding")}
        if chosen["format"] not in ("", *FORMATS):
            raise unknown("format", chosen["format"], FORMATS)
        try:
            codecs.lookup(chosen["encoding"])
            given = chosen["command"] or ""
            arguments = _split(given) if isinstance(given, str) else list(map(str, given))
        except (LookupError, ValueError) as error:
            raise EvalkitError(f"the command cannot be understood: {error}") from None
        if not any("{image}" in argument for argument in arguments[1:]):
            raise EvalkitError(
                "the command must take the {image}, as in cmd:myocr {image}; or for standard "
                f"input use a shell, {_WITH_A_SHELL}"
            )
        name = os.path.expanduser(arguments[0])  # noqa: PTH111 - a Path would drop a leading ./
        if re.search(r"\s-|=", name) and not shutil.which(name):
            raise EvalkitError("the command must start with a program alone, then its arguments")
        if shell.WINDOWS and name.lower().endswith(_SCRIPTS):
            raise EvalkitError(
                "Windows starts no script by itself: put its program first, as in "
                "cmd:python mine.py {image}"
            )
        program = find_program(name, "check its name and PATH")
        self._arguments = [str(program), *arguments[1:]]
        shell.command_line(self._arguments)  # What a batch file cannot take is refused at once.
        self.version = chosen["version"]
        self.concurrency = concurrency_of(chosen["concurrency"])
        scripts = [Path(a) for a in arguments[1:] if a.endswith(_CODE) and Path(a).is_file()]
        # An alias of the Microsoft Store, such as its python.exe, is empty and cannot be opened.
        self.stamp = digest(program, *scripts) if program.stat().st_size else digest(*scripts)

    def answer(self, raster: Raster, unit: Unit) -> Original:
        with _scratch() as images, _scratch() as outputs:
            image = Path(images, "image.png")
            image.write_bytes(png(raster))
            values = {
                "{image}": str(image),
                "{output}": str(Path(outputs, "output")),
                "{dpi}": str(round(raster.dpi or _USUAL_DPI)),
                "{unit}": unit,
            }
            arguments = self._arguments
            for placeholder, value in values.items():
                arguments = [argument.replace(placeholder, value) for argument in arguments]
            data, name = run_program(arguments), "output"
            if any("{output}" in argument for argument in self._arguments):
                data, name = _written(Path(outputs))
        # A client may print a service's complaint, which quotes the key, and still exit with 0.
        data = hide_keys(data.decode(errors=_ANY_BYTES), self._spec).encode(errors=_ANY_BYTES)
        return original_of(data, name)


def _scratch() -> tempfile.TemporaryDirectory[str]:
    # Windows deletes no file that a child of the program, or a virus scanner, still has open.
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)


def _split(command: str) -> list[str]:
    arguments = shell.split(command)
    if len(arguments) == 1 and "{image}" in arguments[0] and arguments[0] != command:
        return _split(arguments[0])  # The whole command was in quotes.
    # A program that ignores surplus arguments would seem to work, with part of the command undone.
    if syntax := _SHELL_SYNTAX.search(shell.outside_quotes(command)):
        shown = "".join(syntax[0].partition("=")[:2]).strip()  # A variable may hold a secret.
        raise EvalkitError(f"'{shown}' needs a shell, and none runs: name one, {_WITH_A_SHELL}")
    return arguments


def _written(folder: Path) -> tuple[bytes, str]:
    """The one file that the program wrote, which may have added an extension or a folder."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    if len(files) != 1:
        names = ", ".join(file.name for file in files[:5]) or "none"
        raise EngineError(f"it must write one file at {{output}}, but wrote {names}")
    if files[0].stat().st_size > MAX_OUTPUT:
        raise EngineError(f"it wrote more than {MAX_OUTPUT >> 20} MB")
    return files[0].read_bytes(), files[0].name
