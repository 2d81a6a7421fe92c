"""Truth and OCR output, from a file or an answer to a document. Parsers are imported on use."""

import codecs
import inspect
import json
import re
import zlib
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError, unknown
from evalkit.formats.layout import Layout, Size
from evalkit.formats.table import FORMATS, SUFFIXES, Syntax
from evalkit.formats.text import decode, read_bytes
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


def read_document(path: str | Path, encoding: str = "utf-8", **options: Any) -> Document:
    """The text of a file in any format that is read, with its words and regions if it has any.

    `format` names its format. Other `options` go to the parsers that take them.
    """
    return _document(read_bytes(path), str(path), encoding, **options)


def read_original(path: str | Path, encoding: str = "utf-8", **options: Any) -> Document:
    """The document with the file itself to keep, unless that says no more than its text."""
    data, name = read_bytes(path), str(path)
    options = {key: value for key, value in options.items() if value is not None}
    document = _document(data, name, encoding, **options)
    if (options.get("format") or _kind(data, name)) == "text":
        return document
    original = original_of(data, Path(name).name, encoding)
    kept = original._replace(options=tuple(options.items()), doubts=document.doubts)
    return replace(document, originals=(kept,))


def read_truth(
    path: str | Path, encoding: str = "utf-8", **options: Any
) -> tuple[str, Original | None]:
    """Its text, and the file from which its structure can be had when a measure asks."""
    document = read_original(path, encoding, **options)
    return document.text, next(iter(document.originals), None)


def original_of(data: bytes, name: str, encoding: str = "utf-8") -> Original:
    return Original(zlib.compress(data, 1), name, encoding)


def parse_original(original: Original, encoding: str = "", **options: Any) -> Document:
    data, encoding = zlib.decompress(original.compressed), encoding or original.encoding
    return _document(data, original.name, encoding, **dict(original.options) | options)


def _document(data: bytes, name: str, encoding: str, format: str = "", **options: Any) -> Document:
    if format and format not in FORMATS:
        raise unknown("format", format, FORMATS)
    kind = format or _kind(data, name)
    return _as_document(_parse(data, name, kind, encoding, bool(format), **options))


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


def _kind(data: bytes, name: str) -> str:
    promised = SUFFIXES.get(name[name.rfind(".") :].lower(), "text")
    start = data[:_SNIFFED].removeprefix(codecs.BOM_UTF8)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = start.decode("utf-16", "ignore").encode()
    if _FOREIGN.match(start):
        titles = ", ".join(format.title for format in FORMATS.values())
        raise EvalkitError(f"{name} is in none of these formats: {titles}")
    found = None if promised == "markdown" else _SIGNATURE.match(start)
    return (found and found.lastgroup) or promised


def _parse(
    data: bytes, name: str, kind: str, encoding: str, exactly: bool = False, **options: Any
) -> Layout | Document:
    if kind == "text":
        return Document(decode(data, name, encoding))
    syntax = FORMATS[kind].syntax
    title = syntax if syntax in _SHARED else FORMATS[kind].title
    try:
        source = _source(data, name, syntax, encoding)
        if syntax in _SHARED:
            kinds = [kind] if exactly else [k for k, f in FORMATS.items() if f.syntax == syntax]
            kind = _claimant(kinds, source, name)
            title = FORMATS[kind].title
        parse = _module(kind).parse
        taken = options.keys() & inspect.signature(parse).parameters.keys() if options else ()
        parsed: Layout | Document = parse(source, **{key: options[key] for key in taken})
    except EvalkitError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise EvalkitError(f"{name} is broken {title} ({cause}): mend or remove it") from None
    except RecursionError:
        raise EvalkitError(f"{name} is nested too deeply") from None
    return parsed


def _source(data: bytes, name: str, syntax: Syntax, encoding: str) -> Any:
    if syntax == "XML":
        from evalkit.formats.xml import parse_xml

        return parse_xml(data, name)
    if syntax == "JSON":
        return json.loads(data)
    declared = _DECLARED_ENCODING.search(data, 0, _SNIFFED // 2) if syntax == "HTML" else None
    return decode(data, name, declared[1].decode() if declared else encoding)


def _module(kind: str) -> Any:
    return import_module(f"evalkit.formats.{kind}")


def _claimant(kinds: list[str], source: Any, name: str) -> str:
    for kind in kinds:
        if _module(kind).claims(source):
            return kind
    found = f"XML of <{source.tag}>" if hasattr(source, "tag") else "JSON"
    expected = listing([FORMATS[kind].title for kind in kinds], "or")
    raise EvalkitError(f"{name} is {found}, but not {expected}: save its text as .txt")
