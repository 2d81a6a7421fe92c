"""Telling whether a sample would still give the pixels that it gave when it was read."""

import hashlib
from functools import lru_cache
from pathlib import Path

from evalkit.engines.stamps import stamp
from evalkit.errors import EvalkitError
from evalkit.formats.images import read_headers
from evalkit.formats.pdf import is_pdf
from evalkit.records import ImageFile, Sample, Typeset
from evalkit.synthesis.parameters import needing_resolution
from evalkit.synthesis.plugins import plugins

_RENDERING = 1
"""Raise this whenever the same file or recipe comes to give other pixels."""


class Fingerprints:
    def __init__(self) -> None:
        self._defect_code = {
            plugin.parameter.name: stamp(plugin) for plugin in (*plugins("page"), *plugins("image"))
        }
        # One file, or one font, often serves many samples.
        self._content = lru_cache(4096)(_content)

    def is_missing(self, sample: Sample) -> bool:
        return isinstance(sample.image, ImageFile) and not self._content(sample.image.path)

    def of(self, sample: Sample) -> str:
        """A real image's truth and its path are left out: neither changes what is read."""
        image = sample.image
        facts: list[object] = [_RENDERING, sample.unit]
        if isinstance(image, ImageFile):
            facts += [
                self._content(image.path),
                image.dpi,
                image.zones,
                *filter(None, [image.page]),
                *((self._content(more.path), more.dpi, more.page) for more in image.following),
            ]
        elif isinstance(image, Typeset):
            font = self._content(image.font) or image.font
            facts += [sample.truth, font, image.columns, sample.seed, *filter(None, [image.grid])]
        if sample.defects:
            facts += [sorted(sample.defects.items()), sample.seed]
            facts += [self._defect_code.get(name) for name in sorted(sample.defects)]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def _content(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def was_rendered_otherwise(sample: Sample) -> bool:
    """Whether the release of format 1 gave engines other pixels for it than they get now."""
    image = sample.image
    if not isinstance(image, ImageFile) or is_pdf(image.path):
        return False
    try:
        headers = read_headers(image.path)
    except EvalkitError:
        return False
    return any(
        header.size != header.stored_size
        or (header.may_have_colour and bool(sample.defects))
        or (not (image.dpi or header.dpi) and bool(needing_resolution(sample.defects)))
        for header in headers
    )
