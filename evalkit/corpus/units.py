"""Telling sets of lines, words and characters from sets of pages, by truth and a few headers."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from statistics import median

import regex

from evalkit.errors import EvalkitError
from evalkit.formats.images import read_headers
from evalkit.formats.spacing import UNSPACED
from evalkit.records import Unit

_PROBES = 48
_MOST = 0.9
_LONGEST_LINE = 250
_TALLEST_LINE = 400
_NARROWEST_CHARACTER = 0.12
"""As a share of the image's height, margins included. A paragraph leaves far less for each."""


def recognise_units(images: Sequence[Path], truths: Sequence[str | None]) -> list[Unit]:
    """The unit of each image. Whatever is in doubt is a page, the mode that can read anything."""
    texts = [truth.strip() if truth else "" for truth in truths]
    short = [len(text) <= _LONGEST_LINE and "\n" not in text for text in texts]
    candidates = [n for n, fits in enumerate(short) if fits]
    transcribed = [n for n in candidates if texts[n]]
    probed = transcribed or candidates
    verdicts = [_is_line(images[n], texts[n]) for n in probed[:: ceil(len(probed) / _PROBES) or 1]]
    known = [verdict for verdict in verdicts if verdict is not None]
    if len(candidates) < len(texts) / 2 or not known or sum(known) < _MOST * len(known):
        return ["page"] * len(texts)
    unit = _finest([texts[n] for n in transcribed])
    # A set that has pages in it may have some with little text, so each image is then looked at.
    mixed = len(candidates) < len(texts) or not all(known)

    def own_unit(image: Path, text: str, fits: bool) -> Unit:
        if not fits or (mixed and _is_line(image, text) is False):
            return "page"
        return unit if unit == "line" or _finest([text]) in (unit, "char") else "line"

    return [own_unit(*each) for each in zip(images, texts, short, strict=True)]


def _is_line(image: Path, text: str) -> bool | None:
    try:
        (width, height), *more = (header.size for header in read_headers(image))
    except EvalkitError:
        return None
    if more or (height > _TALLEST_LINE and width < 5 * height):
        return False
    if not text:
        return width >= 4 * height and height <= _TALLEST_LINE / 2
    return width >= _NARROWEST_CHARACTER * height * len(text)


def _finest(texts: Sequence[str]) -> Unit:
    single = [text for text in texts if len(text.split()) == 1]
    if not single or len(single) < 0.98 * len(texts):
        return "line"
    if all(len(text) == 1 or regex.fullmatch(r"\X", text) for text in single):
        return "char"
    unspaced = any(map(UNSPACED.search, single))
    return "line" if unspaced or median(map(len, single)) > 20 else "word"
