"""Samples, documents and counts as the text that is stored. Nothing stored is ever run as code."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from evalkit.records import (
    Document,
    Doubt,
    ImageFile,
    Original,
    Region,
    Sample,
    Shape,
    TableCell,
    Typeset,
    TypeStyle,
    WayBack,
    Word,
)

_SAMPLE_FIELDS = [field.name for field in fields(Sample)]
_STRUCTURE: dict[str, Callable[[Any], Any]] = {
    "regions": lambda r: Region(r[0], r[1] and tuple(r[1]), r[2], r[3] and TableCell(*r[3]), r[4]),
    "shapes": lambda shape: Shape(tuple(map(tuple, shape[0])), *shape[1:]),
    "styles": TypeStyle._make,
    "formulae": str,
    "key_fields": tuple,
    "page_size": float,
    "respellings": tuple,
}
"""What an engine may give beside text and words, and how each item of it is read back."""


def pack_sample(sample: Sample) -> str:
    record = {name: getattr(sample, name) for name in _SAMPLE_FIELDS}
    record |= {"defects": dict(sample.defects), "metadata": dict(sample.metadata)}
    return pack(record)


def unpack_sample(packed: str) -> Sample:
    record = json.loads(packed)
    image, original = record.pop("image"), record.pop("truth_file", None)
    if image and "path" in image:
        image = _image_file(image)
    elif image:
        image = Typeset(**image)
    return Sample(image=image, truth_file=original and _original(*original), **record)


def _image_file(stored: dict[str, Any]) -> ImageFile:
    stored["following"] = tuple(map(_image_file, stored.get("following", ())))
    stored["zones"] = tuple(map(tuple, stored["zones"]))
    return ImageFile(**stored)


def pack_answer(answer: Document) -> tuple[str, str]:
    """Two columns: all but the words, and the words, which take far longer to read.

    Of a document that was parsed, only the originals are kept.
    """
    if answer.originals:
        return pack({"originals": answer.originals}), "[]"
    rest = [
        answer.text,
        answer.confidence_level,
        answer.truncated,
        answer.input_tokens,
        answer.output_tokens,
    ]
    structure = {name: part for name in _STRUCTURE if (part := getattr(answer, name))}
    if answer.respellings == ():
        structure["respellings"] = ()
    return pack([*rest, structure] if structure else rest), pack(answer.words)


def unpack_answer(packed: str, words: str | None) -> Document:
    if isinstance(stored := json.loads(packed), dict):
        return Document(originals=tuple(_original(*each) for each in stored["originals"]))
    text, level, truncated, input_tokens, output_tokens, *more = stored
    rows = json.loads(words) if words else ()
    structure: dict[str, Any] = {
        name: tuple(map(_STRUCTURE[name], part)) for each in more for name, part in each.items()
    }
    return Document(
        text,
        tuple([Word(t, box and tuple(box), c, each and tuple(each)) for t, box, c, each in rows]),
        *(level, truncated, input_tokens, output_tokens),
        **structure,
    )


def _original(
    compressed: str,
    name: str,
    encoding: str,
    origin: list[int],
    options: Any = (),
    doubts: Any = (),
    way_back: Any = None,
) -> Original:
    way = way_back and WayBack._make(map(tuple, way_back))
    rest = tuple(map(tuple, options)), tuple(map(Doubt._make, doubts)), way
    return Original(b64decode(compressed), name, encoding, (origin[0], origin[1]), *rest)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"$array": [value.dtype.str, value.tobytes()]}
    return b64encode(value).decode() if isinstance(value, bytes) else asdict(value)


pack = json.JSONEncoder(separators=(",", ":"), default=_plain).encode
"""JSON, which may also hold flat arrays of numbers."""


def unpack(packed: str) -> Any:
    def array(value: dict[str, Any]) -> Any:
        if list(value) != ["$array"]:
            return value
        dtype, data = value["$array"]
        return np.frombuffer(b64decode(data), dtype)

    return json.loads(packed, object_hook=array)
