"""Truth that is a JSON object of fields, such as a receipt's company, date and total."""

import re
from dataclasses import replace

from evalkit.formats import funsd
from evalkit.formats.fields import fields_in
from evalkit.formats.structure import value_of
from evalkit.records import NO_TRANSCRIPTION, Document, Doubt

ONLY_FIELDS = Doubt(NO_TRANSCRIPTION, "key_fields")
_FENCE = re.compile(r"\A```\w*|```\Z")


def parse(source: str) -> Document:
    """Unlike an answer, truth must be whole."""
    source = _FENCE.sub("", source.strip())
    value = value_of(source)
    if funsd.claims(value):
        return funsd.parse(value)
    if not all(isinstance(item, dict) for item in (value if isinstance(value, list) else [value])):
        raise ValueError('expected an object, such as {"total": "9.00"}')
    if (found := fields_in(source) or Document()).truncated:
        raise ValueError("it is nested too deeply")
    return replace(found, chat="", doubts=(ONLY_FIELDS,))
