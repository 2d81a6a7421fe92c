"""Words and lines, by where they were found and whether they were then read."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from evalkit.formats.layout import rectangle
from evalkit.measures.base import StructureMeasure, f1, share
from evalkit.measures.frames import is_one_still_page, on_true_page
from evalkit.records import NO_TRANSCRIPTION, Document, Shape
from evalkit.scoring.detection import detected
from evalkit.scoring.outlines import outline_of
from evalkit.scoring.score import Score

RATES = {
    "detection_f1": f1("boxes_found", "boxes", "output_boxes", "detection F1"),
    "detection_precision": share("boxes_found", "output_boxes"),
    "detection_recall": share("boxes_found", "boxes"),
    "end_to_end_f1": f1("boxes_read", "boxes_to_read", "output_boxes_to_read", "end-to-end F1"),
}
_NEARLY_ALL = 0.9
_NARROWEST_LETTER = 0.1
"""In heights of its line's box, however loosely that is drawn."""


class DetectionMeasure(StructureMeasure):
    name, subject, offered, rates = "detection", "Words and lines", "output_boxes", RATES
    reading = (
        "A true word or line is found if its box and the engine's share more than half of the area "
        "that they cover. End to end, its text must also be exactly right."
    )

    def count(self, pair: Score) -> dict[str, float] | None:
        if not (both := placed_detections(pair)):
            return None
        true, (truth, output) = pair.truth_document, both
        result = detected(
            list(map(outline_of, truth)),
            list(map(outline_of, output)),
            lambda text: pair.rules.normalise(text).strip(),
        )
        wanted, given = result.wanted, result.given
        counts: dict[str, float] = {"boxes": wanted, "output_boxes": given}
        counts["boxes_found"] = result.found
        is_transcribed = all(doubt.kind != NO_TRANSCRIPTION for doubt in true.doubts)
        if pair.truth or (not wanted and pair.output and is_transcribed):
            counts.update(boxes_to_read=wanted, output_boxes_to_read=given, boxes_read=result.read)
        return counts


def placed_detections(pair: Score) -> tuple[Sequence[Shape], Sequence[Shape]] | None:
    """The words or lines of truth and output in the same units, if they can be compared."""
    true, own = pair.truth_document, pair.output_document
    truth = true_boxes(true)
    if not (truth or true.outlined == "words") or not is_one_still_page(pair):
        return None
    output = on_true_page(pair, _drawn(own) or _boxed(own))
    return None if output is None else (truth, [shape for shape in output if not shape.ignored])


def true_boxes(truth: Document) -> Sequence[Shape]:
    """The words or lines that a detector should find."""
    return _drawn(truth) or _transcribed(truth)


def _drawn(document: Document) -> list[Shape]:
    return [shape for shape in document.shapes if shape.polygon and not shape.kind]


def _boxed(document: Document) -> list[Shape]:
    """Words that share a box are a line."""
    return [
        Shape(rectangle(*box), " ".join([word.text for word in words]))
        for box, words in groupby(document.words, attrgetter("box"))
        if box
    ]


def _transcribed(document: Document) -> Sequence[Shape]:
    """None where the words have only the boxes of their regions, which no detector would match."""
    shapes = _boxed(document)
    placed = sum(len(shape.text.split()) for shape in shapes if _is_one_line(shape))
    lines = len(document.text.strip().splitlines())
    return (
        shapes
        if placed >= _NEARLY_ALL * len(document.words) and len(shapes) >= _NEARLY_ALL * lines
        else ()
    )


def _is_one_line(shape: Shape) -> bool:
    """Some formats give a paragraph without its line breaks, but its box is too squat."""
    (left, top), _, (right, bottom), _ = shape.polygon
    short, long = sorted((right - left, bottom - top))
    return long >= _NARROWEST_LETTER * short * len(shape.text)
