"""Blank truth, which cannot show by itself whether its set outlines words."""

import json
from dataclasses import replace

from evalkit.corpus.annotations import kept_document
from evalkit.corpus.files import XML_SUFFIXES, suffix
from evalkit.formats.documents import parse_original
from evalkit.records import Sample

_CONSULTED = 5


def with_blanks_outlined(samples: list[Sample]) -> list[Sample]:
    """Among truths that outline words or lines, a blank one says that there is none to detect."""
    if not any(map(_is_blank, samples)):
        return samples
    from evalkit.formats import pdf_layer
    from evalkit.measures.detection import true_boxes

    others = [s.truth_file for s in samples if s.truth is not None and not _is_blank(s)]
    others = others[:_CONSULTED]
    # Detections are not judged against a text layer.
    documents = [parse_original(file) for file in others if file and file.name != pdf_layer.NAME]
    if 2 * sum(bool(true_boxes(each)) for each in documents) <= len(others):
        return samples
    transcribed = any(each.text for each in documents)
    empty = json.dumps({"images": [], "annotations": [], "transcribed": transcribed})
    (file,) = kept_document(empty, "an empty truth", "coco").originals
    return [replace(each, truth_file=file) if _is_blank(each) else each for each in samples]


def _is_blank(sample: Sample) -> bool:
    """An empty file, or PAGE or ALTO without text. Other formats may hold bare outlines."""
    if sample.truth is None or sample.truth.strip():
        return False
    return not sample.truth_file or suffix(sample.truth_file.name) in XML_SUFFIXES
