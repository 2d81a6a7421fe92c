"""A seeded part of a user's scans, as strips of text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evalkit.analyses.calibration.strips import Strip, cut_lines, grey_or_bilevel, is_bilevel
from evalkit.corpus.datasets import find_samples
from evalkit.corpus.paged import PageChoice
from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.records import ImageFile, Raster, Sample, Unit
from evalkit.support.wording import counted, plural

_PAGES = 12
_FEWEST = 5


class Scans(NamedTuple):
    strips: list[Strip]
    samples: list[Sample]
    """Those that were opened."""
    unit: Unit
    dpi: float | None
    remarks: list[str]


def read_scans(
    images: str | Path,
    *,
    truth: str | Path | None = None,
    unit: Unit | None = None,
    pages: PageChoice | None = None,
    encoding: str = "utf-8",
    lines: int,
    seed: int,
) -> Scans:
    """Up to `lines` lines. A manifest names files, and never gives a defect."""
    dataset = find_samples(
        Path(images),
        truth=Path(truth) if truth else None,
        unit=unit,
        pages=pages,
        encoding=encoding,
        without_truth=True,
    )
    rng = np.random.default_rng(seed)
    samples = [sample for sample in dataset.samples if sample.truth is not None]
    if truth and not samples:
        raise EvalkitError(f"{truth} holds the truth of none of {images}: give both the same names")
    if len(samples) < len(dataset.samples) / 2:
        samples = dataset.samples
    unit = Counter(sample.unit for sample in samples).most_common(1)[0][0]
    samples = [sample for sample in samples if sample.unit == unit]
    chosen = rng.permutation(len(samples))[: _PAGES if unit == "page" else lines]
    samples = [samples[place] for place in sorted(chosen)]

    if Path(images).is_dir():  # What lies beside the images does not speak for them.
        samples = [_by_its_own_tag(sample) for sample in samples]

    remarks = list(dataset.left_out)
    textless: list[str] = []
    kinds: dict[tuple[bool, int], list[Strip]] = {}
    for sample, raster in _rasters(samples, remarks):
        pixels = grey_or_bilevel(raster.pixels)
        if unit == "page":
            found = [Strip(line, sample.source) for line in cut_lines(pixels)]
        else:
            found = [Strip(pixels, sample.source, " ".join((sample.truth or "").split()) or None)]
        if not found or not np.ptp(pixels):
            textless.append(sample.id)
            continue
        kind = is_bilevel(pixels), round(raster.dpi or 0)
        kinds.setdefault(kind, []).extend(found)
    remarks += counted(textless, "image", "showed no lines of text")
    (_, dpi), strips = max(kinds.items(), key=lambda item: len(item[1]), default=((True, 0), []))
    if len(strips) < _FEWEST:
        raise EvalkitError(
            f"{images}: found {plural(len(strips), 'line')} of text, of the {_FEWEST} needed."
            " Give more scans, upright, or --unit line if each is one line."
            + "".join(f" {remark}" for remark in remarks[:3])
        )
    if others := sum(map(len, kinds.values())) - len(strips):
        remarks.append(
            f"Left out {plural(others, 'line')} that differ from the rest in resolution, or in"
            " being grey or bilevel: calibrate each kind of scan by itself."
        )
    kept = sorted(rng.permutation(len(strips))[:lines])
    return Scans([strips[place] for place in kept], samples, unit, dpi or None, remarks)


def _by_its_own_tag(sample: Sample) -> Sample:
    assert isinstance(sample.image, ImageFile)
    return replace(sample, image=replace(sample.image, dpi=None))


def _rasters(samples: list[Sample], remarks: list[str]) -> Iterator[tuple[Sample, Raster]]:
    for sample in samples:
        try:
            rasters = render(sample)
            step = max(1, len(rasters) * len(samples) // _PAGES) if sample.unit == "page" else 1
            yield from ((sample, raster) for raster in rasters[::step])
        except EvalkitError:
            remarks.append(f"Left out {sample.id}, which cannot be read as an image.")
