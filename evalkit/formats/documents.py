"""Truth and OCR output in every format that is read. Each parser is imported when it is needed."""

import codecs
import re
from importlib import import_module
from pathlib import Path

from evalkit.errors import EvalkitError, unknown
from evalkit.formats.layout import Layout, Size
from evalkit.formats.text import decode, read_bytes
from evalkit.records import Recognition

FORMATS = {
    "text": "plain text",
    "markdown": "Markdown",
    "page": "PAGE XML",
    "alto": "ALTO",
    "finereader": "FineReader XML",
    "hocr": "hOCR",
    "tsv": "Tesseract TSV",
    "vision": "Google Vision JSON",
    "textract": "Textract JSON",
}

SUFFIXES = {
    ".txt": "text",
    ".text": "text",
    ".gt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".xml": "xml",
    ".page": "xml",
    ".alto": "xml",
    ".hocr": "hocr",
    ".html": "hocr",
    ".htm": "hocr",
    ".xhtml": "hocr",
    ".tsv": "tsv",
    ".json": "json",
}
"""What each suffix promises. "xml" and "json" leave the format to the content."""

_PROLOGUE = rb"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+"
_SIGNATURES = {
    "hocr": _PROLOGUE + rb"<(?:(?i:!doctype html|html[\s>])|\w+\s[^<>]*class=.ocrx?_)",
    "xml": rb"\s*<\?xml\s|" + _PROLOGUE + rb"<(?:\w+:)?(?:PcGts|alto|document(?=\s+xmlns))[\s>]",
    "tsv": rb"level\tpage_num\t",
    "json": rb'[\s\[]*\{\s*"(?:.*")?(?:responses|Blocks|DocumentMetadata|'
    rb'text_?[aA]nnotations|full_?[tT]ext_?[aA]nnotation)"\s*:',
    "foreign": rb"%PDF-\d|\{\\rtf|PK\x03\x04|\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*",
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<%s>%s)" % (kind.encode(), pattern) for kind, pattern in _SIGNATURES.items()),
    re.DOTALL,
)
_XML_ROOTS = {"PcGts": "page", "alto": "alto", "document": "finereader"}


def read_document(path: str | Path, encoding: str = "utf-8") -> Recognition:
    return parse_document(read_bytes(path), str(path), encoding=encoding)


def parse_document(
    data: bytes,
    name: str,
    format: str | None = None,
    encoding: str = "utf-8",
    size: Size | None = None,
) -> Recognition:
    """Read `data` in the given format, or in the one that its start or else its `name` shows.

    With the image's `size`, boxes are in its pixels even where the file uses other units.
    Plain text and Markdown say nothing about their words, so they have none.
    """
    if format is not None and format not in FORMATS:
        raise unknown("format", format, FORMATS)
    kind = format or _kind(data, name)
    if kind == "text":
        return Recognition(decode(data, name, encoding))
    if kind == "markdown":
        from evalkit.formats.markdown import markdown_text

        text = markdown_text(decode(data, name, encoding))
        return Recognition(text and text + "\n")
    return _layout(data, name, kind, encoding).recognition(size)


def read_layout(path: str | Path, encoding: str = "utf-8") -> Layout | None:
    """The regions of a structured file, or None for plain text and Markdown."""
    data = read_bytes(path)
    kind = _kind(data, str(path))
    return None if kind in ("text", "markdown") else _layout(data, str(path), kind, encoding)


def _kind(data: bytes, name: str) -> str:
    promised = SUFFIXES.get(name[name.rfind(".") :].lower(), "text")
    start = data[:4096].removeprefix(codecs.BOM_UTF8)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = start.decode("utf-16", "ignore").encode()
    found = _SIGNATURE.match(start)
    if found and found.lastgroup == "foreign":
        raise EvalkitError(f"{name} is in none of these formats: {', '.join(FORMATS.values())}")
    if not found or not found.lastgroup or promised == "markdown":
        return promised
    return found.lastgroup


def _layout(data: bytes, name: str, kind: str, encoding: str) -> Layout:
    source: object
    try:
        if kind == "xml" or kind in _XML_ROOTS.values():
            from evalkit.formats.xml import parse_xml

            source = root = parse_xml(data, name)
            kind = _confirmed(_XML_ROOTS.get(root.tag), kind, name, f"XML of <{root.tag}>")
        elif kind in ("json", "vision", "textract"):
            import json

            source = json.loads(data)
            kind = _confirmed(_json_format(source), kind, name, "JSON")
        elif kind == "hocr":
            declared = re.search(rb"<[^<>]*(?:charset|encoding)=[\"']?([\w-]+)", data[:2048])
            source = decode(data, name, declared[1].decode() if declared else encoding)
        else:
            source = decode(data, name, encoding)
        layout: Layout = import_module(f"evalkit.formats.{kind}").parse(source)
    except EvalkitError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        title = FORMATS.get(kind, kind.upper())
        raise EvalkitError(f"{name} is broken {title} ({cause}): mend or remove it") from None
    except RecursionError:
        raise EvalkitError(f"{name} is nested too deeply") from None
    return layout


def _confirmed(found: str | None, wanted: str, name: str, description: str) -> str:
    if found and wanted in (found, "xml", "json"):
        return found
    families = {"xml": "PAGE, ALTO or FineReader XML", "json": "Google Vision's or Textract's"}
    expected = (FORMATS | families)[wanted]
    raise EvalkitError(f"{name} is {description}, but not {expected}: save its text as .txt")


def _json_format(source: object) -> str | None:
    first = source[0] if isinstance(source, list) and source else source
    if not isinstance(first, dict):
        return None
    keys = {key.replace("_", "").lower() for key in first}
    if "Blocks" in first or keys & {"documentmetadata", "jobstatus"}:
        return "textract"
    # Vision answers a blank page with an empty object.
    if not keys or keys & {"responses", "textannotations", "fulltextannotation", "error"}:
        return "vision"
    return "vision" if "description" in keys and "boundingpoly" in keys else None
