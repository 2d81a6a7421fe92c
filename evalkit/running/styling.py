"""Finds the style of each sample from its image."""

from collections.abc import Sequence
from dataclasses import replace

from evalkit.quality.ink import separate
from evalkit.quality.names import STYLE
from evalkit.quality.styles import Style, find_styles, style_names
from evalkit.quality.typeface import Typeface, typeface
from evalkit.records import ImageFile, Sample
from evalkit.running.inspecting import rasters_of
from evalkit.support.parallel import in_parallel
from evalkit.support.wording import NO_VALUE


def styles_of(samples: Sequence[Sample], workers: int | None, progress: bool) -> list[Style]:
    return find_styles(list(in_parallel(_typeface, samples, workers, progress, "Finding styles")))


def with_styles(samples: Sequence[Sample], workers: int | None, progress: bool) -> list[Sample]:
    """With `style` in their metadata. Samples that have such a field already keep it."""
    if any(STYLE in sample.metadata for sample in samples):
        return list(samples)
    names = style_names(styles_of(samples, workers, progress), len(samples))
    return [
        replace(sample, metadata={**sample.metadata, STYLE: name or NO_VALUE})
        for sample, name in zip(samples, names, strict=True)
    ]


def _typeface(sample: Sample) -> Typeface | None:
    """That of its first page or zone with text. A scan's style is not changed by added defects."""
    if sample.image is None:
        return None
    clean = replace(sample, defects={}) if isinstance(sample.image, ImageFile) else sample
    return next(filter(None, (typeface(separate(r.pixels)) for r in rasters_of(clean))), None)
