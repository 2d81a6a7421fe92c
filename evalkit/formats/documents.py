"""Truth and OCR output, from a file or an answer to a document. Parsers are imported on use."""

import codecs
import inspect
import json
import re
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError, unknown
from evalkit.formats.layout import Layout, Size
from evalkit.formats.signs import has_markup
from evalkit.formats.table import FORMATS, SUFFIXES, Syntax
from evalkit.formats.tags import DOCTAGS, GROUNDING, WRAPPERS
from evalkit.formats.text import decode, read_bytes, with_page_breaks
from evalkit.formats.way_back import moved_back
from evalkit.records import Document, Original
from evalkit.support.wording import listing

_SNIFFED = 4096
_FOREIGN = re.compile(rb"%PDF-\d|\{\\rtf|PK\x03\x04|\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*")
_SIGNATURE = re.compile(
    b"|".join(b"(?P<%s>%s)" % (n.encode(), f.signature) for n, f in FORMATS.items() if f.signature),
    re.DOTALL,
)
_DECLARED_ENCODING = re.compile(rb"<[^<>]*(?:charset|encoding)=[\"']?([\w-]+)")
_SHARED: tuple[Syntax, ...] = ("XML", "JSON")
"""Syntaxes in which only the content tells the formats apart."""
_PROSE = ("text", "markdown")
_MAY_BE_STRUCTURE = re.compile(rb"\s*(?:[\[{(<`]|\w+=\[)")
"""A quick test of a file's start, which nearly all prose fails."""
_HOCR_CLASS = re.compile(r"""<\w++\s[^<>]*(?:class=["']?ocrx?_|name=["']ocr-)""", re.IGNORECASE)
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_AS_TEXT = (
    "If the page itself reads so, give --truth-format text or --output-format text "
    "(format=text for a cmd: engine)"
)


def read_document(path: str | Path, encoding: str = "utf-8", **options: Any) -> Document:
    """The text of a file in any format that is read, with its words and regions if it has any.

    `format` names its format. Other `options` go to the parsers that take them.
    """
    return _kind_and_document(read_bytes(path), str(path), encoding, **options)[1]


def read_original(path: str | Path, encoding: str = "utf-8", **options: Any) -> Document:
    """The document with the file itself to keep, unless that says no more than its text."""
    data, name = read_bytes(path), str(path)
    options = {key: value for key, value in options.items() if value is not None}
    kind, document = _kind_and_document(data, name, encoding, **options)
    if kind == "text" and not ("format" in options and has_markup(document.text)):
        return document
    original = original_of(data, Path(name).name, encoding)
    kept = original._replace(options=tuple(options.items()), doubts=document.doubts)
    return replace(document, originals=(kept,))


def read_truth(
    path: str | Path, encoding: str = "utf-8", **options: Any
) -> tuple[str, Original | None]:
    """Its text, and the file from which its structure can be had when a measure asks."""
    document = read_original(path, encoding, is_truth=True, **options)
    return document.text, next(iter(document.originals), None)


def original_of(data: bytes, name: str, encoding: str = "utf-8") -> Original:
    return Original(zlib.compress(data, 1), name, encoding)


def parse_original(original: Original, encoding: str = "", **options: Any) -> Document:
    data, encoding = zlib.decompress(original.compressed), encoding or original.encoding
    options = dict(original.options) | options
    document = _kind_and_document(data, original.name, encoding, **options)[1]
    return moved_back(document, original.way_back) if original.way_back else document


def _kind_and_document(
    data: bytes, name: str, encoding: str, format: str = "", **options: Any
) -> tuple[str, Document]:
    if format and format not in FORMATS:
        raise unknown("format", format, FORMATS)
    kind = format or _kind(data, name)
    return kind, _as_document(_parse(data, name, kind, encoding, bool(format), **options))


def parse_document(
    data: bytes,
    name: str,
    format: str | None = None,
    encoding: str = "utf-8",
    size: Size | None = None,
) -> Document:
    """Read `data` in the given format, or in the one that its start or else its `name` shows.

    With the image's `size`, boxes are in its pixels even where the file uses other units.
    """
    if format is not None and format not in FORMATS:
        raise unknown("format", format, FORMATS)
    parsed = _parse(data, name, format or _kind(data, name), encoding, bool(format))
    return _as_document(parsed, size)


def read_layout(path: str | Path, encoding: str = "utf-8") -> Layout | None:
    """The blocks of a file that has a layout."""
    data = read_bytes(path)
    parsed = _parse(data, str(path), _kind(data, str(path)), encoding)
    return parsed if isinstance(parsed, Layout) else None


def _as_document(parsed: Layout | Document, size: Size | None = None) -> Document:
    return parsed.document(size) if isinstance(parsed, Layout) else parsed


def is_box_table(path: Path) -> bool:
    """Whether a `.csv` holds ICDAR boxes, as SROIE's do, rather than some other table."""
    with suppress(OSError, EvalkitError), path.open("rb") as stream:
        return _kind(stream.read(_SNIFFED), path.name) == "icdar"
    return False


def _promised(name: str) -> str:
    return SUFFIXES.get(name[name.rfind(".") :].lower(), "text")


def _kind(data: bytes, name: str) -> str:
    promised = _promised(name)
    start = data[:_SNIFFED].removeprefix(codecs.BOM_UTF8)
    if start.startswith(_UTF_16):
        start = start.decode("utf-16", "ignore").encode()
    if _FOREIGN.match(start):
        titles = ", ".join(format.title for format in FORMATS.values())
        raise EvalkitError(f"{name} is in none of these formats: {titles}")
    found = (signed := _SIGNATURE.match(start)) and signed.lastgroup
    if "hocr" in (found, promised) and _is_web_page(data, name):
        return "markdown"
    if found and not (promised in _PROSE and FORMATS[found].syntax == "HTML"):
        recognises = getattr(_module(found), "recognises", None)
        if not recognises or recognises(_roughly(data), name):
            return found
    if promised in _PROSE and _MAY_BE_STRUCTURE.match(start):
        return _structure(_roughly(data), name, promised)
    return promised


def _is_web_page(data: bytes, name: str) -> bool:
    if name.lower().endswith(".hocr") or _HOCR_CLASS.search(text := _roughly(data)):
        return False
    return bool(re.search(r"(?i)<(?:p|div|table|h[1-6]|[ou]l|body|span|pre)[\s>]", text))


def _roughly(data: bytes) -> str:
    """Enough of a text to see its shape, whatever its encoding."""
    text = data.decode("utf-16" if data.startswith(_UTF_16) else "utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _structure(text: str, name: str, promised: str) -> str:
    """A format of the syntax that a file named as prose is really in."""
    from evalkit.formats.structure import syntax_of

    syntax = syntax_of(text)
    if text.lstrip().startswith("<") and _HOCR_CLASS.search(text):
        return "hocr"
    if syntax == "HTML" or re.search(f"{DOCTAGS}|{GROUNDING}", text):
        return "markdown"
    if re.match(rf"\s*<(?:{WRAPPERS})>\s*+(?!<(?!table|p>|h\d))", text):
        return "markdown"
    if syntax == "JSON" and _is_answer(text, name, promised):
        return "markdown"
    return _formats_in(syntax)[0] if syntax in _SHARED else promised


def _is_answer(text: str, name: str, promised: str) -> bool:
    """Whether JSON is a model's own, rather than an engine's result in some known format."""
    from evalkit.formats.structure import value_of
    from evalkit.formats.unwrapping import content_of, is_json, unwrapped

    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        value = value_of(text)
        if any(_module(kind).claims(value) for kind in _formats_in("JSON") if kind != "wrapper"):
            return False
        if is_json(text) and (content_of(value) is not None or "." not in Path(name).name):
            return True
    opens = is_json(text) or re.match(r'\s*\[\s*"', text)
    is_cut_short = "." not in Path(name).name and opens and unwrapped(text)
    return bool((promised == "markdown" and opens) or is_cut_short or re.match(r"\s*```", text))


def _formats_in(syntax: Syntax) -> list[str]:
    return [kind for kind, format in FORMATS.items() if format.syntax == syntax]


def _parse(
    data: bytes, name: str, kind: str, encoding: str, exactly: bool = False, **options: Any
) -> Layout | Document:
    if kind == "text":
        text = with_page_breaks(decode(data, name, encoding))
        return Document(text, respellings=() if exactly else None)
    try:
        return _parse_structure(data, name, kind, encoding, exactly, **options)
    except EvalkitError as error:
        if exactly or kind == "markdown" or _promised(name) not in _PROSE:
            raise
        raise EvalkitError(f"{error}. {_AS_TEXT}") from None


def _parse_structure(
    data: bytes, name: str, kind: str, encoding: str, exactly: bool, **options: Any
) -> Layout | Document:
    syntax = FORMATS[kind].syntax
    title = syntax if syntax in _SHARED else FORMATS[kind].title
    try:
        source = _source(data, name, syntax, encoding)
        if syntax in _SHARED:
            kind = _claimant([kind] if exactly else _formats_in(syntax), source, name)
            title = FORMATS[kind].title
        taken = {k: v for k, v in (options | {"name": name}).items() if k in _parameters(kind)}
        parsed: Layout | Document = _module(kind).parse(source, **taken)
        if syntax == "JSON" and isinstance(parsed, Layout):
            _require_texts(parsed)
    except EvalkitError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        title = title.removeprefix("a ")
        raise EvalkitError(f"{name} is broken {title} ({cause}): mend or remove it") from None
    except RecursionError:
        raise EvalkitError(f"{name} is nested too deeply") from None
    return parsed


def _require_texts(layout: Layout) -> None:
    """JSON can hold any value where a text belongs."""
    for piece in (piece for block in layout.blocks for piece in block.pieces):
        if type(piece.text) is not str:
            raise TypeError(f"{piece.text!r:.40} is not a text")


def _source(data: bytes, name: str, syntax: Syntax, encoding: str) -> Any:
    if syntax == "XML":
        from evalkit.formats.xml import parse_xml

        return parse_xml(data, name)
    if syntax == "JSON":
        from evalkit.formats.structure import value_of

        try:
            return value_of(data.decode(json.detect_encoding(data)))
        except UnicodeError:
            return value_of(decode(data, name, encoding))
    declared = _DECLARED_ENCODING.search(data, 0, _SNIFFED // 2) if syntax == "HTML" else None
    return decode(data, name, declared[1].decode() if declared else encoding)


def _module(kind: str) -> Any:
    return import_module(f"evalkit.formats.{kind}")


@cache
def _parameters(kind: str) -> list[str]:
    """Of its parser, after the source."""
    return list(inspect.signature(_module(kind).parse).parameters)[1:]


def _claimant(kinds: list[str], source: Any, name: str) -> str:
    for kind in kinds:
        if _module(kind).claims(source):
            return kind
    found = f"XML of <{source.tag}>" if hasattr(source, "tag") else "JSON or a printed list"
    known = [kind for kind in kinds if kind != "pdf_layer"] or kinds  # No user has such a file.
    expected = listing([FORMATS[kind].title for kind in known], "or")
    advice = f". {_AS_TEXT}" if _promised(name) not in _PROSE else ""
    raise EvalkitError(f"{name} is {found}, but not {expected}: save its text alone{advice}")
