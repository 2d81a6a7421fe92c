"""Empty files of truth, which have no format of their own to show."""

import json
from dataclasses import replace

from evalkit.corpus.annotations import kept_document
from evalkit.formats.documents import parse_original
from evalkit.records import Sample

_CONSULTED = 5


def with_blanks_outlined(samples: list[Sample]) -> list[Sample]:
    """Among truths that outline words, an empty one says that there is none to detect."""

    def is_blank(sample: Sample) -> bool:
        return not sample.truth_file and sample.truth is not None and not sample.truth.strip()

    if not any(map(is_blank, samples)):
        return samples
    others = [s.truth_file for s in samples if s.truth is not None and not is_blank(s)]
    documents = [parse_original(file) for file in others[:_CONSULTED] if file]
    outlined = sum(any(not shape.kind for shape in each.shapes) for each in documents)
    if 2 * outlined <= len(others[:_CONSULTED]):
        return samples
    transcribed = any(each.text for each in documents)
    empty = json.dumps({"images": [], "annotations": [], "transcribed": transcribed})
    (file,) = kept_document(empty, "an empty truth", "coco").originals
    return [replace(each, truth_file=file) if is_blank(each) else each for each in samples]
