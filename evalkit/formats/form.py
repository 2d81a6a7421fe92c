"""A form as `evalkit synth` writes its truth: the text as printed, and each label's value."""

from typing import Any

from evalkit.records import Document


def claims(source: Any) -> bool:
    return isinstance(source, dict) and {"printed_text", "key_fields"} <= source.keys()


def parse(source: dict[str, Any]) -> Document:
    text, fields = source["printed_text"], source["key_fields"]
    if not all(isinstance(each, str) for each in (text, *fields.values())):
        raise TypeError("its text and each value must be in quotes")
    return Document(text, key_fields=tuple(fields.items()))
