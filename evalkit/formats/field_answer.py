"""Output that is judged by key fields: a JSON object of them, or else a page in any format."""

from contextlib import suppress
from dataclasses import replace
from importlib import import_module

from evalkit.errors import EvalkitError
from evalkit.formats import chat
from evalkit.formats.documents import parse_document
from evalkit.formats.fields import fields_in
from evalkit.formats.structure import value_of
from evalkit.formats.table import FORMATS
from evalkit.records import Document

_OF_ENGINES = ("azure", "paddle", "doctr", "docling", "mistral", "textract", "vision", "funsd")


def parse(source: str) -> Document:
    data = source.encode(errors="replace")
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        value = value_of(source)
        if chat.claims(value):
            reply = chat.parse(value, markdown=False)
            answer = fields_in(reply.text) or chat.parse(value)
            return replace(
                answer,
                truncated=reply.truncated or answer.truncated,
                input_tokens=reply.input_tokens,
                output_tokens=reply.output_tokens,
            )
        for name in _OF_ENGINES:
            # A receipt's fields may have a key in common with an engine's result.
            with suppress(EvalkitError):
                if value and import_module(f"evalkit.formats.{name}").claims(value):
                    return parse_document(data, FORMATS[name].title, name)
    if not source.lstrip().startswith(("<?xml", "<!DOCTYPE")) and (found := fields_in(source)):
        return found
    try:
        return parse_document(data, "answer.txt")
    except EvalkitError:
        return Document(source)
