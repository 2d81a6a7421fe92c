"""What office machines add: generations of photocopying, fax and JPEG."""

import cv2
import numpy as np

from evalkit.errors import EvalkitError
from evalkit.records import Pixels
from evalkit.stats.arrays import Array
from evalkit.synthesis.baird import scan
from evalkit.synthesis.parameters import Levels
from evalkit.synthesis.sheet import (
    MM_AN_INCH,
    Sheet,
    channels,
    gaussian_noise,
    merged,
    paper_grey,
    smooth_noise,
    soften,
)

# A copier: optical blur and the grain of its toner in mm, and the rest in shares of black.
_COPIER_BLUR, _TONER_GRAIN, _TONER_NOISE = 0.075, 0.17, 0.075
_EXPOSURE, _EXPOSURE_SPREAD, _DRUM_PATCH, _DRUM_NOISE = 0.46, 0.02, 12.0, 0.025
_COPIER_GAIN = 5  # The steepness of its tone curve.
_SPECKS, _SPECK_RADIUS = 0.002, 0.1  # for each mm² and generation; mm

_FAX_ACROSS, _FAX_DOWN = 204, {1: 196, 2: 98}
_FAX_SENSOR = {"blur": 0.5, "sens": 0.04, "thrs": 0.42}
_DARKEST_PAPER = 100
_LONGEST_JPEG = 65_500


def photocopy(pixels: Pixels, dpi: float, levels: Levels, rng: np.random.Generator) -> Array:
    """Each generation blurs the last, adds grain and dust, and steepens the tones again.

    The first generations of a seed are the same however many follow.
    """
    per_mm = dpi / MM_AN_INCH
    height, width = pixels.shape
    copy = _exposed(pixels)
    for _ in range(int(levels["copies"])):
        grains = [max(2, round(side / max(1, _TONER_GRAIN * per_mm))) for side in pixels.shape]
        threshold = gaussian_noise(tuple(grains), 255 * 1.5 * _TONER_NOISE, rng)
        patch = max(1, _DRUM_PATCH * per_mm * grains[0] / height)
        drum = smooth_noise(tuple(grains), patch, rng)
        cv2.scaleAdd(drum, 255 * _DRUM_NOISE, threshold, threshold)
        paper = 255 * (1 - rng.normal(_EXPOSURE, _EXPOSURE_SPREAD))
        thresholds = cv2.resize(cv2.convertScaleAbs(threshold, beta=paper), (width, height))
        blurred = soften(copy, _COPIER_BLUR * per_mm)
        copy = cv2.addWeighted(blurred, _COPIER_GAIN, thresholds, -_COPIER_GAIN, 127.5)
        for x, y, size in rng.random((rng.poisson(_SPECKS * pixels.size / per_mm**2), 3)):
            radius = round(_SPECK_RADIUS * per_mm * 2 * size)
            cv2.circle(copy, (int(x * width), int(y * height)), radius, [0], cv2.FILLED)
    return copy


def fax(pixels: Pixels, dpi: float, levels: Levels, rng: np.random.Generator) -> Array:
    """Scanned to bilevel at the fax's resolution, and printed at the size that it had."""
    xscl, yscl = _FAX_ACROSS / dpi, _FAX_DOWN[int(levels["fax"])] / dpi
    # Whole numbers of dots across and down, so that the print lies exactly where the page did.
    height, width = pixels.shape
    sensor = Levels(
        _FAX_SENSOR,
        xscl=max(1, round(width * xscl)) / width,
        yscl=max(1, round(height * yscl)) / height,
    )
    sheet = Sheet(_exposed(pixels), dpi, outlines=True)
    sent = scan(sheet, sensor, int(rng.integers(2**52))).pixels
    wide = cv2.resize(sent, (width, len(sent)), interpolation=cv2.INTER_NEAREST_EXACT)
    rows = ((np.arange(height) + 0.5) * len(sent) / height).astype(int)
    return np.asarray(wide[rows])


def _exposed(pixels: Pixels) -> Array:
    """Office machines set their exposure so that the paper comes out white."""
    gain = 255 / max(_DARKEST_PAPER, paper_grey(pixels))
    return pixels if gain == 1 else cv2.convertScaleAbs(pixels, alpha=gain)


def compress(pixels: Pixels, dpi: float, levels: Levels, rng: np.random.Generator) -> Array:
    if max(pixels.shape) > _LONGEST_JPEG:
        raise EvalkitError(f"JPEG holds images of up to {_LONGEST_JPEG:,} pixels a side")
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(levels["jpeg"])]
    # OpenCV's order of colours is blue, green, red.
    _, encoded = cv2.imencode(".jpg", merged(channels(pixels)[::-1]), quality)
    return merged(channels(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)))[::-1])
