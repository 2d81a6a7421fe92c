"""Image files in any mode to 8-bit pixels, the right way up and on white."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from evalkit.errors import EvalkitError
from evalkit.formats import pdf
from evalkit.formats.pixels import MAX_PIXELS, credible_dpi, grey_if_colourless
from evalkit.records import Pixels, Raster
from evalkit.support.lazy import Mapped
from evalkit.support.limits import Lifted

MAX_FILE_PIXELS = 2_000_000_000
"""For all the pages of a file, where they are wanted at once: 230 of A4 at 300 dpi."""

_DECODERS = ("PNG", "JPEG", "TIFF", "BMP", "PPM", "GIF", "WEBP", "JPEG2000")
_DENSITY_KEYS = ("dpi", "resolution", "aspect", "jfif_density")
_NEARLY_SQUARE, _MOST_OBLONG = 1.01, 4
"""A pixel's long side over its short one. Beyond the second, the file's tag is taken for junk."""


def _swap_pixel_limit(limit: int | None) -> int | None:
    earlier, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, limit
    return earlier


_BROADSHEETS = Lifted[int | None](_swap_pixel_limit, MAX_PIXELS)
"""Pillow's own limit would refuse one."""


class Header(NamedTuple):
    stored_size: tuple[int, int]
    """The width and height when upright, in the file's own pixels."""
    size: tuple[int, int]
    """The same in square pixels. The coarser axis is stretched, so that no detail is lost."""
    dpi: float | None
    may_have_colour: bool


def read_image(path: str | Path) -> list[Raster]:
    """Every page of a file, in square pixels.

    It is grey unless it is really in colour, and has a dpi only if that is credible.
    """
    if sum(math.prod(header.size) for header in read_headers(path)) > MAX_FILE_PIXELS:
        limit = f"{MAX_FILE_PIXELS // 10**6:,} million pixels"
        raise EvalkitError(f"{path} has more than {limit} in all its pages: split it")
    return list(read_pages(path))


def read_pages(path: str | Path, dpi: float | None = None) -> Sequence[Raster]:
    """The same, but each page of several is decoded when it is asked for, and is not kept.

    `dpi` is the resolution at which to render a PDF.
    """
    if pdf.is_pdf(path):
        pages = Mapped(lambda page: pdf.render_page(path, page, dpi), _pdf_pages(path))
        return pages if len(pages) > 1 else list(pages)
    with _opened(path) as image:
        if len(frames := _frames(image)) == 1:
            return [raster_of(image, frames[0])]

    def decode(frame: int) -> Raster:
        with _opened(path) as image:
            return raster_of(image, frame)

    return Mapped(decode, frames)


def read_headers(path: str | Path) -> Sequence[Header]:
    """What is known of every page without decoding it. A PDF's are read as they are asked for."""
    if pdf.is_pdf(path):
        return Mapped(lambda page: _pdf_header(path, page), _pdf_pages(path))
    with _opened(path) as image:
        return [_header(image, frame) for frame in _frames(image)]


def _pdf_pages(path: str | Path) -> range:
    return range(1, pdf.page_count(path) + 1)


def _pdf_header(path: str | Path, page: int) -> Header:
    size, dpi, _ = pdf.page_canvas(path, page)
    return Header(size, size, dpi, may_have_colour=True)


def grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else np.array(Image.fromarray(pixels).convert("L"))


def write_image(path: str | Path, raster: Raster) -> None:
    """Save in the format that the suffix names, with the resolution if it is known."""
    options: dict[str, Any] = {"dpi": (raster.dpi, raster.dpi)} if raster.dpi else {}
    kind = Path(path).suffix.lower()
    if kind in (".jpg", ".jpeg"):
        options |= {"quality": 95, "subsampling": 0}
    elif kind in (".tif", ".tiff"):
        options["compression"] = "tiff_lzw"
    try:
        Image.fromarray(raster.pixels).save(path, lossless=True, **options)
    except (ValueError, KeyError):
        raise EvalkitError(f"cannot write {path}: end its name in .png, .tif or .jpg") from None
    except OSError as error:
        raise EvalkitError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def _opened(path: str | Path) -> Iterator[Image.Image]:
    try:
        with _BROADSHEETS, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with Path(path).open("rb") as stream, Image.open(stream, formats=_DECODERS) as image:
                yield image
    except EvalkitError:
        raise
    except Image.DecompressionBombError:
        limit = f"{MAX_PIXELS // 10**6} million pixels"
        raise EvalkitError(f"{path} has more than {limit}: scale it down or split it") from None
    except UnidentifiedImageError:
        advice = "save it as PNG, JPEG or TIFF"
        raise EvalkitError(f"{path} is damaged or is not an image: {advice}") from None
    except Exception as error:  # Decoders raise almost anything on a damaged file.
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise EvalkitError(f"cannot read the image {path}: {cause}") from None


def _frames(image: Image.Image) -> list[int]:
    """Only TIFF has pages: the further frames of other formats are previews or animation."""
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        return [0]
    full = []
    for index in range(image.n_frames):
        image.seek(index)
        thumbnail_or_mask = image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & 0b101
        if not thumbnail_or_mask:
            full.append(index)
    return full or [0]


def _header(image: Image.Image, frame: int) -> Header:
    image.seek(frame)
    # Pillow turns a TIFF's size itself, and would decode a PNG to look for late EXIF data.
    is_tiff = isinstance(image, TiffImagePlugin.TiffImageFile)
    has_exif = is_tiff or "exif" in image.info
    turned = has_exif and image.getexif().get(ExifTags.Base.Orientation, 1) > 4
    width, height = image.size[::-1] if turned and not is_tiff else image.size
    across, down = _densities(image)[:: -1 if turned else 1]
    finer, size = max(across, down), (width, height)
    if finer > _NEARLY_SQUARE * min(across, down):
        size = round(width * finer / across), round(height * finer / down)
    dpi = credible_dpi(finer) if "dpi" in image.info else None
    colour = Image.getmodebase(image.mode) != "L"
    return Header((width, height), size, dpi, colour)


def _densities(image: Image.Image) -> tuple[float, float]:
    """Pixels to a unit of length, across and down. A file may give them without the unit."""
    given: Any = next(filter(None, map(image.info.get, _DENSITY_KEYS)), (1, 1))
    try:
        across, down = map(float, given)
    except (TypeError, ValueError, ZeroDivisionError):
        return 1, 1
    if not 0 < across < math.inf:
        return 1, 1
    return across, down if across / _MOST_OBLONG <= down <= across * _MOST_OBLONG else across


def raster_of(image: Image.Image, frame: int) -> Raster:
    header = _header(image, frame)
    if math.prod(header.size) > MAX_PIXELS:
        raise Image.DecompressionBombError
    pixels = _pixels(image)
    if header.size != header.stored_size:
        # Repeating rows keeps a fax black and white, as its printer would.
        bilevel = np.isin(pixels, (0, 255)).all()
        method = Image.Resampling.NEAREST if bilevel else Image.Resampling.BICUBIC
        pixels = np.array(Image.fromarray(pixels).resize(header.size, method))
    return Raster(pixels, header.dpi)


def _pixels(image: Image.Image) -> Pixels:
    tags = getattr(image, "tag_v2", {})
    white_is_zero = tags.get(ExifTags.Base.PhotometricInterpretation) == 0
    high_bytes_only = any(";16" in str(tile[3]) for tile in getattr(image, "tile", ()))
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode == "F" or image.mode.startswith("I"):
        values = np.asarray(image)
        pixels = _eight_bits(values)
        if "transparency" in image.info:
            pixels[values == image.info["transparency"]] = 255
        return ~pixels if white_is_zero else pixels
    pixels = np.array(_on_white(image))
    if high_bytes_only and 0 < (top := int(pixels.max())) < 64:
        pixels = pixels * np.uint8(255 // (2 ** top.bit_length() - 1))
    return grey_if_colourless(pixels)


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode == "LAB":
        return image.getchannel("L")
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _eight_bits(values: NDArray[Any]) -> Pixels:
    """Scale by the depth that the data really use: scanners put 10 to 14 bits in 16."""
    levels = values.astype(np.float32)
    finite = np.isfinite(levels)
    low, high = (float(extreme(levels, where=finite, initial=0)) for extreme in (np.min, np.max))
    if low < -0.25 * high:  # Signed data, rather than a filter's undershoot.
        levels -= low
        high -= low
        white = high
    else:
        unit = 2 if values.dtype.kind == "f" else 1
        depths = (2**bits - 1 for bits in (8, 10, 12, 14, 16))
        slack = 1.25 if values.dtype.kind == "f" else 1
        white = 1 if high <= unit else next((d for d in depths if high <= d * slack), high)
    levels *= 255 / white
    levels[~finite] = 255
    pixels: Pixels = np.rint(levels.clip(0, 255, out=levels), out=levels).astype(np.uint8)
    return pixels
