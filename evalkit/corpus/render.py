"""The one way from a sample to its pixels."""

from dataclasses import replace

from evalkit.errors import EvalkitError
from evalkit.formats.images import read_image
from evalkit.records import Box, ImageFile, Raster, Sample, Typeset


def render(sample: Sample) -> list[Raster]:
    """The pages or zones of a file, degraded if the sample has defects; or its text, typeset."""
    image = sample.image
    if image is None:
        raise EvalkitError(f"{sample.id} is stored output, and has no image")
    if isinstance(image, Typeset):
        from evalkit.synthesis.typeset import typeset

        return [
            typeset(
                sample.truth or "",
                font=image.font,
                unit=sample.unit,
                columns=image.columns,
                defects=sample.defects,
                seed=sample.seed,
            )
        ]
    rasters = read_image(image.path)
    if image.dpi:
        rasters = [replace(raster, dpi=image.dpi) for raster in rasters]
    if image.zones:
        if len(rasters) > 1:
            raise EvalkitError(f"{image.path} has several pages, but zones for one: split it")
        # Zones are cut first, since skew or scaling would move the text out of them.
        rasters = [_crop(rasters[0], zone, image) for zone in image.zones]
    if sample.defects:
        from evalkit.synthesis.degrade import degrade_raster

        rasters = [
            replace(degrade_raster(raster, sample.defects, sample.seed + n), origin=raster.origin)
            for n, raster in enumerate(rasters)
        ]
    return rasters


def _crop(page: Raster, zone: Box, image: ImageFile) -> Raster:
    left, top, right, bottom = (max(edge, 0) for edge in zone)
    pixels = page.pixels[top:bottom, left:right]
    if not pixels.size:
        raise EvalkitError(f"the zone {zone} lies outside {image.path}: are they of one page?")
    return Raster(pixels.copy(), page.dpi, (left, top))
