"""The one way from a sample to its pixels."""

from dataclasses import replace

from evalkit.errors import EvalkitError
from evalkit.formats.images import read_headers, read_image
from evalkit.records import Box, ImageFile, Raster, Sample, Typeset
from evalkit.synthesis.parameters import check_resolution, needing_resolution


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
        stored_size = read_headers(image.path)[0].stored_size
        rasters = [_crop(rasters[0], stored_size, zone, image) for zone in image.zones]
    if sample.defects:
        from evalkit.synthesis.degrade import degrade_raster

        if not all(raster.dpi for raster in rasters):
            check_resolution(sample.defects, image.path)
        rasters = [
            replace(degrade_raster(raster, sample.defects, sample.seed + n), origin=raster.origin)
            for n, raster in enumerate(rasters)
        ]
    return rasters


def revision(sample: Sample) -> int:
    """Rises for just those samples whose pixels a release changes, so that they are read again."""
    image = sample.image
    if not isinstance(image, ImageFile):
        return 0
    try:
        headers = read_headers(image.path)
    except EvalkitError:
        return 0
    return int(
        any(
            header.size != header.stored_size
            or (header.may_have_colour and bool(sample.defects))
            or (not (image.dpi or header.dpi) and bool(needing_resolution(sample.defects)))
            for header in headers
        )
    )


def _crop(page: Raster, stored_size: tuple[int, int], zone: Box, image: ImageFile) -> Raster:
    """A zone is given in the file's own pixels, which may have been stretched to be square."""
    x, y = page.pixels.shape[1] / stored_size[0], page.pixels.shape[0] / stored_size[1]
    edges = zip(zone, (x, y, x, y), strict=True)
    left, top, right, bottom = (max(round(edge * stretch), 0) for edge, stretch in edges)
    pixels = page.pixels[top:bottom, left:right]
    if not pixels.size:
        raise EvalkitError(f"the zone {zone} lies outside {image.path}: are they of one page?")
    return Raster(pixels.copy(), page.dpi, (left, top))
