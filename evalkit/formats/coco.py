"""COCO's annotations and lists of results, also as COCO-Text and TextOCR write them."""

from collections.abc import Iterator
from typing import Any

from evalkit.formats.outlines import box_of, in_lines, polygon_of, text_of
from evalkit.formats.values import Json
from evalkit.records import NO_TRANSCRIPTION, Document, Doubt, Region, Shape, Word

_TEXT_KEYS = ("utf8_string", "text", "transcription")
_OF_WORDS = {"", "text", "word", "line", "textline", "text_line"}
"""A data set with no other category outlines words or lines, not regions."""
_NOT_ATTRIBUTES = ("id", "file_name", "width", "height", "license", "date_captured")


def claims(source: Any) -> bool:
    return isinstance(source, dict) and (
        {"images", "annotations"} <= source.keys() or {"imgs", "anns"} <= source.keys()
    )


def is_results(source: Any) -> bool:
    """An empty list is one too: the detector found nothing."""
    return isinstance(source, list) and all(
        isinstance(first, dict) and "image_id" in first for first in source[:1]
    )


def images(source: Any, results: Any = None) -> Iterator[tuple[str, Json, Json]]:
    """The name, attributes and annotations of each; or its `results`, in their place."""
    marks = _items(source, "annotations", "anns") if results is None else results
    pictures = _items(source, "images", "imgs")
    by_image: dict[str, list[Json]] = {str(image["id"]): [] for image in pictures}
    for mark in marks:
        if (own := by_image.get(str(mark["image_id"]))) is None:
            raise ValueError(f"the truth lists no image with the id {mark['image_id']!r:.40}")
        own.append(mark)
    shared = {"categories": source.get("categories") or [], "transcribed": _transcribed(marks)}
    for image in pictures:
        attributes = {k: v for k, v in image.items() if k not in _NOT_ATTRIBUTES and "url" not in k}
        annotations = {"images": [image], "annotations": by_image[str(image["id"])]}
        yield image["file_name"], attributes, annotations | shared


def parse(source: Any) -> Document:
    if len(_items(source, "images", "imgs")) > 1:
        raise ValueError("it holds several images, so name the file itself as the truth")
    marks = _items(source, "annotations", "anns")
    kinds = {str(each["id"]): text_of(each["name"]) for each in source.get("categories") or ()}
    of_words = len(kinds) < 2 and _OF_WORDS.issuperset(map(str.lower, kinds.values()))
    shapes = tuple(_shape(mark, None if of_words else kinds) for mark in marks)
    level = "words" if of_words else "regions"
    if not source.get("transcribed", _transcribed(marks)):
        return Document(shapes=shapes, outlined=level, doubts=(Doubt(NO_TRANSCRIPTION, level),))
    read = [shape for shape in shapes if shape.text and not shape.ignored]
    if not of_words:
        text = "".join(f"{shape.text}\n" for shape in read)
        regions = tuple(Region(shape.text, box_of(shape), shape.kind) for shape in read)
        return Document(text, regions=regions, shapes=shapes, outlined=level)
    lines = [[read[place] for place in line] for line in in_lines(read)]
    return Document(
        "".join(" ".join(shape.text for shape in line) + "\n" for line in lines),
        tuple(Word(word, box_of(s)) for line in lines for s in line for word in s.text.split()),
        shapes=shapes,
        outlined=level,
    )


def _items(source: Json, key: str, short: str) -> list[Json]:
    items = source[key if key in source else short]
    return list(items.values() if isinstance(items, dict) else items)


def _text(mark: Json) -> str:
    given = (mark.get("attributes") or {}) | mark
    return next((text_of(given[key]) for key in _TEXT_KEYS if given.get(key)), "")


def _is_ignored(mark: Json) -> bool:
    # TextOCR, whose outlines are `points`, writes a full stop for what cannot be read.
    unreadable = _text(mark) == "###" or (_text(mark) == "." and "points" in mark)
    flagged = mark.get("iscrowd") or mark.get("ignore") or mark.get("legibility") == "illegible"
    return bool(unreadable or flagged)


def _transcribed(marks: list[Json]) -> bool:
    """A few texts among bare boxes are no transcription."""
    cared_for = [mark for mark in marks if not _is_ignored(mark)]
    return 2 * sum(bool(_text(mark)) for mark in cared_for) > len(cared_for)


def _shape(mark: Json, kinds: dict[str, str] | None) -> Shape:
    """A word keeps its own outline. A region is its box, as for COCO's average precision."""
    outline = mark.get("mask") or mark.get("polygon") or mark.get("points")
    if isinstance(pieces := mark.get("segmentation"), list) and len(pieces) == 1:
        outline = outline or pieces[0]
    if not outline or (kinds is not None and mark.get("bbox")):
        left, top, width, height = map(float, mark["bbox"])
        outline = [left, top, left + width, top + height]
    if kinds is not None and str(mark["category_id"]) not in kinds:
        raise ValueError(f"the truth lists no category with the id {mark['category_id']!r:.40}")
    score = mark.get("score")
    return Shape(
        polygon_of(outline),
        _text(mark),
        "" if kinds is None else kinds[str(mark["category_id"])],
        None if score is None else float(score),
        _is_ignored(mark),
    )
