"""JSON that only wraps a page's text, or lists its blocks, as olmOCR's and dots.ocr's does."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from evalkit.formats.tags import block
from evalkit.formats.text import encodable

_TEXT = (
    *("natural_text", "markdown", "md", "md_content", "text", "html", "full_text", "ocr_text"),
    *("extracted_text", "generated_text", "text_content", "transcription", "transcript", "content"),
    *("block_content", "latex", "result", "output", "response", "answer"),
)
_LISTS = ("pages", "blocks", "elements", "layout", "paragraphs", "lines", "results", "data")
_PRINTED = r"(?:page_)?(?:(?:sub)?title|heading|headline|header|body|caption|foot(?:er|note))s?"
"""Keys whose text is part of the page, beside the main one."""
ASIDE = "\ufdd0"
"""A non-character, on each side of a value that may be print or a remark: only the truth tells."""
_BOXES = ("bbox", "bbox_2d", "box", "block_bbox")
_KINDS = ("category", "type", "label", "block_label")
_ABOUT = re.compile("lang|model|status|file|name$|id$|type|format|category|label|source|image")
_CHARACTER = r'(?:[^"\\]|\\u\w{4}|\\[^u]|"(?!\s*+(?:[}\]]|,\s*+"|\Z)))'
"""Of a string, in which a model may have left a quotation mark unescaped."""
_STRING = re.compile(rf'"(?:{"|".join(_TEXT)}|{_PRINTED})"\s*+:\s*+"({_CHARACTER}*+)')
_START = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_DEEPEST = 6


def is_json(source: str) -> bool:
    """Whether it starts as an object, or a list of them."""
    return bool(_START.match(source))


def unwrapped(source: str) -> str | None:
    """The markup within, even if the JSON is broken or cut off. None if it wraps no page."""
    try:
        content = content_of(json.loads(source, strict=False))
    except (ValueError, RecursionError):
        content = "\n\n".join(map(_unescaped, _STRING.findall(source))) or None
    return content and encodable(content)


def _unescaped(string: str) -> str:
    with suppress(ValueError):
        return str(json.loads(f'"{string}"', strict=False))
    return string.replace(r"\n", "\n").replace(r"\"", '"')


def content_of(value: Any, depth: int = 0, named: bool = False) -> str | None:
    if depth > _DEEPEST:
        return None
    if isinstance(value, list):
        parts = [content_of(part, depth + 1, named and isinstance(part, str)) for part in value]
        return "\n\n".join(part or "" for part in parts) if any(parts) else None
    if not isinstance(value, dict):
        return value if isinstance(value, str) and named else None
    given = {str(key).lower(): part for key, part in value.items()}
    kind = next((str(given[key]) for key in _KINDS if key in given), "")
    box = next((str(given[key]) for key in _BOXES if key in given), "")
    if given.get("error"):
        return None
    for key in (key for key in (*_TEXT, *_LISTS) if key in given):
        content = (
            "" if given[key] is None and key in _TEXT else content_of(given[key], depth + 1, True)
        )
        if content is None:
            continue
        # Beside longer values, it is one field among others.
        rest = (v for k, v in given.items() if k not in _TEXT and not _is_expected(k))
        if any(isinstance(other, str) and len(other) > len(content) for other in rest):
            return None
        if (key == "latex" or kind.lower() == "formula") and not re.match(r"\$|\\[\[(b]", content):
            content = f"$${content}$$"
        main = block(content, kind or "paragraph", box) if box else content
        parts = [main if k == key else _sibling(k, v, content) for k, v in given.items()]
        return "\n\n".join(filter(None, parts))
    return block("", kind, box) if box and kind and depth else None


def _is_expected(key: str) -> bool:
    return bool(_ABOUT.search(key) or re.fullmatch(_PRINTED, key))


def _sibling(key: str, value: Any, main: str) -> str:
    """The text beside the main one, as an aside unless it is surely more of the page."""
    text = "\n".join(_texts(key, value, _DEEPEST))
    if not text.strip() or (re.fullmatch(_PRINTED, key) and text not in main):
        return text
    return f"{ASIDE}{text}{ASIDE}"


def _texts(key: str, value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str) and (" " in value or not _ABOUT.search(key)):
        yield value
    elif type(value) is int and "page" in key:
        yield str(value)
    elif depth and isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else ((key, part) for part in value)
        for name, part in items:
            yield from _texts(str(name).lower(), part, depth - 1)
