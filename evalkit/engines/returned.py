"""What a Python engine may return for one image."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evalkit.engines.base import EngineError
from evalkit.engines.scrubbing import without_keys
from evalkit.engines.words import from_lines
from evalkit.errors import EvalkitError
from evalkit.formats.documents import original_of, parse_original
from evalkit.formats.table import FORMATS
from evalkit.records import ConfidenceLevel, Document, Original, Word

_EXPORTS = ("export_to_dict", "export", "tolist", "model_dump")
"""The methods by which Docling, docTR, array libraries and pydantic give plain values."""
_BOX_TABLE = re.compile(FORMATS["icdar"].signature)


def answer_from(
    result: Any, keys: Sequence[str], parsing: Mapping[str, Any]
) -> Document | Original:
    """From text, a Document, a list of Word, or the result of a library that has a reader."""
    # A service's reply may echo the key, and its complaint any other secret.
    if isinstance(result, str):
        return _as_it_came(without_keys(result, keys))
    if isinstance(result, Document):
        if (text := without_keys(result.text, keys)) != result.text:
            return Document(text)  # Its words and regions would hold the key too.
        words = tuple(map(_plain, result.words))
        return replace(
            result, words=words, confidence_level=result.confidence_level or _level(words)
        )
    if isinstance(result, list | tuple) and all(isinstance(word, Word) for word in result):
        words = tuple(map(_plain, result))
        return answer_from(from_lines([words], _level(words)), keys, parsing)
    if not isinstance(values := _exported(result), dict | list):
        raise _unknown(result)
    data = without_keys(json.dumps(values, ensure_ascii=False), keys).encode()
    try:
        parse_original(original := original_of(data, "answer.json"), **parsing)
    except EvalkitError:
        raise _unknown(result) from None
    return original


def _as_it_came(text: str) -> Document | Original:
    """A string that only starts like a file of some format is text, and never a failure."""
    if "\0" in text:  # A file that held one would be taken for binary.
        return Document(text)
    original = original_of(data := text.encode(), "answer")
    with suppress(EvalkitError):
        document = parse_original(original)
        # Rows of numbers are likelier to be a printed table than the corners of boxes.
        if not (document.shapes and _BOX_TABLE.match(data)):
            return original
    return original._replace(options=(("format", "text"),))


def _exported(value: Any) -> Any:
    """As JSON can hold it."""
    if value is None or isinstance(value, str | int | float):
        return value
    # PaddleOCR's result is a dict that also holds the image. Its `json` does not.
    if isinstance(summary := getattr(value, "json", None), Mapping):
        return _exported(summary)
    if isinstance(value, Mapping):
        return {str(key): _exported(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_exported, value))
    source = getattr(value, "document", value)  # Docling's result holds its document.
    for name in _EXPORTS:
        if callable(export := getattr(source, name, None)):
            return _exported(export())
    raise _unknown(value)


def _unknown(value: Any) -> EngineError:
    return EngineError(
        "it must return text, a list of Word, a Recognition or a result of docTR, EasyOCR, "
        f"PaddleOCR or Docling, not {type(value).__name__}"
    )


def _level(words: Sequence[Word]) -> ConfidenceLevel | None:
    if words and all(word.character_confidences for word in words):
        return "character"
    return "word" if any(word.confidence is not None for word in words) else None


def _plain(word: Word) -> Word:
    """With Python's own numbers in place of an array library's."""
    box = None
    if word.box is not None:
        left, top, right, bottom = (round(float(edge)) for edge in word.box)
        box = left, top, right, bottom
    each = word.character_confidences
    confidence = None if word.confidence is None else float(word.confidence)
    return Word(str(word.text), box, confidence, None if each is None else tuple(map(float, each)))
