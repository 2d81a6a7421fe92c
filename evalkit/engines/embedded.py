"""The text layer that a PDF already has, entered as if an engine had read it."""

from collections.abc import Mapping
from typing import Any

from evalkit.engines.base import Engine, with_defaults
from evalkit.errors import EvalkitError
from evalkit.formats.pdf import is_pdf, page_count
from evalkit.formats.pdf_layer import NAME
from evalkit.formats.pdf_text import text_layer
from evalkit.records import Box, Document, ImageFile, Original, Raster, Sample, Unit


class Embedded(Engine):
    """The one engine that gets the file in place of pixels. So it is neither timed nor cached."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        from importlib.metadata import version  # Every worker imports this module.

        with_defaults(options)
        self.version = f"pypdfium2 {version('pypdfium2')}"

    def answer(self, raster: Raster, unit: Unit) -> Original:
        raise EvalkitError("it reads no pixels, but takes the text that a PDF already has")


def existing_text(image: ImageFile) -> Document:
    """Of a sample's pages, or of its zones. A page without a layer gives none."""
    pages = [image.page] if image.page else range(1, page_count(image.path) + 1)
    if not image.zones:
        layers = (text_layer(image.path, page, image.dpi).document for page in pages)
        return Document(originals=tuple(kept for layer in layers for kept in layer.originals))
    # Zones are in the pixels of the page as it is rendered by default.
    words = text_layer(image.path, pages[0]).document.words
    kept = [word for zone in image.zones for word in words if word.box and _within(word.box, zone)]
    return Document(" ".join(word.text for word in kept), tuple(kept))


def _within(box: Box, zone: Box) -> bool:
    return all(zone[axis] <= (box[axis] + box[axis + 2]) / 2 < zone[axis + 2] for axis in (0, 1))


def check_sample(label: str, sample: Sample) -> None:
    """Refuses one on which the layer's score would mislead."""
    image = sample.image
    if sample.defects:
        fault = "is degraded, but its text layer is not: leave this engine out of sweeps and maps"
    elif not isinstance(image, ImageFile) or not is_pdf(image.path):
        fault = "is not a PDF, and so has no text layer: run this engine on the PDFs alone"
    elif _is_own_truth(sample, image):
        fault = (
            "has its text layer for truth, which would score 100% against itself: "
            "run this engine only on PDFs that have a transcription"
        )
    else:
        return
    raise EvalkitError(f"engine '{label}': {sample.id} {fault}")


def _is_own_truth(sample: Sample, image: ImageFile) -> bool:
    """The layer of another PDF, such as the one that was printed and scanned, is fair truth."""
    if not sample.truth_file or sample.truth_file.name != NAME:
        return False
    try:
        layer = text_layer(image.path, image.page or 1, image.dpi)
    except EvalkitError:
        return False
    return layer.document.originals[0].compressed == sample.truth_file.compressed
