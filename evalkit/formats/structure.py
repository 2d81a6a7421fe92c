"""Whether a text is data or markup rather than prose, and the value that such data spells."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from evalkit.formats.table import PROLOGUE, Syntax

_MAX_PRINTED = 5_000_000
"""Characters of a printed Python value. Its parser takes a hundred times that in memory."""
_BOX_NUMBERS = 8

_FENCED = re.compile(r"```[\w-]*[ \t]*\r?\n\s*(.*?)(?:\n```)?", re.DOTALL)
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_NUMBER = r"[-+]?\d[\d.]*+(?:e[-+]?\d+)?"
_OBJECT = re.compile(rf"[\s\[(]*+\{{\s*{_STRING}\s*:")
_CONTAINER = re.compile(
    rf"[\s(]*+(?:\{{\s*{_NUMBER}\s*:|\[\s*(?:[\[({{]|[\w.]+\(|{_STRING}\s*[,\]]|[\w.]+\s*,))"
)
_TOKEN = rf"[\s\[\]{{}}(),:]|{_STRING}|{_NUMBER}|[\w.]++[(=]|(?<==)\w+|\.\.\."
_ONLY_TOKENS = re.compile(
    rf"""(?:{_TOKEN}|(?i:true|false|none|null|nan)\b)*+(?:["'].*|[\w.-]{{,5}})"""
)
"""The last may be cut short."""
_PRINTOUT = re.compile(rf"\[[\d/]+ [\d:]+\] ppocr |\w+=\[\w+\(\w+=|\({_STRING}, [01]\.\d+\)")
"""PaddleOCR's log, the objects of a client library, or a text with its confidence."""

_ROOT = re.compile(
    PROLOGUE.decode() + r"(?P<type><!DOCTYPE[^<>]*>\s*)?<(?P<tag>[A-Za-z][\w:.-]*+)"
    r"""(?P<attributes>(?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'|[\w%]+))*+)\s*/?>\s*""",
    re.DOTALL,
)
_INLINE = re.compile(
    "[abisu]|em|strong|su[bp]|small|mark|ins|del|add|gap|hi|sic|corr|choice|abbr|expan|foreign"
    "|unclear|illegible|supplied|strike|note|math|[lp]b|br|(?:pers|place)?name",
    re.IGNORECASE,
)
"""Tags that transcribers put in running text."""
_HTML = re.compile(
    "html|head|body|main|article|section|header|footer|div|span|p|h[1-6]|[ou]l|table|t[rd]|thead"
    "|tbody|figure|img|pre|blockquote|center|details|style|meta",
    re.IGNORECASE,
)


def syntax_of(text: str) -> Syntax:
    """JSON Lines and printed Python values count as JSON."""
    text = text.strip()
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].rstrip()
    if root := _ROOT.match(text):
        return _markup(text, root)
    return "JSON" if _is_data(text) else "text"


def _is_data(text: str) -> bool:
    keyed = _OBJECT.match(text)
    closed = (part.rstrip().endswith(("}", "]")) for part in (text, text.partition("\n")[0]))
    if (keyed and any(closed)) or _PRINTOUT.match(text):
        return True
    if not (keyed or _CONTAINER.match(text)) or not _ONLY_TOKENS.fullmatch(text):
        return False
    if text.count("[") == text.count("]") and not keyed and not text.endswith(("]", ")", "}", ",")):
        return False
    # "[1, 2]" is a citation, and "[[1, 0], [0, 1]]" a matrix.
    nested = re.match(r"[\s(]*\[\s*[\w.]*[\[(]", text)
    boxes = nested and len(re.findall(_NUMBER, text)) >= _BOX_NUMBERS
    return bool(boxes or re.search(_STRING, text))


def _markup(text: str, root: re.Match[str]) -> Syntax:
    tag, rest = root["tag"], text[root.end() :]
    syntax: Syntax = "HTML" if _HTML.fullmatch(tag) else "XML"
    if root["type"] or "xmlns" in root["attributes"]:
        return syntax
    if _INLINE.fullmatch(tag):
        return "text"
    if not rest and root["attributes"] and text.endswith("/>"):
        return syntax
    _, closed, after = rest.partition(f"</{tag}>")
    if closed:
        whole = not after or (after.lstrip().startswith("<") and after.endswith(">"))
        return syntax if whole or (syntax == "HTML" and after.endswith(f"</{tag}>")) else "text"
    # It was cut short if it opens an element that is not one of running text, or has attributes.
    child = _ROOT.match(rest)
    opens = child and not _INLINE.fullmatch(child["tag"]) and re.search("</|/>|=[\"']", text)
    return syntax if opens else "text"


def value_of(text: str) -> Any:
    """Of JSON or a printed Python value, fenced or not. One on each line makes a list."""
    if text.lstrip().startswith("```") and (fenced := _FENCED.fullmatch(text.strip())):
        text = fenced[1]
    try:
        return json.loads(text)
    except ValueError:
        lines = [line for line in text.split("\n") if line.strip()]
        with suppress(ValueError):
            return _literal(text)
        with suppress(ValueError):
            if len(lines) > 1:
                return [_literal(line) for line in lines]
        raise


def _literal(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    if len(text) <= _MAX_PRINTED:
        with suppress(SyntaxError, TypeError, MemoryError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Through JSON, so that tuples become lists.
            return json.loads(json.dumps(ast.literal_eval(text.strip())))
    raise ValueError("not a literal")
