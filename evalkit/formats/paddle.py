"""PaddleOCR's results: the objects of 3.x, and the nested lists of 2.x.

RapidOCR and EasyOCR give the same lists, but with the score beside the text.
"""

from collections.abc import Iterator
from typing import Any

from evalkit.formats.layout import Block, Layout, fraction, respaced
from evalkit.formats.values import Json, box_around, first_object, listed, polygon_of
from evalkit.records import Shape, Word

_WRAPPERS = ("res", "result", "ocrResults", "prunedResult", "overall_ocr_res")
"""Keys under which the library, its server and its layout pipelines put a page's result."""


def claims(source: Any) -> bool:
    if first := first_object(source):
        inner = next((first[key] for key in _WRAPPERS if key in first), None)
        known = first.keys() & {"rec_texts", "rec_text", "dt_polys", "errorCode"}
        return bool(known or (inner and claims(inner)))
    return isinstance(source, list) and (_is_page(source) or all(map(_is_page, source)))


def parse(source: Any) -> Layout:
    if first_object(source):
        pages = [list(_lines(result)) for result in _results(source)]
    else:
        nested = source if all(map(_is_page, source)) and source else [source]
        pages = [list(map(_listed_line, page or ())) for page in nested]
    blocks = [line._replace(page=n) for n, lines in enumerate(pages, 1) for line, _ in lines]
    shapes = [shape for lines in pages for _, shape in lines if shape.polygon]
    return Layout(blocks, pages=len(pages), by_line=True, shapes=shapes)


def _is_page(lines: Any) -> bool:
    """A page without text is None."""
    return lines is None or (isinstance(lines, list) and all(map(_is_line, lines)))


def _is_line(line: Any) -> bool:
    match line:
        case [[[_, _], *_], [str(), _]] | [[[_, _], *_], str(), _] | [[[_, _], *_], str()]:
            return True
    return False


def _listed_line(line: list[Any]) -> tuple[Block, Shape]:
    reading: list[Any] = line[1] if isinstance(line[1], list) else [*line[1:], None]
    text, score, *_ = reading
    box = box_around(line[0])
    shape = Shape(polygon_of(line[0]), text, confidence=fraction(score))
    return Block([Word(text, box, shape.confidence)], box), shape


def _results(source: Any) -> Iterator[Json]:
    for result in listed(source):
        if result.get("errorCode"):
            raise ValueError(f"it records an error: {str(result.get('errorMsg'))[:200]}")
        if wrapper := next((key for key in _WRAPPERS if key in result), None):
            yield from _results(result[wrapper])
        elif "rec_text" in result:  # The recogniser alone, on the image of a line.
            yield {"rec_texts": [result["rec_text"]], "rec_scores": [result.get("rec_score")]}
        elif "dt_polys" in result and "rec_texts" not in result:  # The detector alone.
            texts = [""] * len(result["dt_polys"])
            yield result | {"rec_texts": texts, "rec_scores": result.get("dt_scores")}
        else:
            yield result


def _lines(result: Json) -> Iterator[tuple[Block, Shape]]:
    texts = listed(result["rec_texts"])

    def column(*keys: str) -> list[Any]:
        values = next((result[key] for key in keys if result.get(key)), [None] * len(texts))
        if len(values) != len(texts):
            raise ValueError(f"its {keys[0]} do not match its rec_texts")
        return list(values)

    # `dt_polys` also has the detections that were dropped for a low score.
    kept = ["dt_polys"] if len(result.get("dt_polys") or ()) == len(texts) else []
    places = column("rec_polys", "rec_boxes", *kept)
    columns = texts, column("rec_scores"), places, column("text_word"), column("text_word_boxes")
    for text, score, place, words, boxes in zip(*columns, strict=True):
        line = Word(text, box_around(place), fraction(score))
        placed = zip(words or (), boxes or (), strict=False)
        pieces = (Word(word, box_around(box), line.confidence) for word, box in placed)
        shape = Shape(polygon_of(place), text, confidence=line.confidence)
        yield Block(respaced(text, pieces) or [line], line.box), shape
