"""Putting an output's boxes in the units of its truth, or seeing that this cannot be done."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from math import isclose, log
from statistics import median, pstdev

from evalkit.errors import EvalkitError
from evalkit.formats import pdf_layer
from evalkit.formats.layout import Size, resized
from evalkit.records import FROM_BOTTOM, Box, Document, ImageFile, Sample, Shape
from evalkit.scoring.score import Score

_STILL_DEFECTS = ("bleed", "copies", "fax", "contrast", "light", "motion", "kanungo", "jpeg")
_STILL_PARAMETERS = ("jitt", "blur", "sens", "thrs")
"""With those of the defects above, all that leave the print where it was."""
_NEVER_NEUTRAL = ("size", "resn")
_SAME_ASPECT = 0.02
_FEWEST_LANDMARKS = 3
_OTHER_SCALE = 0.03
"""The logarithm of the least change of scale that is not put down to loose boxes."""


def is_one_still_page(pair: Score) -> bool:
    """Whether the truth's boxes show where the print was on the one page that the engine saw."""
    if _has_pages(pair.truth_document):
        return False
    sample: Sample | None = getattr(pair, "sample", None)
    if sample is None:
        return True
    # A text layer has the boxes of fonts, not of ink, and its blocks are a guess.
    if sample.truth_file and sample.truth_file.name == pdf_layer.NAME:
        return False
    if isinstance(sample.image, ImageFile) and (sample.image.zones or sample.image.following):
        return False
    return not _is_moved(sample)


def _has_pages(document: Document) -> bool:
    return bool(document.regions) and document.regions[-1].page > 1


def _is_moved(sample: Sample) -> bool:
    if not (sample.defects or sample.metadata):
        return False
    from evalkit.synthesis.parameters import parameters

    known = parameters()
    shown = {name: value for name, value in sample.metadata.items() if name in known}
    return any(
        name not in known
        or not (
            name in _STILL_PARAMETERS
            or known[name].defect in _STILL_DEFECTS
            or (value == known[name].neutral and name not in _NEVER_NEUTRAL)
        )
        for name, value in (shown | dict(sample.defects)).items()
    )


def on_true_page(pair: Score, shapes: Sequence[Shape]) -> Sequence[Shape] | None:
    """The output's shapes in the truth's units, or None if nothing shows how to convert them."""
    truth, output = pair.truth_document, pair.output_document
    if FROM_BOTTOM in output.doubts:
        return None
    if not shapes:
        return shapes
    if _has_pages(output):
        return None
    true, own = truth.page_size, output.page_size
    if bool(true) != bool(own):
        image = _image_size(pair)
        true, own = true or (truth.in_pixels and image) or None, own or image
    if not (true and own):
        comparable = truth.in_pixels and output.in_pixels
        return shapes if comparable and not _at_another_scale(truth, output, (1, 1)) else None
    across, down = true[0] / own[0], true[1] / own[1]
    cropped = not isclose(across, down, rel_tol=_SAME_ASPECT) and truth.in_pixels
    if (cropped and output.in_pixels) or _at_another_scale(truth, output, (across, down)):
        return None
    return [resized(shape, own, true) for shape in shapes]


def _image_size(pair: Score) -> Size | None:
    sample: Sample | None = getattr(pair, "sample", None)
    if sample and sample.is_read and isinstance(image := sample.image, ImageFile):
        from evalkit.formats.images import read_headers

        # A PDF has no pixels until it is rendered, and an image may be gone when a run is rescored.
        with suppress(EvalkitError, IndexError):
            if not image.path.lower().endswith(".pdf"):
                return read_headers(image.path)[(image.page or 1) - 1].size
    return None


def _landmarks(document: Document) -> dict[str, Box]:
    """The box of each word that occurs only once."""
    counts = Counter([word.text for word in document.words])
    return {word.text: word.box for word in document.words if word.box and counts[word.text] == 1}


def _at_another_scale(truth: Document, output: Document, scale: Size) -> bool:
    """Whether the words that both have lie apart as a change of units would put them."""
    if not (output.words and truth.words):
        return False
    true, own = _landmarks(truth), _landmarks(output)
    boxes = [(true[text], own[text]) for text in true.keys() & own.keys()]
    if len(boxes) < _FEWEST_LANDMARKS:
        return False
    for axis, factor in enumerate(scale):
        spans = [(a[axis], a[axis + 2], b[axis] * factor, b[axis + 2] * factor) for a, b in boxes]
        middles = [((a + b) / 2, (c + d) / 2) for a, b, c, d in spans]
        held = sum(a <= (c + d) / 2 <= b or c <= (a + b) / 2 <= d for a, b, c, d in spans)
        if 2 * held > len(spans):
            continue
        # Other units change the distances between words as they do those from the page's corner.
        spread, other_spread = map(pstdev, zip(*middles, strict=True))
        ratios = [other / middle for middle, other in middles if min(middle, other) > 0]
        if spread and other_spread and ratios:
            stretch = log(other_spread / spread)
            if abs(stretch) > max(_OTHER_SCALE, 2 * abs(stretch - log(median(ratios)))):
                return True
    return False
