"""Applying defects to an image file or a PDF."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from evalkit.corpus.paged import PageChoice, parse_pages
from evalkit.corpus.pictures import chosen_pages
from evalkit.errors import EvalkitError
from evalkit.formats.images import read_image, read_pages, write_image
from evalkit.records import Value
from evalkit.support.output import claim_files, record
from evalkit.synthesis.degrade import degrade_raster
from evalkit.synthesis.parameters import check_resolution
from evalkit.synthesis.plugins import load_plugins


def degrade_file(
    image: str | Path,
    result: str | Path,
    *,
    set: Mapping[str, Value] = MappingProxyType({}),
    seed: int = 0,
    pages: PageChoice | None = None,
    dpi: float | None = None,
    verso: str | Path | None = None,
    plugins: Sequence[str | Path] = (),
    overwrite: bool = False,
) -> list[Path]:
    """Write the degraded image to `result`, or each page of several to `result` with its number.

    An earlier result is replaced, any other file only with `overwrite`, and an input never.
    """
    load_plugins(plugins)
    rasters, result = read_pages(image, dpi), Path(result)
    if result.is_dir():
        raise EvalkitError(f"{result} is a folder: name a file, such as {result / 'worse.png'}")
    try:
        numbers = chosen_pages(len(rasters), None if pages is None else parse_pages(pages))
    except EvalkitError as error:
        raise EvalkitError(f"{image}: {error}") from None
    numbered = [result.with_stem(f"{result.stem}-{number:03d}") for number in numbers]
    paths = numbered if len(numbers) > 1 else [result]
    claim_files(*paths, inputs=(image, verso), overwrite=overwrite)
    back = read_image(verso)[0].pixels if verso else None
    for number, path in zip(numbers, paths, strict=True):
        page = rasters[number - 1]
        scan = page if dpi is None else replace(page, dpi=dpi)
        if scan.dpi is None:
            check_resolution(set, str(image))
        raster = degrade_raster(scan, set, seed + number - 1, verso=back)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_image(path, raster)
        record(path)
    return paths
