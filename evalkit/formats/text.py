"""Plain text, and the small text files that configure a study."""

import codecs
import os
import re
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError

MAX_BYTES = 500_000_000
"""Above the OCR of a whole volume with a box for every character."""


def read_bytes(path: str | Path) -> bytes:
    try:
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123 (a Path costs more than this)
            if os.fstat(stream.fileno()).st_size > MAX_BYTES:
                raise EvalkitError(f"{path} is larger than {MAX_BYTES // 10**6} MB: split it")
            return stream.readall()
    except OSError as error:
        raise EvalkitError(f"cannot read {path}: {error.strerror}") from None


def decode(data: bytes, name: str, encoding: str = "utf-8") -> str:
    """The text of a file, without a byte-order mark and with line feeds for line ends."""
    advice = "save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16"
    try:
        text = data.decode(encoding)
    except LookupError:
        raise EvalkitError(f"unknown --encoding '{encoding}': try cp1252 or utf-16") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise EvalkitError(f"{name} is not {encoding} text (line {line}): {advice}") from None
    if "\0" in text or (data.startswith(codecs.BOM_UTF8) and text[:1] not in "\ufeff"):
        raise EvalkitError(f"{name} is not {encoding} text: {advice}")
    # Any bytes pass for Latin-1, so UTF-8 output beside Latin-1 truth would be scored as garble.
    if (
        len(text) == len(data)
        and not text.isascii()
        and data.decode(errors="ignore").encode() == data
    ):
        raise EvalkitError(
            f"{name} is UTF-8, not {encoding}: leave out --encoding or, to score files that "
            "differ, name the truth's with --truth-encoding"
        )
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | Path, encoding: str = "utf-8") -> str:
    return decode(read_bytes(path), str(path), encoding)


def read_toml(path: str | Path) -> dict[str, Any]:
    import tomllib

    try:
        text = read_text(path)
    except EvalkitError as error:
        # TOML is UTF-8 by definition, so --encoding is no remedy here.
        raise EvalkitError(str(error).partition(", or name its encoding")[0]) from None
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise EvalkitError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise EvalkitError(f"{path} is not valid TOML: {error}{_toml_hint(text, error)}") from None


def _toml_hint(text: str, error: ValueError) -> str:
    place = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    if "\\" in line:
        return ". Write paths with / or in single quotes"
    if "\xa0" in line:
        return ". Replace its no-break spaces with ordinary ones"
    if re.search("[“”‘’]", line):
        return '. Use straight quotes (")'
    return f": {line.strip()[:80]}" if line.strip() else ""


def read_word_list(path: str | Path, encoding: str = "utf-8") -> list[str]:
    """Words separated by white space, commas or semicolons."""
    return re.findall(r"[^\s,;]+", read_text(path, encoding))


def read_equivalences(path: str | Path, encoding: str = "utf-8") -> dict[str, str]:
    """A table of two columns, `from` and `to`, or a TOML file of `"from" = "to"` lines."""
    from evalkit.formats.tabular import read_pairs

    if Path(path).suffix.lower() == ".toml":
        pairs = list(read_toml(path).items())
    else:
        pairs = read_pairs(path, ("from", "to"), encoding)
    if not pairs:
        raise EvalkitError(f"{path} lists no equivalences: give each a row of 'from' and 'to'")
    table: dict[str, str] = {}
    for written, replacement in pairs:
        if not written or not isinstance(replacement, str):
            raise EvalkitError(f"{path}: '{written}' to '{replacement}' must map text to text")
        key, value = _spelt_out(written), _spelt_out(replacement)
        if table.setdefault(key, value) != value:
            raise EvalkitError(f"{path} maps '{written}' to both '{table[key]}' and '{value}'")
    return table


def _spelt_out(cell: str) -> str:
    """Characters that are hard to type may be written as code points: `U+0061 U+0364`."""
    if re.fullmatch(r"(?:U\+(?:10|[0-9A-F])?[0-9A-F]{4} *)+", cell, re.IGNORECASE):
        return "".join(chr(int(code, 16)) for code in re.findall(r"\+(\w+?)(?=[ Uu]|$)", cell))
    return cell
