"""Every format of truth and output that is read. Each is one line here, and the module of its name.

That module has `parse(source)`, which gives a `Layout` or a `Document`. `source` is the text of
the file or, where the `syntax` is XML or JSON, its root or value; such a module also has
`claims(source)`, to tell its files from others of that syntax. A format whose signature prose can
have too adds `recognises(text, name)`, which has the last word.
"""

from typing import Literal, NamedTuple

Syntax = Literal["text", "HTML", "XML", "JSON"]

PROLOGUE = rb"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+"


class Format(NamedTuple):
    title: str
    suffixes: tuple[str, ...]
    syntax: Syntax = "text"
    signature: bytes = b""
    """A pattern for the start of a file, which outweighs its suffix."""


def _xml(title: str, root: bytes, *suffixes: str) -> Format:
    start = rb"\s*<\?xml\s|%s<(?:\w+:)?%s[\s>]" % (PROLOGUE, root)
    return Format(title, (".xml", *suffixes), "XML", start)


def _json(title: str, keys: bytes) -> Format:
    return Format(title, (".json",), "JSON", rb'[\s\[]*\{\s*"(?:.*")?(?:%s)"\s*:' % keys)


_HTML = PROLOGUE + rb"<(?:(?i:!doctype html|html[\s>])|\w+\s[^<>]*class=.ocrx?_)"
_NUMBER = rb"(?:-?[\d.]++[,; \t]++)"
_BOXES = rb"[\s,;]*+%s{3}-?\d|(?:[^\n<{\[]{,99}+\n){1,3}%s{7}-?\d" % (_NUMBER, _NUMBER)
"""Corners below a header are recognised too, so that the header is refused and nothing misread."""

FORMATS = {
    "text": Format("plain text", (".txt", ".text", ".gt")),
    "markdown": Format("Markdown", (".md", ".markdown", ".mmd", ".doctags")),
    "hocr": Format("hOCR", (".hocr", ".html", ".htm", ".xhtml"), "HTML", _HTML),
    "page": _xml("PAGE XML", b"PcGts", ".page"),
    "alto": _xml("ALTO", b"alto", ".alto"),
    "finereader": _xml("FineReader XML", rb"document(?=\s+xmlns)"),
    "tei": _xml("TEI", rb"TEI(?:\.2)?"),
    "tsv": Format("Tesseract TSV", (".tsv",), signature=rb"level\tpage_num\t"),
    "icdar": Format("ICDAR boxes", (), signature=_BOXES),
    "key_fields": Format("JSON of key fields", (".json",)),
    "field_answer": Format("an answer with key fields", ()),
    "chat": Format("a chat completion", (".json",), "JSON"),
    "pdf_layer": Format("a PDF's stored text layer", (".pdf_layer",), "JSON"),
    "form": _json("a form's JSON", b"printed_text"),
    "funsd": Format("FUNSD JSON", (".json",), "JSON"),
    "coco": Format("COCO JSON", (".json",), "JSON"),
    "omnidocbench": Format("OmniDocBench JSON", (".json",), "JSON"),
    "azure": _json("Azure JSON", b"analyzeResult|readResults?"),
    "paddle": _json("PaddleOCR JSON", b"rec_texts|dt_polys"),
    "doctr": _json("docTR JSON", b"page_idx"),
    "docling": _json("Docling JSON", b"schema_name"),
    "mistral": Format("Mistral OCR JSON", (".json",), "JSON"),
    "textract": _json("Textract JSON", b"Blocks|DocumentMetadata"),
    "vision": _json(
        "Google Vision JSON", b"responses|(?i:text_?annotations|full_?text_?annotation)"
    ),
    "wrapper": Format("JSON around a page's text", (".json",), "JSON"),
}
"""The first whose signature fits a file decides its syntax."""

SUFFIXES = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}

PARSERS_VERSION = 4
"""Raise this whenever a parser could give another document: stored counts are then made anew."""
