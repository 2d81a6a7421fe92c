"""Plain text, and the small text files that configure a study."""

import codecs
import os
import re
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError

MAX_BYTES = 500_000_000
"""Above the OCR of a whole volume with a box for every character."""

_RULE = "-" * 15
_PAGE_HEADING = re.compile(rf"^{_RULE} [^\n(]*\(.+\) {_RULE}[ \t]*$\n?", re.MULTILINE)

_NAME_ENCODING = "save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16"
_MIXED_ENCODINGS = (
    "leave out --encoding or, to score files that differ, name the truth's with --truth-encoding"
)


def read_bytes(path: str | Path) -> bytes:
    try:
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123 (a Path costs more than this)
            if os.fstat(stream.fileno()).st_size > MAX_BYTES:
                raise EvalkitError(f"{path} is larger than {MAX_BYTES // 10**6} MB: split it")
            return stream.readall()
    except OSError as error:
        raise EvalkitError(f"cannot read {path}: {error.strerror}") from None


def decode(data: bytes, name: str, encoding: str = "utf-8", advice: str = _NAME_ENCODING) -> str:
    """The text of a file, without a byte-order mark and with line feeds for line ends."""
    try:
        text = data.decode(encoding)
    except LookupError:
        raise EvalkitError(f"unknown --encoding '{encoding}': try cp1252 or utf-16") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        if _is_utf_8(data, encoding):
            advice = _MIXED_ENCODINGS
        raise EvalkitError(f"{name} is not {encoding} text (line {line}): {advice}") from None
    if "\0" in text:
        raise EvalkitError(f"{name} is not {encoding} text: {advice}")
    # Many encodings take any bytes, so UTF-8 output beside such truth would be scored as garble.
    if _is_utf_8(data, encoding, len(text)) and text != data.decode():
        raise EvalkitError(f"{name} is UTF-8, not {encoding}: {_MIXED_ENCODINGS}")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _is_utf_8(data: bytes, named: str, length: int = 0) -> bool:
    """Whether it is UTF-8 beyond chance, though `named` otherwise and so read to this `length`."""
    named = codecs.lookup(named).name
    if named.startswith("utf-8") or b"\0" in data:
        return False
    text = data.decode(errors="ignore")
    if text.encode() != data:
        return False
    # A few characters of GBK or Shift JIS can be valid UTF-8 by accident.
    unlikely = length == len(data) or text[:1] == "\ufeff" or len(data) - len(text) >= 8
    return unlikely or named.startswith(("utf-16", "utf-32"))


def encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which cannot be stored."""
    return text.encode(errors="replace").decode()


def with_page_breaks(text: str) -> str:
    """A form feed in place of the heading that eScriptorium's export puts above each page."""
    if _RULE not in text:
        return text
    before, *pages = _PAGE_HEADING.split(text)
    return "\f".join([before, *pages] if before.strip() or not pages else pages)


def read_text(path: str | Path, encoding: str = "utf-8") -> str:
    return decode(read_bytes(path), str(path), encoding)


def read_settings(path: str | Path) -> str:
    """The text of a file that --encoding does not apply to."""
    return decode(read_bytes(path), str(path), advice="save it as UTF-8")


def read_toml(path: str | Path) -> dict[str, Any]:
    import tomllib

    text = read_settings(path)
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


def read_word_list(path: str | Path) -> list[str]:
    """Words between white space, commas or semicolons. `#`, or Snowball's `|`, starts a comment."""
    return re.findall(r"[^\s,;]+", re.sub(r"[#|].*", "", read_settings(path)))
