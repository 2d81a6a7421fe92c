"""Pages whose true measures are known."""

from functools import cache

import cv2
import numpy as np

from evalkit.records import Raster
from evalkit.synthesis.texts import read_paragraphs
from evalkit.synthesis.typeset import typeset


def prose(start, words):
    return " ".join(" ".join(read_paragraphs("prose")).split()[start : start + words])


@cache
def page(start=0, font="DejaVu Serif"):
    """The top left of a clean page, inside a margin."""
    pixels = typeset(prose(start, 260), unit="page", font=font).pixels
    rows, columns = (np.flatnonzero(pixels.min(axis=axis) < 128)[0] for axis in (1, 0))
    text = pixels[rows : rows + 560, columns : columns + 900]
    return np.pad(text, ((70 + start % 23, 93 - start % 23), (70, 70)), constant_values=255)


def bars(width=6, height=30, count=20):
    """Ten rows of upright bars, each standing for a character."""
    image = np.full((10 * 2 * height + 80, count * 40 + 80), 255, np.uint8)
    for row in range(10):
        for column in range(count):
            image[40 + 2 * height * row :, 40 + 40 * column :][:height, :width] = 0
    return image


def moved(pixels, angle=0.0, shift=(0, 0)):
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    matrix[:, 2] += shift
    return cv2.warpAffine(pixels, matrix, (width, height), borderValue=(255, 255, 255))


def scanned(pixels, paper=210, ink=30, noise=0.0, seed=0):
    grey = ink + (paper - ink) * (pixels / 255)
    grey += np.random.default_rng(seed).normal(0, noise, pixels.shape)
    return np.clip(grey.round(), 0, 255).astype(np.uint8)


def raster(pixels):
    return Raster(np.ascontiguousarray(pixels))
