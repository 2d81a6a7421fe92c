"""What the advice needs to know of a page. As metadata, it outlasts the image's file."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from evalkit.analyses.headroom.ladders import Ladder, ladders
from evalkit.analyses.headroom.losses import PAGE
from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.formats.images import read_headers
from evalkit.records import ImageFile, Sample
from evalkit.study.map import MapPlan

DPI, BILEVEL, JPEG_BYTES, FILE_BYTES = "map_dpi", "map_bilevel", "map_jpeg_bytes", "map_file_bytes"
_SPARSELY = 7  # pixels between those that are looked at for greys


def described(page: Sample) -> Sample | None:
    """With its resolution, 0 if unknown, and whether it is black and white. None if unreadable."""
    try:
        raster = render(page)[0]
    except EvalkitError:
        return None
    is_bilevel = len(np.unique(raster.pixels[::_SPARSELY, ::_SPARSELY])) <= 2
    facts = {DPI: float(raster.dpi or 0), BILEVEL: float(is_bilevel)}
    return replace(page, metadata={**page.metadata, PAGE: page.id, **facts})


def ladders_to_try(plan: MapPlan, pages: Sequence[Sample]) -> dict[str, Ladder]:
    """For pages that are `described`. A defect that the plan sets is not tried."""
    every = ladders([float(page.metadata[DPI]) for page in pages])
    return {name: every[name] for name in plan.defects if every[name].parameter not in plan.set}


def with_jpeg_size(sample: Sample, quality: int) -> Sample:
    """With the bytes of its first page as a JPEG, and that page's share of its file."""
    if not isinstance(image := sample.image, ImageFile):
        return sample
    whole = replace(sample, image=replace(image, zones=(), following=()), defects={})
    Image.fromarray(render(whole)[0].pixels).save(saved := BytesIO(), "JPEG", quality=quality)
    share = Path(image.path).stat().st_size / len(read_headers(image.path))
    sizes = {JPEG_BYTES: float(saved.tell()), FILE_BYTES: share}
    return replace(sample, metadata={**sample.metadata, **sizes})
