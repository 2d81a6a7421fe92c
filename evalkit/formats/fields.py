"""The fields of a JSON object wherever it stands in a text, even if it is broken or cut off."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from evalkit.formats.text import encodable
from evalkit.records import Document

Field = tuple[str, str]

MAX_DEPTH = 32
_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
_BRACE = r"\{\s*+(?://[^\n{]*+\s*+)*+"
_QUOTED_KEY = r"""(?:"[^"\n{]*+"|'[^'\n{]*+')\s*+:"""
_BARE_KEY = r"[^\W\d][\w .-]*+:"
_KEY = f"(?:{_QUOTED_KEY}|{_BARE_KEY})"
_PLAIN_VALUE = r"""\s*+(?:["'{\[]|-?[\d.]++\s*+[,}])"""
"""Within a page, only this tells an object with bare keys from print such as `{x: x > 0}`."""
_STARTS = (
    re.compile(rf"(?i)```json5?[\s\[]*+(?={_BRACE}{_KEY})"),
    re.compile(
        rf"\A\s*+(?:```\w*+)?[\s\[]*+(?={_BRACE}{_KEY})"
        rf"|(?={_BRACE}(?:{_QUOTED_KEY}|{_BARE_KEY}{_PLAIN_VALUE}))"
    ),
)
"""A fenced object outweighs an example in the chat before it."""
_TOKEN = re.compile(
    rf"""\s*+(?:(?P<string>{_STRING})|(?P<mark>[][{{}},:])|//[^\n]*+"""
    r"""|(?P<bare>(?:[^][{},:"'\n]|(?<=\w)'|(?<=\d):(?=\d\d))++)(?=[][{},:\n]))""",
    re.DOTALL,
)
"""A value that the text ends in matches nothing, since it may be incomplete."""
_NEXT_OBJECT = re.compile(r"[\s,]*+(?=\{)")
_NOTHING = ("null", "none", "nan", "undefined", "...")


class Number(str):
    """A value written without quotes, so that its trailing zeros say nothing."""

    __slots__ = ()


def fields_in(text: str) -> Document | None:
    """The values are its text. The items of a list share their key, and a null is no field."""
    if "{" not in text or not (found := _STARTS[0].search(text) or _STARTS[1].search(text)):
        return None
    fields: list[Field] = []
    keys: list[str | None] = []  # The current key of each open object, and None for each list.
    place, wants_key = found.end(), False
    while (token := _TOKEN.match(text, place)) and len(keys) <= MAX_DEPTH:
        place, mark = token.end(), token["mark"]
        if mark in ("{", "["):
            keys.append("" if mark == "{" else None)
            wants_key = mark == "{"
        elif mark in ("}", "]"):
            keys.pop()
            wants_key = True
            if not keys:
                if not (following := _NEXT_OBJECT.match(text, place)):
                    break
                place = following.end()
        elif mark:
            wants_key = mark == ","
        elif token.lastgroup and wants_key and keys[-1] is not None:
            keys[-1] = "".join(_value(token))
        elif token.lastgroup:
            fields += ((".".join(filter(None, keys)), value) for value in _value(token))
            wants_key = True
    around = (text[: found.start()], "" if keys else text[place:])
    return Document(
        "".join(f"{value}\n" for _, value in fields),
        truncated=bool(keys),
        key_fields=tuple(fields),
        respellings=(),
        chat="\n".join(filter(None, (part.strip(" \t\r\n`[]") for part in around))),
    )


def _value(token: re.Match[str]) -> Iterator[str]:
    if bare := (token["bare"] or "").strip():
        if bare.lower() in ("true", "false"):
            yield bare.lower()
        elif bare.lower() not in _NOTHING:
            yield Number(bare)
    elif token["string"]:
        inner = re.sub(r"(\\\\)|\\(')", r"\1\2", token["string"][1:-1])
        with suppress(ValueError):
            inner = json.loads(f'"{inner}"', strict=False)
        if inner.strip():
            yield encodable(inner).strip()
