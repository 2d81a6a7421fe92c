"""Kanungo's two-sample test between scans and defect models, and its power function."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd

from evalkit.analyses.calibration import glyphs
from evalkit.analyses.calibration.features import patterns
from evalkit.analyses.calibration.scans import read_scans
from evalkit.analyses.calibration.strips import grey_or_bilevel, is_bilevel
from evalkit.analyses.calibration.two_sample import LEVEL, compare_glyphs, compare_patterns
from evalkit.corpus.datasets import find_samples
from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.records import Pixels, Value
from evalkit.stats.arrays import Array
from evalkit.stats.sampling import binomial
from evalkit.support.parallel import in_parallel
from evalkit.synthesis.fonts import DEFAULT_FONT
from evalkit.synthesis.parameters import check_defects
from evalkit.synthesis.seeds import derive_seed
from evalkit.synthesis.texts import cut, read_paragraphs
from evalkit.synthesis.typeset import typeset

Defects = Mapping[str, Value]
_MOST = 1000  # images in a set
_POOL = 5  # sets' worth of real images that are read


@dataclass(frozen=True)
class Validation:
    power: pd.DataFrame
    """For each model and level: how often the test rejects it, its median p and mean distance."""
    best: pd.DataFrame
    """Each model's row of `power` with the fewest rejections, the nearest model first."""
    count: int
    """The images in a set."""
    remarks: list[str]


def validate(
    images: str | Path | None = None,
    *,
    models: Mapping[str, Defects],
    reference: Defects | None = None,
    vary: Mapping[str, Sequence[Value]] = MappingProxyType({}),
    set: Defects = MappingProxyType({}),
    symbol: str | None = None,
    font: str = DEFAULT_FONT,
    count: int = 60,
    trials: int = 20,
    seed: int = 0,
) -> Validation:
    """Test each of `models` against `images`, or against samples of the `reference` model.

    With `symbol` the images are glyphs of it; without, lines or pages, which are compared by their
    3 × 3 patterns. A model that names a parameter in `vary` is tried at each of its levels. `set`
    is what all the models share, such as size and resolution.
    """
    if (images is None) == (reference is None):
        raise EvalkitError("give either images, or a reference model to stand in for them")
    if not 5 <= count <= _MOST or not 1 <= trials <= 10_000:
        raise EvalkitError(f"count must be from 5 to {_MOST:,}, and trials from 1 to 10,000")
    points = _points(models, vary)
    simulate = _simulator(symbol, font, check_defects(set))

    def each_trial(defects: Defects, role: str) -> Iterator[list[Pixels]]:
        seeds = [derive_seed(seed, role, n) for n in range(trials)]
        return in_parallel(partial(simulate, defects, count), seeds, None)

    remarks: list[str] = []
    if images is None:
        real = list(each_trial(reference or {}, "real"))
    else:
        pool = _read(images, symbol, _POOL * count, seed, remarks)
        count, rng = min(count, len(pool)), np.random.default_rng(seed)
        real = [[pool[n] for n in rng.permutation(len(pool))[:count]] for _ in range(trials)]
        if len(pool) < trials * count:
            remarks.append("The trials share real images, so the intervals are too narrow.")
    shape = glyphs.window(real[0])

    def describe(group: Sequence[Pixels]) -> Array:
        if symbol:
            return glyphs.aligned(group, shape)
        return np.array([patterns((image < 128).view(np.uint8)) for image in group])

    test = compare_glyphs if symbol else compare_patterns
    described, rows = [describe(group) for group in real], []
    for row, defects in points:
        rng = np.random.default_rng(seed)
        made = each_trial(defects, "model")
        distances, p = np.transpose(
            [test(one, describe(other), rng) for one, other in zip(described, made, strict=True)]
        )
        rate, low, high = binomial(int(np.sum(p <= LEVEL)), trials)
        found = {"rejected": rate, "low": low, "high": high}
        rows.append(row | found | {"p": np.median(p), "distance": distances.mean()})
    power = pd.DataFrame(rows)
    ranked = power.sort_values(["rejected", "p", "distance"], ascending=[True, False, True])
    return Validation(power, ranked.drop_duplicates("model"), count, remarks)


def _points(
    models: Mapping[str, Defects], vary: Mapping[str, Sequence[Value]]
) -> list[tuple[dict[str, object], Defects]]:
    if not models:
        raise EvalkitError("give a model to test, such as blur=1,thrs=0.4")
    for name in vary:
        if not any(name in model for model in models.values()):
            raise EvalkitError(f"no model has {name} to vary: give it a value in a model")
    points: list[tuple[dict[str, object], Defects]] = []
    for label, model in models.items():
        levels = [(name, level) for name in vary if name in model for level in vary[name]]
        for name, level in levels or [("", np.nan)]:
            defects = check_defects({**model, name: level} if name else model)
            points.append(({"model": label, "parameter": name, "level": level}, defects))
    return points


def _simulator(
    symbol: str | None, font: str, shared: Defects
) -> Callable[[Defects, int, int], list[Pixels]]:
    def simulate(defects: Defects, count: int, seed: int) -> list[Pixels]:
        # The test is of bilevel images, and a model without a threshold is cut halfway.
        given = {"thrs": 0.5, **shared, **defects}
        if symbol:
            return glyphs.simulate_glyphs(symbol, font, given, count, seed)
        lines = cut(read_paragraphs("prose"), "line", font)
        chosen = np.random.default_rng(seed).integers(len(lines), size=count)
        return [
            typeset(lines[line], font=font, defects=given, seed=derive_seed(seed, n)).pixels
            for n, line in enumerate(chosen)
        ]

    return simulate


def _read(
    images: str | Path, symbol: str | None, most: int, seed: int, remarks: list[str]
) -> list[Pixels]:
    if symbol:
        found = find_samples(Path(images), unit="char", without_truth=True).samples
        samples = [sample for sample in found if (sample.truth or symbol).strip() == symbol]
        if len(samples) < 5:
            raise EvalkitError(f"{images} has {len(samples)} images of '{symbol}': give 5 or more")
        chosen = np.random.default_rng(seed).permutation(len(samples))[:most]
        pool = [grey_or_bilevel(render(samples[place])[0].pixels) for place in chosen]
    else:
        scans = read_scans(images, lines=most, seed=seed)
        if scans.unit == "char":
            raise EvalkitError(f"{images} holds single characters: name one with --symbol")
        pool = [strip.pixels for strip in scans.strips]
        remarks += scans.remarks
    if not all(map(is_bilevel, pool)):
        raise EvalkitError(f"{images} has grey images: binarise them as your engine would")
    return pool
