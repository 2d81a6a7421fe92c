"""The one way from a sample to its pixels."""

from collections.abc import Sequence
from dataclasses import replace

from evalkit.errors import EvalkitError
from evalkit.formats.images import read_headers, read_pages
from evalkit.records import Box, ImageFile, Raster, Sample, Typeset
from evalkit.support.lazy import Mapped
from evalkit.synthesis.parameters import check_resolution


def render(sample: Sample) -> Sequence[Raster]:
    """The pages or zones of a file, degraded if the sample has defects; or its text, typeset.

    Of several pages, each is made when it is asked for, and may raise an error then.
    """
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
                grid=image.grid,
            )
        ]
    if image.following:
        pages = [replace(image, following=()), *image.following]
        singles = [
            replace(sample, image=page, seed=sample.seed + n) for n, page in enumerate(pages)
        ]
        return Mapped(lambda single: render(single)[0], singles)
    rasters = read_pages(image.path, image.dpi)
    if image.page:
        if image.page > len(rasters):
            raise EvalkitError(f"{image.path} has no page {image.page}: it has {len(rasters)}")
        rasters = [rasters[image.page - 1]]
    if image.zones:
        if len(rasters) > 1:
            raise EvalkitError(f"{image.path} has several pages, but zones for one: split it")
        # Zones are cut first, since skew or scaling would move the text out of them.
        stored_size = read_headers(image.path)[(image.page or 1) - 1].stored_size
        rasters = [_crop(rasters[0], stored_size, zone, image) for zone in image.zones]

    def finished(number: int) -> Raster:
        raster = replace(rasters[number], dpi=image.dpi) if image.dpi else rasters[number]
        if not sample.defects:
            return raster
        from evalkit.synthesis.degrade import degrade_raster

        if not raster.dpi:
            check_resolution(sample.defects, image.path)
        degraded = degrade_raster(raster, sample.defects, sample.seed + number)
        return replace(degraded, origin=raster.origin)

    parts = Mapped(finished, range(len(rasters)))
    return parts if isinstance(rasters, Mapped) else list(parts)


def _crop(page: Raster, stored_size: tuple[int, int], zone: Box, image: ImageFile) -> Raster:
    """A zone is given in the file's own pixels, which may have been stretched to be square."""
    x, y = page.pixels.shape[1] / stored_size[0], page.pixels.shape[0] / stored_size[1]
    edges = zip(zone, (x, y, x, y), strict=True)
    left, top, right, bottom = (max(round(edge * stretch), 0) for edge, stretch in edges)
    pixels = page.pixels[top:bottom, left:right]
    if not pixels.size:
        raise EvalkitError(f"the zone {zone} lies outside {image.path}: are they of one page?")
    return Raster(pixels.copy(), page.dpi, (left, top))
